"""Motion in one sensor, measured on its thumbnail."""

import math

import cv2
import numpy as np

from calibration.homography import Matrix
from detectors.foreground.camera import moved_onto
from detectors.pixels import Pixels

# A pixel moves when it differs from both averages. The slow one gives whole bodies, and the quick
# one removes the ghosts that people leave behind.
SLOW_S, QUICK_S = 6.0, 0.4
RESTLESSNESS_S = 4.0
# In grey levels after the stretch to full contrast: above compression noise, below a faint person.
THRESHOLD = 14.0
# Water, leaves and smoke must change by this many times their usual change.
RESTLESSNESS_FACTOR = 2.5
# Where the usual change is this much, the threshold has more than doubled.
DULLED_LEVELS = 8.0
# Under a shaking camera, an edge's usual change as a share of its contrast.
EDGE_RESTLESSNESS = 0.3
# While nothing moves and no pixel has changed by the threshold, the averages can wait this long.
IDLE_S = 1.0
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_PERSON = np.ones((7, 5), np.uint8)
_JOIN_LIMBS = np.ones((5, 3), np.uint8)


class MotionModel:
    """Running averages of a grey picture, with a threshold that each pixel learns.

    `dulled_share` is how much of the picture is near so much change that a person would not show.
    """

    def __init__(self, thumbnail: Pixels, time_s: float) -> None:
        self._slow = thumbnail.astype(np.float32)
        self._quick = self._slow.copy()
        self._restlessness: Pixels = np.zeros_like(self._slow)
        self._mask, self._last = np.zeros_like(thumbnail), thumbnail
        self._time_s, self.dulled_share = time_s, 0.0

    def follow_camera(self, motion: Matrix, thumbnail: Pixels | None) -> None:
        """Move the averages as the picture has moved. New ground is taken from `thumbnail`."""
        ground = self._quick if thumbnail is None else thumbnail.astype(np.float32)
        self._slow = moved_onto(ground, self._slow, motion)
        self._quick = moved_onto(ground, self._quick, motion)
        # A thumbnail aliases, so edges never quite line up again.
        edges = cv2.morphologyEx(self._slow, cv2.MORPH_GRADIENT, _NEIGHBOURS) * EDGE_RESTLESSNESS
        self._restlessness = cv2.max(moved_onto(edges, self._restlessness, motion), edges)

    def update(self, thumbnail: Pixels, gain: float, time_s: float) -> Pixels:
        """A mask, 255 where the picture moves. `gain` is that of the picture's levels."""
        elapsed_s = time_s - self._time_s
        idle = elapsed_s < IDLE_S and not cv2.hasNonZero(self._mask)
        if idle and cv2.norm(thumbnail, self._last, cv2.NORM_INF) < THRESHOLD / gain:
            return self._mask
        self._time_s, self._last, picture = time_s, thumbnail, thumbnail.astype(np.float32)
        # Automatic exposure moves every pixel at once; the averages follow it without delay.
        shift = cv2.mean(thumbnail)[0] - cv2.mean(self._quick)[0]
        self._quick += shift
        self._slow += shift
        change = cv2.min(cv2.absdiff(picture, self._slow), cv2.absdiff(picture, self._quick))
        limit = cv2.addWeighted(
            self._restlessness, RESTLESSNESS_FACTOR, change, 0, THRESHOLD / gain
        )
        mask = cv2.compare(change, limit, cv2.CMP_GT)
        for source, average, time_constant_s in (
            (picture, self._slow, SLOW_S),
            (picture, self._quick, QUICK_S),
            # Limited, or each passer-by would leave a trail that is blind to the next.
            (cv2.min(change, limit), self._restlessness, RESTLESSNESS_S),
        ):
            cv2.accumulateWeighted(source, average, 1 - math.exp(-elapsed_s / time_constant_s))
        busy = np.maximum(self._restlessness > DULLED_LEVELS / gain, mask)
        dulled = cv2.dilate(busy, _PERSON)[::4, ::4]
        self.dulled_share = np.count_nonzero(dulled) / dulled.size
        self._mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _JOIN_LIMBS)
        return self._mask


def unswamped(masks: dict[str, Pixels], share: float) -> dict[str, Pixels]:
    """Drop a sensor's mask if more than this share of it is set, and less of the other's."""
    if len(masks) == 1:
        return masks
    shares = {sensor: cv2.countNonZero(mask) / mask.size for sensor, mask in masks.items()}
    most = max(min(shares.values()), share)
    return {sensor: mask for sensor, mask in masks.items() if shares[sensor] <= most}
