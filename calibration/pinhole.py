"""A pinhole camera above flat ground, which turns a person's box into metres.

Picture coordinates run from 0 to 1 across the view. On the ground, the origin is under the
camera, y points the way it faces, and x points to its right.
"""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

# The mean of men and women in Europe, in shoes.
ADULT_HEIGHT_M = 1.7
# About the length of a shoe. Seen from above, a box runs from the near toe to the far side of
# the head.
BODY_DEPTH_M = 0.25

# Floats for one camera and one person, or arrays that broadcast for many of each.
Value = TypeVar("Value", float, NDArray[np.float64])


@dataclass(frozen=True, slots=True)
class Pinhole(Generic[Value]):
    """`aspect` is the view's width, and `focal` the focal length, in heights of the view.

    Tilt is downwards from level. A positive roll lifts the right end of the horizon.
    """

    aspect: float
    focal: Value
    height_m: Value
    sin_tilt: Value
    cos_tilt: Value
    sin_roll: Value
    cos_roll: Value

    def ray(self, x: Value, y: Value) -> tuple[Value, Value, Value]:
        """The line of sight through a point of the picture: (right, ahead, down), to no scale."""
        u, v = (x - 0.5) * self.aspect, y - 0.5
        u, v = u * self.cos_roll - v * self.sin_roll, u * self.sin_roll + v * self.cos_roll
        ahead = self.focal * self.cos_tilt - v * self.sin_tilt
        return u, ahead, self.focal * self.sin_tilt + v * self.cos_tilt

    def position_m(self, foot_x: Value, foot_y: Value) -> tuple[Value, Value]:
        """Where someone stands, from the middle of their box's foot, which is below the horizon."""
        right, ahead, down = self.ray(foot_x, foot_y)
        reach = self.height_m / down
        # The head is nearer the lens than the feet by this share, so away from the middle of the
        # picture it leans outwards, and takes the box half as far with it.
        nearer = ADULT_HEIGHT_M * self.sin_tilt / (reach * self.focal)
        return right * reach * (1 - nearer) / (1 - nearer / 2), ahead * reach + BODY_DEPTH_M / 2

    def stature_m(self, x: Value, top_y: Value, ahead_m: Value) -> Value:
        """How tall someone is who stands `ahead_m` along y, from the middle of their box's top."""
        _, ahead, down = self.ray(x, top_y)
        return self.height_m - (ahead_m + BODY_DEPTH_M / 2) * down / ahead
