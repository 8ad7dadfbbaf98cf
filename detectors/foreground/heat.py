"""Doubts what moves large in colour and stirs no heat: insects, webs and leaves near the lens."""

from collections.abc import Mapping

import numpy as np

from detectors.boxes import Detections
from detectors.layer import thumbnail_cells
from detectors.pixels import Pixels
from detectors.view import Alignment, View

# A clear view of a person in colour alone scores 0.8, and still confirms a track after this.
COLD_ODDS = 0.3
# As a share of the view's height. Anyone smaller can be too faint in thermal to count as motion.
LEAST_HEIGHT = 0.08
MOVING_SHARE = 0.1
# Parallax shifts the thermal picture, so heat this many body heights away still counts.
REACH = 0.3


def doubt_cold(detections: Detections, masks: Mapping[str, Pixels], view: View) -> Detections:
    """Only a calibrated pair can tell, and only where its thermal sensor sees."""
    if view.alignment is not Alignment.CALIBRATED or len(masks) < 2 or not len(detections):
        return detections
    thermal = view.passes[0][1]
    if thermal is None:
        return detections
    odds = np.ones(len(detections))
    for index, (left, top, right, bottom) in enumerate(detections.boxes_xyxy.tolist()):
        reach = REACH * (bottom - top)
        box = thumbnail_cells((left, top, right, bottom), view.size_wh)
        around = thumbnail_cells((left - reach, top, right + reach, bottom), view.size_wh)
        if (
            bottom - top > LEAST_HEIGHT * view.size_wh[1]
            and not masks["thermal"][around].any()
            and np.count_nonzero(masks["rgb"][box]) > MOVING_SHARE * masks["rgb"][box].size
            and thermal.thumbnail[box].all()
        ):
            odds[index] = COLD_ODDS
    return detections.favoured(odds)
