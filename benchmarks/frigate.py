"""Frigate's way of choosing where to look, with the defaults in its source.

Where this departs from Frigate, it makes fewer crops: there is no scan at start-up, no second look
at unconfirmed objects, and no limit on how far apart the boxes of one crop may be. The background
and the contrast start from the scene's usual picture, as in a Frigate that has long been running.
From its own start, which is black, it would see false motion for as long as these clips last.
"""

from collections import deque

import cv2
import numpy as np

from detectors.boxes import Floats, areas, intersections, iou, share_inside
from detectors.pixels import Pixels
from models.datasets.mot import Identified

CROP_PX, CROP_MARGIN = 320, 1.35
# A crop grows past `CROP_PX` to take in another box only while each box fills this share of it.
LEAST_SHARE = 0.05
# An object that has kept its place this long is looked at this seldom, unless motion touches it.
STATIONARY_S, SAME_PLACE_IOU = 10.0, 0.6

MOTION_HEIGHT_PX, MOTION_LEVELS, LEAST_CONTOUR_PX = 100, 30, 10
CONTRAST_PERCENTILES, CONTRAST_FRAMES = (4, 96), 50
# The background learns fast until it has settled, and learns motion only once that has lasted.
SETTLING_RATE, SETTLED_RATE, LASTING_FRAMES = 0.2, 0.01, 10
SETTLED_SHARE, SETTLED_BOXES, LIGHTNING_SHARE = 0.05, 4, 0.8
NO_BOXES = np.empty((0, 4))


class CropChooser:
    """One stream's square crops: around moving objects, then around the motion that they miss."""

    def __init__(self, usual_luma: Pixels) -> None:
        self._motion = _Motion(usual_luma)
        self._anchors: dict[int, tuple[Floats, float]] = {}
        self._checked_s = 0.0

    def choose(self, luma: Pixels, time_s: float, tracked: Identified) -> list[Floats]:
        moving, size_wh = self._motion.boxes(luma), np.array(luma.shape[::-1])
        stationary = self._stationary(tracked, time_s)
        stationary &= ~intersections(tracked.boxes_xyxy, moving).any(1)
        if time_s - self._checked_s >= STATIONARY_S:
            self._checked_s, stationary[:] = time_s, False
        crops = _crops(tracked.boxes_xyxy[~stationary], size_wh)
        covered = share_inside(moving, np.reshape(crops, (-1, 4))).max(1, initial=0) > 0.999
        return crops + _crops(moving[~covered], size_wh)

    def _stationary(self, tracked: Identified, time_s: float) -> np.typing.NDArray[np.bool_]:
        for id, box in zip(*tracked, strict=True):
            if id not in self._anchors or iou(self._anchors[id][0], box[None]) < SAME_PLACE_IOU:
                self._anchors[id] = box[None], time_s
        return np.array([time_s - self._anchors[id][1] >= STATIONARY_S for id in tracked.ids], bool)


class _Motion:
    """The difference from a running mean, on a small copy with its contrast stretched."""

    def __init__(self, usual_luma: Pixels) -> None:
        self._shrink = MOTION_HEIGHT_PX / len(usual_luma)
        self._ranges: deque[Floats] = deque(maxlen=CONTRAST_FRAMES)
        self._background = self._small(usual_luma).astype(np.float32)
        self._settled, self._moving_frames = False, 0

    def boxes(self, luma: Pixels) -> Floats:
        """What moves, in the picture's pixels; nothing while the background settles."""
        small = self._small(luma)
        changed = cv2.absdiff(small, cv2.convertScaleAbs(self._background)) > MOTION_LEVELS
        grown = cv2.dilate(changed.view(np.uint8), np.ones((3, 3), np.uint8))
        contours = cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        sizes = np.array([cv2.contourArea(contour) for contour in contours])
        boxes = np.reshape([*map(cv2.boundingRect, contours)], (-1, 4))[sizes > LEAST_CONTOUR_PX]
        share = sizes.sum() / small.size
        quiet = share < SETTLED_SHARE and len(boxes) <= SETTLED_BOXES
        self._settled = quiet or (self._settled and share <= LIGHTNING_SHARE)
        self._moving_frames = self._moving_frames + 1 if len(boxes) else 0
        if not 0 < self._moving_frames < LASTING_FRAMES:
            rate = SETTLED_RATE if self._settled else SETTLING_RATE
            cv2.accumulateWeighted(small, self._background, rate)
        corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
        return corners / self._shrink if self._settled else NO_BOXES

    def _small(self, luma: Pixels) -> Pixels:
        small = cv2.resize(luma, None, None, self._shrink, self._shrink, cv2.INTER_NEAREST)
        self._ranges.append(np.percentile(small, CONTRAST_PERCENTILES))
        low, high = np.mean(self._ranges, 0)
        levels = np.interp(np.arange(256), (low, high), (0, 255)).astype(np.uint8)
        return cv2.GaussianBlur(cv2.LUT(small, levels), (3, 3), 1)


def _crops(boxes: Floats, size_wh: Floats) -> list[Floats]:
    """Each box joins the first group that has room for it."""
    groups: list[Floats] = []
    for box in boxes:
        for index, group in enumerate(groups):
            joined = np.vstack([group, box])
            side = _side(joined)
            if side == CROP_PX or areas(joined).min() >= LEAST_SHARE * side**2:
                groups[index] = joined
                break
        else:
            groups.append(box[None])
    return [_square(group, size_wh) for group in groups]


def _side(group: Floats) -> float:
    return max(CROP_MARGIN * float((group[:, 2:].max(0) - group[:, :2].min(0)).max()), CROP_PX)


def _square(group: Floats, size_wh: Floats) -> Floats:
    """Centred on the group, and moved into the picture as far as it fits."""
    side, centre = _side(group), (group[:, :2].min(0) + group[:, 2:].max(0)) / 2
    corner = np.minimum(centre - side / 2, size_wh - side).clip(0)
    return np.concatenate([corner, corner + side])
