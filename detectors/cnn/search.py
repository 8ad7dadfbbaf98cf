"""Where the network looks in a still picture, which has no motion or tracks to go by."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from calibration.homography import Size
from detectors.boxes import Detections, lengths
from detectors.cnn.consensus import SAY_BY_SIZE_PX, merge_scales
from detectors.detector import MOST_BOXES
from detectors.regions import Region, add_region, whole_view
from detectors.suppression import SAME_PERSON_IOU, best_apart

# Enough to enlarge a 640 px picture, so that people of 16 px are found.
FINEST_SIDE_PX, MAXIMUM_SCALE = 1152, 2.4
# Gives each person three or four scales that vote, even one who fills the picture.
STEP, COARSEST_PX = math.sqrt(2), 70
# From this scale up the smallest people leave a trace, so a finer one need only look there. That
# loses a few faint people, so it is done only where the whole level would be costly.
TRACE_SCALE, COSTLY_PX = 1.0, 600_000
MARGIN_PX = 32

# Runs the network on regions, in a mirror or not, and returns its boxes before any suppression.
Look = Callable[[Sequence[Region], bool], Detections]


def search(view_wh: Size, look: Look) -> Detections:
    """Every other scale is shown in a mirror, which makes its vote more of a second opinion."""
    fit = FINEST_SIDE_PX / max(view_wh)
    finest = min(max(fit, min(1.0, 2 * fit)), MAXIMUM_SCALE)
    found_by_scale: dict[float, Detections] = {}
    for index, level in enumerate(reversed(whole_view(view_wh, finest, STEP, COARSEST_PX))):
        regions = [level]
        if max(found_by_scale, default=0) >= TRACE_SCALE and level.cost_px > COSTLY_PX:
            close_ups = _close_ups(Detections.join([*found_by_scale.values()]), level)
            if sum(region.cost_px for region in close_ups) < level.cost_px:
                regions = close_ups
        found_by_scale[level.scale] = look(regions, index % 2 == 1)
    return merge_scales(found_by_scale)


def _close_ups(traces: Detections, level: Region) -> list[Region]:
    """A region around each candidate who is small enough to be judged at the level's scale."""
    traces = traces[lengths(traces.boxes_xyxy) * level.scale < SAY_BY_SIZE_PX[0][-1]]
    boxes = traces.boxes_xyxy[best_apart(traces, SAME_PERSON_IOU)[:MOST_BOXES]]
    padded = boxes + np.array([-1, -1, 1, 1]) * MARGIN_PX / level.scale
    regions: list[Region] = []
    for box in padded.clip(0, level.box_xyxy[2:] * 2).tolist():
        add_region(regions, Region(tuple(box), level.scale))
    return regions
