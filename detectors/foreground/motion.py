"""Motion in one sensor, measured on its thumbnail."""

import math

import cv2
import numpy as np

from detectors.pixels import Pixels

# A pixel moves when it differs from both averages. The slow one gives whole bodies, and the quick
# one removes the ghosts that people leave behind.
SLOW_S, QUICK_S = 6.0, 0.4
RESTLESSNESS_S = 4.0
# In grey levels after the stretch to full contrast: above compression noise, below a faint person.
THRESHOLD = 14.0
# Water, leaves and smoke must change by this many times their usual change.
RESTLESSNESS_FACTOR = 2.5
_JOIN_LIMBS = np.ones((5, 3), np.uint8)


class MotionModel:
    """Running averages of a grey picture, with a threshold that each pixel learns."""

    def __init__(self, thumbnail: Pixels, time_s: float) -> None:
        self._slow = thumbnail.astype(np.float32)
        self._quick = self._slow.copy()
        self._restlessness = np.zeros_like(self._slow)
        self._time_s = time_s

    def update(self, thumbnail: Pixels, gain: float, time_s: float) -> Pixels:
        """A mask, 255 where the picture moves. `gain` is that of the picture's levels."""
        elapsed_s, self._time_s = time_s - self._time_s, time_s
        picture = thumbnail.astype(np.float32)
        # Automatic exposure moves every pixel at once; the averages follow it without delay.
        shift = cv2.mean(picture)[0] - cv2.mean(self._quick)[0]
        self._quick += shift
        self._slow += shift
        change = cv2.min(cv2.absdiff(picture, self._slow), cv2.absdiff(picture, self._quick))
        limit = self._restlessness * RESTLESSNESS_FACTOR + THRESHOLD / gain
        mask = cv2.compare(change, limit, cv2.CMP_GT)
        for source, average, time_constant_s in (
            (picture, self._slow, SLOW_S),
            (picture, self._quick, QUICK_S),
            (change, self._restlessness, RESTLESSNESS_S),
        ):
            cv2.accumulateWeighted(source, average, 1 - math.exp(-elapsed_s / time_constant_s))
        return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _JOIN_LIMBS)
