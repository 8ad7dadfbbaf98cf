"""A person's place and motion on the ground, where a camera can tell them."""

import math
from dataclasses import dataclass

from calibration.pinhole import Pinhole

# Feet must be seen between these angles below level. At 5°, a box's usual jitter is 0.7 m of
# ground; near the mast, the foot of a box is no longer where the feet are.
SHALLOWEST_DEG, STEEPEST_DEG = 5.0, 65.0
# From lower down, half-hidden feet look far away: a camera at 0.8 m gave walkers up to 9 m/s.
LOWEST_CAMERA_M = 1.3
# Whoever seems taller is not on this ground, but on a bridge, say, or close to the lens.
TALLEST_M = 2.8
# A quarter of walking speed. Below it, the direction is mostly the box's jitter.
STILL_MPS = 0.3
_LEAST_SLOPE, _MOST_SLOPE = (math.tan(math.radians(a)) for a in (SHALLOWEST_DEG, STEEPEST_DEG))
_INSTANT_S = 1e-3


@dataclass(frozen=True, slots=True)
class Placement:
    """`position_m` is to the right of the camera and ahead of it, along the ground.

    `heading_deg` is clockwise from ahead, seen from above, and None for someone who keeps still.
    `height_m` is that of the top of their box, and None if it is out of the picture.
    """

    position_m: tuple[float, float]
    speed_mps: float
    heading_deg: int | None
    height_m: float | None


def place(
    camera: Pinhole[float],
    foot_xy: tuple[float, float],
    top_y: float,
    velocity_xy: tuple[float, float],
) -> Placement | None:
    """Place a box, given from 0 to 1 across the view, whose foot moves so far in a second."""
    x, y = foot_xy
    _, ahead, down = camera.ray(x, y)
    if camera.height_m < LOWEST_CAMERA_M or not _LEAST_SLOPE * ahead < down < _MOST_SLOPE * ahead:
        return None
    right_m, ahead_m = camera.position_m(x, y)
    height_m = camera.stature_m(x, top_y, ahead_m)
    if height_m > TALLEST_M:
        return None
    soon = camera.position_m(x + velocity_xy[0] * _INSTANT_S, y + velocity_xy[1] * _INSTANT_S)
    step = soon[0] - right_m, soon[1] - ahead_m
    speed_mps = math.hypot(*step) / _INSTANT_S
    return Placement(
        (right_m, ahead_m),
        speed_mps,
        round(math.degrees(math.atan2(*step))) % 360 if speed_mps >= STILL_MPS else None,
        max(height_m, 0.0) if top_y > 0 else None,
    )
