"""Re-weights detections by the share of each box that moves."""

from collections.abc import Iterable

import cv2
import numpy as np

from calibration.homography import Size
from detectors.boxes import Detections, Floats, areas
from detectors.pixels import Pixels

# A box in which FULL_SHARE or more moves has its odds multiplied by this. On the labelled clips a
# gain of 4 lowered AP50, and shares from 0.15 to 0.6 scored alike.
ODDS_GAIN, FULL_SHARE = 2.0, 0.3


def favour_moving(detections: Detections, masks: Iterable[Pixels], view_wh: Size) -> Detections:
    """Raise the scores of what moves in any sensor's mask.

    No score is ever lowered, so whoever lies still is found as surely as without this.
    """
    if not len(detections):
        return detections
    share = np.max([_moving_share(detections.boxes_xyxy, mask, view_wh) for mask in masks], 0)
    return detections.favoured(ODDS_GAIN ** np.clip(share / FULL_SHARE, 0, 1))


def _moving_share(boxes_xyxy: Floats, mask: Pixels, view_wh: Size) -> Floats:
    """How much more of each box moves than of the whole picture, which moves when a mast sways."""
    mask_wh = np.tile(mask.shape[::-1], 2)
    cells = (boxes_xyxy * mask_wh / np.tile(view_wh, 2)).round().clip(0, mask_wh)
    left, top, right, bottom = cells.astype(int).T
    sums = cv2.integral(mask)
    moving = sums[bottom, right] - sums[bottom, left] - sums[top, right] + sums[top, left]
    share: Floats = (moving / np.maximum(areas(cells), 1) - sums[-1, -1] / mask.size) / 255
    return share
