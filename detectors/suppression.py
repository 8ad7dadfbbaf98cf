"""Non-maximum suppression: many boxes on one person become one."""

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.boxes import Detections, iou, share_inside
from detectors.detector import MOST_BOXES, SEARCH_MINIMUM_SCORE

SAME_PERSON_IOU = 0.5
VOTING_IOU = 0.6
# A weaker box this far inside a stronger one is a part of that person.
PART_SHARE = 0.85
MOST_PEOPLE = 300
# The share of its score that a box keeps beside a stronger one: by their IoU, and by how far it
# lies inside the other.
KEPT_BY_IOU = ((0.5, 0.85), (1.0, 0.0))
KEPT_BY_SHARE_INSIDE = ((0.7, 0.95), (1.0, 0.7))

_TO_XYWH = np.eye(4) - np.eye(4, k=2)


def best_apart(candidates: Detections, most_iou: float) -> NDArray[np.intp]:
    """The indices of the boxes that overlap no better one by more than `most_iou`; best first."""
    boxes_xywh = candidates.boxes_xyxy @ _TO_XYWH
    kept = cv2.dnn.NMSBoxes(boxes_xywh.tolist(), candidates.scores.tolist(), 0.0, most_iou)
    return np.array(kept, np.intp)


def suppress(candidates: Detections) -> Detections:
    """Keep the best box on each person, placed by the vote of its neighbours; best first."""
    if not len(candidates):
        return candidates
    boxes, scores = candidates.boxes_xyxy, candidates.scores
    best = best_apart(candidates, SAME_PERSON_IOU)[:MOST_PEOPLE]
    votes = (iou(boxes[best], boxes) > VOTING_IOU) * scores**2
    voted = votes @ boxes / votes.sum(1, keepdims=True)
    kept = Detections(voted, scores[best])
    if len(kept) == 1:
        return kept
    # A box lies inside itself, so it is whole if that is the first box that it lies inside.
    return kept[(share_inside(voted, voted) > PART_SHARE).argmax(1) == np.arange(len(kept))]


def fade_overlaps(candidates: Detections) -> Detections:
    """Soft suppression (Bodla et al. 2017), which spares people side by side; best first."""
    candidates = candidates[best_apart(candidates, KEPT_BY_IOU[0][-1])[:MOST_PEOPLE]]
    boxes, waiting = candidates.boxes_xyxy, candidates.scores.copy()
    kept = np.interp(iou(boxes, boxes), *KEPT_BY_IOU)
    kept *= np.interp(share_inside(boxes, boxes), *KEPT_BY_SHARE_INSIDE)
    order: list[int] = []
    scores = []
    while len(order) < MOST_BOXES and waiting.max(initial=0) >= SEARCH_MINIMUM_SCORE:
        order.append(int(waiting.argmax()))
        scores.append(waiting[order[-1]])
        waiting *= kept[:, order[-1]]
        waiting[order[-1]] = 0
    return Detections(boxes[order], np.array(scores))
