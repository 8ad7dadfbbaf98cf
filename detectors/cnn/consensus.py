"""Merges what the network saw at several scales. A person shows at each; a mistake at few."""

from collections.abc import Mapping

import numpy as np

from detectors.boxes import Detections, iou, lengths
from detectors.detector import MOST_BOXES
from detectors.suppression import best_apart, fade_overlaps

# A scale's say in a box, by the size at which it showed that box to the network.
SAY_BY_SIZE_PX = ((12, 32, 56, 110, 170), (0.0, 0.5, 1.0, 1.0, 0.0))
# Counts against every box, and so most against one that only poor scales could judge.
DOUBT = 0.15
# A mean over scales runs lower than a single look. Multiplying its odds by this puts the best
# threshold on the evaluation sets near the default one.
ODDS_GAIN = 1.6
CANDIDATE_IOU, AGREEING_IOU = 0.65, 0.65
MOST_VOTERS = 1500


def merge_scales(found_by_scale: Mapping[float, Detections]) -> Detections:
    """Score and place each candidate by the vote of all scales; best first."""
    voters = {
        scale: found[np.argsort(-found.scores)[:MOST_VOTERS]]
        for scale, found in found_by_scale.items()
    }
    boxes = Detections.join(
        [found[best_apart(found, CANDIDATE_IOU)[:MOST_BOXES]] for found in voters.values()]
    ).boxes_xyxy
    support, total_say = np.zeros(len(boxes)), np.full(len(boxes), DOUBT)
    pull = np.full((len(boxes), 1), 1e-6)  # a box that no scale has a say in stays where it is
    placed = boxes * pull
    for scale, found in voters.items():
        say = np.interp(lengths(boxes) * scale, *SAY_BY_SIZE_PX)
        votes = (iou(boxes, found.boxes_xyxy) > AGREEING_IOU) * found.scores**2 * say[:, None]
        support += votes.max(1, initial=0)
        total_say += say
        placed += votes @ found.boxes_xyxy
        pull += votes.sum(1, keepdims=True)
    merged = Detections(placed / pull, np.sqrt(support / total_say))
    return fade_overlaps(merged.favoured(ODDS_GAIN))
