"""How pixels are prepared for the network, in training and live alike."""

import math
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.homography import Matrix, Size

Pixels = NDArray[Any]

# People are often the hottest thousandth of a thermal picture, so little is clipped at the top.
BLACK_QUANTILE, WHITE_QUANTILE = 0.005, 0.999
# Caps the gain, so that a blank wall does not become a picture of its own noise.
MINIMUM_SPAN = 40
# Lamps set a night picture's white level and leave its people in shadow, so a darker colour
# picture is lifted towards this mean.
COLOUR_MEAN, LEAST_GAMMA = 100, 0.45
# Bilinear sampling aliases when it shrinks a picture further than this.
OVERSAMPLE_BELOW = 0.55

_LEVELS = np.arange(256)
_CENTRES_TO_EDGES = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
_EDGES_TO_CENTRES = {n: np.array([[n, 0, -0.5], [0, n, -0.5], [0, 0, 1]]) for n in (1, 2)}


def to_eight_bits(picture: Pixels) -> Pixels:
    """Stretch a deeper picture, such as raw thermal, over its own range."""
    if picture.dtype == np.uint8:
        return picture
    return cv2.normalize(picture, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


class Levels:
    """How to give an 8-bit picture its full contrast, and to lift the shadows of a colour one."""

    def __init__(self, picture: Pixels) -> None:
        self._is_colour = picture.ndim == 3
        self._counts = cv2.calcHist(
            [picture.reshape(len(picture), -1)], [0], None, [256], [0, 256]
        ).ravel()
        below = self._counts.cumsum()
        black, white = below.searchsorted([below[-1] * BLACK_QUANTILE, below[-1] * WHITE_QUANTILE])
        self._black, self.span = int(black), int(white - black)
        self.gain = 255 / max(self.span, MINIMUM_SPAN)

    @cached_property
    def gamma(self) -> float:
        """1, or down to `LEAST_GAMMA` for colour by night."""
        if not self._is_colour:
            return 1.0
        mean = float(np.clip(self._stretched @ self._counts / self._counts.sum(), 1, COLOUR_MEAN))
        return max(math.log(COLOUR_MEAN / 255) / math.log(mean / 255), LEAST_GAMMA)

    @cached_property
    def table(self) -> Pixels:
        """The look-up table (256,)."""
        table = self._stretched
        if self.gamma < 1:
            table = 255 * (table / 255) ** self.gamma
        return table.astype(np.uint8)

    @cached_property
    def _stretched(self) -> Pixels:
        stretched: Pixels = ((_LEVELS - self._black) * self.gain).clip(0, 255)
        return stretched


def warp(
    picture: Pixels, matrix: Matrix, size_wh: Size, smooth: bool = True, outside: int = 0
) -> Pixels:
    """Map a picture by a homography on pixel edges. Unless `smooth`, shrinking may alias."""
    (a, b, _), (c, d, _), (e, f, g) = matrix.tolist()
    factor = 2 if smooth and math.sqrt(abs(a * d - b * c)) < OVERSAMPLE_BELOW * abs(g) else 1
    on_centres = _EDGES_TO_CENTRES[factor].dot(matrix).dot(_CENTRES_TO_EDGES)
    size, border = (size_wh[0] * factor, size_wh[1] * factor), (outside,) * 3
    if (e, f, g) == (0, 0, 1):
        warped = cv2.warpAffine(picture, on_centres[:2], size, borderValue=border)
    else:
        warped = cv2.warpPerspective(picture, on_centres, size, borderValue=border)
    return cv2.resize(warped, size_wh, interpolation=cv2.INTER_AREA) if factor > 1 else warped
