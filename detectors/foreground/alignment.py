"""How the whole picture has moved between two frames, which is the camera's own motion."""

from functools import lru_cache

import cv2
import numpy as np

from calibration.homography import Matrix
from detectors.boxes import Floats
from detectors.pixels import Pixels

# The template is the picture's middle, so shifts up to this share of each side can be found.
LARGEST_SHIFT = 0.25
PYRAMID_LEVELS = 2
GRID_WH, WINDOW_PX, EDGE_PX = (8, 6), 15, 6
# A point agrees with the fitted motion within this many pixels.
AGREEING_PX = 0.5
# With fewer agreeing points than this, people or a train may be what was measured.
LEAST_AGREEING, LEAST_AGREEING_SHARE = 6, 0.5
# Standard deviations in grey levels. A flatter picture is noise, and is not stretched so far.
EVEN_SPREAD, LEAST_SPREAD = 45.0, 5.0
_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02)


def align(before: Pixels, after: Pixels) -> Matrix | None:
    """The shift, turn and zoom (2, 3) that takes one grey picture to the other, if any does.

    Template matching at the top of a pyramid gives a rough shift. Lucas-Kanade refines it at a
    grid of points, and the motion that most of them share is the camera's.
    """
    starts, rough_xy = _grid(before.shape), _rough_shift(before, after)
    stays = (np.minimum(starts + rough_xy, before.shape[::-1] - starts - rough_xy) > EDGE_PX).all(1)
    starts = starts[stays]
    if len(starts) < LEAST_AGREEING:
        return None
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        *_evened(before, after, rough_xy),
        starts,
        starts + rough_xy,
        winSize=(WINDOW_PX, WINDOW_PX),
        maxLevel=1,
        criteria=_UNTIL,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        minEigThreshold=1e-3,
    )
    textured = found.ravel() > 0
    if textured.sum() < LEAST_AGREEING:
        return None
    motion, agreeing = cv2.estimateAffinePartial2D(
        starts[textured], ends[textured], ransacReprojThreshold=AGREEING_PX, maxIters=50
    )
    if motion is None or agreeing.sum() < max(LEAST_AGREEING, LEAST_AGREEING_SHARE * len(agreeing)):
        return None
    return np.asarray(motion, float)


def _evened(before: Pixels, after: Pixels, shift_xy: Floats) -> tuple[Pixels, Pixels]:
    """Both with one mean and spread where they overlap, which takes out a change of exposure."""
    x, y = shift_xy.astype(int).tolist()
    evened = []
    for picture, left, top in ((before, -x, -y), (after, x, y)):
        shared = picture[max(top, 0) : min(top, 0) or None, max(left, 0) : min(left, 0) or None]
        mean, spread = (figure.item() for figure in cv2.meanStdDev(shared))
        gain = EVEN_SPREAD / max(spread, LEAST_SPREAD)
        evened.append(cv2.addWeighted(picture, gain, picture, 0, 128 - gain * mean))
    return evened[0], evened[1]


def _rough_shift(before: Pixels, after: Pixels) -> Floats:
    for _ in range(PYRAMID_LEVELS):
        before, after = cv2.pyrDown(before), cv2.pyrDown(after)
    y, x = (int(side * LARGEST_SHIFT) for side in before.shape)
    middle = before[y : len(before) - y, x : before.shape[1] - x]
    best_x, best_y = cv2.minMaxLoc(cv2.matchTemplate(after, middle, cv2.TM_CCOEFF_NORMED))[3]
    return np.ldexp([best_x - x, best_y - y], PYRAMID_LEVELS).astype(np.float32)


@lru_cache(16)
def _grid(shape: tuple[int, int]) -> Floats:
    axes = (
        (np.arange(count) + 0.5) * side / count
        for count, side in zip(GRID_WH, shape[::-1], strict=True)
    )
    return np.stack(np.meshgrid(*axes), -1).reshape(-1, 2).astype(np.float32)
