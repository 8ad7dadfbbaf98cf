"""Keeps someone who is still from melting away when the detector wavers.

The detector is least sure of those who sit or lie. While their pixels stay as they were when it
last was sure, they are taken to be there; once those change, it must find them again.
"""

import math
from dataclasses import dataclass
from typing import Self

import cv2

from detectors.boxes import Box
from detectors.pixels import Pixels
from detectors.tracking.tracks import foot_of, size_of
from detectors.view import View

# In body sizes a second; box jitter alone gives about half of this.
STILL_SPEED = 0.12
NEAR_BODY_SIZES = 0.3
# The score at which the detector is sure. Litter reaches the first now and then, so the second
# holds for what has not been seen to walk.
SURE_WALKED_SCORE, SURE_UNMOVED_SCORE = 0.5, 0.65
PATCH_WH = (16, 16)
SAME_CORRELATION = 0.9
# Pixels vouch for this long after the last detection of any score, so a mistake cannot last.
VOUCHES_FOR_S = 120.0


@dataclass(frozen=True)
class Portrait:
    """A sure detection of someone still, and its pixels in each sensor."""

    box_xyxy: Box
    patches: dict[str, Pixels]

    @classmethod
    def of(cls, view: View, box_xyxy: Box) -> Self:
        layers = view.layers.items()
        return cls(box_xyxy, {sensor: layer.grey(box_xyxy, PATCH_WH) for sensor, layer in layers})

    def is_near(self, box_xyxy: Box) -> bool:
        distance_px = math.dist(foot_of(box_xyxy), foot_of(self.box_xyxy))
        return distance_px < NEAR_BODY_SIZES * size_of(self.box_xyxy)

    def is_unchanged(self, view: View) -> bool:
        """Judged in thermal if that showed anything, as neither light nor smoke can change it."""
        now = self.of(view, self.box_xyxy).patches
        for sensor in ("thermal", "rgb"):
            then = self.patches.get(sensor)
            if sensor in now and then is not None and then.min() < then.max():
                match = cv2.matchTemplate(now[sensor], then, cv2.TM_CCOEFF_NORMED)
                return bool(match.item() >= SAME_CORRELATION)
        return False
