"""Watches for the camera's own motion, at no cost while the picture keeps still."""

import math

import cv2
import numpy as np

from calibration.homography import Matrix
from detectors.foreground.alignment import align
from detectors.pixels import Pixels

# In thumbnail pixels. Fixed cameras in the test footage seem to move by less.
LEAST_SHIFT_PX = 0.45
# Taking the motion out must leave no more than this share of the change between two frames.
UNEXPLAINED_SHARE = 0.85
# Alignment is tried once the change between frames exceeds, by this factor and these grey levels,
# one that was last found not to be the camera's. That finding fades in the given time.
SURPRISE, LEAST_CHANGE, FINDING_LASTS_S = 1.3, 0.5, 8.0
UNSTEADY_FOR_S = 2.0
# A mast sways about one place. A camera that gets this far in about a second is going somewhere.
TRAVEL_PX, TRAVEL_S = 8.0, 1.0


class CameraMotion:
    """`is_unsteady` while the camera shakes or travels, and `is_travelling` while it travels."""

    def __init__(self, thumbnail: Pixels, time_s: float) -> None:
        self._before, self._time_s = thumbnail, time_s
        self._moved_s = self._travelled_s = -math.inf
        self._innocent_change = 0.0
        self._travel_xy = np.zeros(2)
        height, width = thumbnail.shape
        self._corners = np.array([[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])

    @property
    def is_unsteady(self) -> bool:
        return self._time_s - self._moved_s < UNSTEADY_FOR_S

    @property
    def is_travelling(self) -> bool:
        return self._time_s - self._travelled_s < UNSTEADY_FOR_S

    def update(self, thumbnail: Pixels, time_s: float) -> Matrix | None:
        """The motion (2, 3) since the last thumbnail, in its pixels, or None if there was none."""
        before, elapsed_s = self._before, time_s - self._time_s
        self._before, self._time_s = thumbnail, time_s
        change = _change(before, thumbnail)
        self._innocent_change *= math.exp(-elapsed_s / FINDING_LASTS_S)
        if not self.is_unsteady and change < SURPRISE * self._innocent_change + LEAST_CHANGE:
            return None
        motion = align(before, thumbnail)
        if motion is None or not self._explains(motion, before, thumbnail, change):
            self._innocent_change = change
            return None
        shift_xy = (motion @ self._corners - self._corners[:2]).mean(1)
        self._travel_xy *= math.exp(-(time_s - self._moved_s) / TRAVEL_S)
        self._travel_xy += shift_xy
        self._moved_s, self._innocent_change = time_s, 0.0
        if math.hypot(*self._travel_xy) > TRAVEL_PX:
            self._travelled_s = time_s
        return motion

    def _explains(self, motion: Matrix, before: Pixels, after: Pixels, change: float) -> bool:
        if np.abs(motion @ self._corners - self._corners[:2]).max() < LEAST_SHIFT_PX:
            return False
        return _change(moved_onto(after, before, motion), after) < UNEXPLAINED_SHARE * change


def moved_onto(ground: Pixels, picture: Pixels, motion: Matrix) -> Pixels:
    """A picture after a motion, with `ground` showing wherever it no longer reaches."""
    size_wh = ground.shape[::-1]
    return cv2.warpAffine(
        picture, motion, size_wh, ground.copy(), borderMode=cv2.BORDER_TRANSPARENT
    )


def _change(before: Pixels, after: Pixels) -> float:
    return cv2.norm(before, after, cv2.NORM_L1) / after.size
