"""The simulated camera, and a canvas that paints for both of its sensors at once.

The world is in metres: x runs along the platform, y up from its surface, z away from the mast.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from detectors.boxes import Floats
from detectors.pixels import Pixels

VIEW_WH = (640, 480)
FOCAL_PX = 720.0
POSITION = np.array([-3.0, 4.6, 0.0])
_YAW, _PITCH = math.radians(13), math.radians(19)
_FORWARD = np.array(
    [math.sin(_YAW) * math.cos(_PITCH), -math.sin(_PITCH), math.cos(_YAW) * math.cos(_PITCH)]
)
_RIGHT = np.array([math.cos(_YAW), 0, -math.sin(_YAW)])
_AXES = np.array([_RIGHT, np.cross(_RIGHT, _FORWARD), _FORWARD])
_SUBPIXEL_BITS = 4


def project(points_xyz: ArrayLike) -> tuple[Floats, Floats]:
    """Pixel positions (n, 2) and depths in metres (n,) of world points (n, 3)."""
    local = (np.asarray(points_xyz, float) - POSITION) @ _AXES.T
    return local[:, :2] / local[:, 2:] * FOCAL_PX + np.divide(VIEW_WH, 2), local[:, 2]


@dataclass(frozen=True)
class Surface:
    """How something looks by day, and its grey level in thermal."""

    rgb: tuple[int, int, int]
    heat: int


class Canvas:
    """Red, green, blue and heat, in one array of four channels."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels = pixels

    def polygon(self, corners_xyz: ArrayLike, surface: Surface) -> None:
        self._fill(project(corners_xyz)[0], surface)

    def limb(self, ends_xyz: ArrayLike, radii_m: tuple[float, float], surface: Surface) -> None:
        """A rod that tapers between two round ends."""
        centres, depths = project(ends_xyz)
        angles = np.linspace(0, 2 * np.pi, 14, endpoint=False)
        ring = np.column_stack([np.cos(angles), np.sin(angles)])
        radii_px = np.array(radii_m) * FOCAL_PX / depths
        self._fill((centres[:, None] + radii_px[:, None, None] * ring).reshape(-1, 2), surface)

    def _fill(self, points_xy: Floats, surface: Surface) -> None:
        hull = cv2.convexHull((points_xy * 2**_SUBPIXEL_BITS).astype(np.int32))
        ink = (*surface.rgb, surface.heat)
        cv2.fillConvexPoly(self.pixels, hull, ink, cv2.LINE_AA, _SUBPIXEL_BITS)
