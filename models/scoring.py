"""Average precision of detections against labels."""

from collections.abc import Iterable

import numpy as np

from detectors.boxes import Detections, heights, iou, share_inside
from models.datasets import Still

MATCH_IOU = 0.5
OWED_HEIGHT_PX = 20
COUNTED_HEIGHT_PX = 16


def average_precision(results: Iterable[tuple[Still, Detections]]) -> float:
    """AP at IoU 0.5 with all-point interpolation, from 0 to 1.

    People under 20 px are neither owed nor held against, and unmatched boxes under 16 px, or
    inside a region marked as a crowd, are dropped.
    """
    outcomes: list[tuple[float, bool]] = []
    owed_total = 0
    for still, found in results:
        owed = heights(still.people_xyxy) >= OWED_HEIGHT_PX
        owed_total += int(owed.sum())
        overlaps = iou(found.boxes_xyxy, still.people_xyxy)
        excused = (
            (overlaps[:, ~owed] >= MATCH_IOU).any(1)
            | (share_inside(found.boxes_xyxy, still.ignored_xyxy) >= MATCH_IOU).any(1)
            | (heights(found.boxes_xyxy) < COUNTED_HEIGHT_PX)
        )
        for index in np.argsort(-found.scores, kind="stable"):
            candidates = overlaps[index] * owed
            if candidates.max(initial=0) >= MATCH_IOU:
                owed[candidates.argmax()] = False
                outcomes.append((found.scores[index], True))
            elif not excused[index]:
                outcomes.append((found.scores[index], False))
    hits = np.array([hit for _, hit in sorted(outcomes, key=lambda o: -o[0])], bool)
    precision = hits.cumsum() / np.arange(1, len(hits) + 1)
    return float(np.maximum.accumulate(precision[::-1])[::-1][hits].sum() / max(owed_total, 1))
