"""Non-maximum suppression: many boxes on one person become one."""

import cv2
import numpy as np

from detectors.boxes import Detections, iou, share_inside

SAME_PERSON_IOU = 0.5
VOTING_IOU = 0.6
# A weaker box this far inside a stronger one is a part of that person.
PART_SHARE = 0.85
MOST_PEOPLE = 300


def suppress(candidates: Detections) -> Detections:
    """Keep the best box on each person, placed by the vote of its neighbours; best first."""
    if not len(candidates):
        return candidates
    boxes, scores = candidates.boxes_xyxy, candidates.scores
    boxes_xywh = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    kept = cv2.dnn.NMSBoxes(boxes_xywh.tolist(), scores.tolist(), 0.0, SAME_PERSON_IOU)
    best = list(kept[:MOST_PEOPLE])
    votes = (iou(boxes[best], boxes) > VOTING_IOU) * scores**2
    voted = votes @ boxes / votes.sum(1, keepdims=True)
    is_part = np.tril(share_inside(voted, voted), -1).max(1) > PART_SHARE
    return Detections(voted, scores[best])[~is_part]
