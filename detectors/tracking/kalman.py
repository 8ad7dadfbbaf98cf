"""A constant-velocity Kalman filter on one box, with real time steps."""

import math
from functools import lru_cache

import numpy as np
from filterpy.kalman import KalmanFilter

from calibration.homography import Matrix
from detectors.boxes import Box, Floats
from detectors.tracking.tracks import Point

# These were found by a random search for the best HOTA on the labelled clips and detections.
# Standard deviations for centre x, centre y, width and height, in body sizes.
MEASUREMENT_ERROR = np.array([0.03, 0.05, 0.07, 0.1])
# Per second; a runner covers three body heights in one.
INITIAL_SPEED_ERROR = np.array([0.9, 0.4, 0.025, 0.05])
# The drift in speed over one second.
SPEED_DRIFT = np.array([0.19, 0.075, 0.02, 0.04])
# The drift over one second that speed does not explain: swinging limbs, bending down.
SHAPE_DRIFT = np.array([0.016, 0.016, 0.06, 0.055])
# Someone out of sight may have stopped, so their speed fades in about this time.
FADE_S = 3.5
# Walking is smooth, but not all is walking. A box whose height or place errs by the first of
# these, in body sizes, adds the second to the error of the shape or of the speed.
POSTURE_ERROR, POSTURE_CHANGE = 0.2, 0.1
TURN_ERROR, TURN_SPEED = 0.15, 0.25
_MEASUREMENT_COVARIANCE = np.diag(MEASUREMENT_ERROR**2)
_MEASURED = np.eye(4, 8)


class BoxFilter:
    """The state is the box's centre and size, and their rates of change per second.

    Most frames bring no detection, so the filter is stepped only by `advance`, and `box_at`
    extrapolates from there.
    """

    def __init__(self, box_xyxy: Box, time_s: float) -> None:
        self._filter = KalmanFilter(dim_x=8, dim_z=4)
        self._filter.inv = _invert_diagonal  # the four coordinates are independent
        self._filter.x = np.array((*_centre_and_size(box_xyxy), 0, 0, 0, 0), float)
        self._time_s = time_s
        self._read()
        errors = np.concatenate([MEASUREMENT_ERROR, INITIAL_SPEED_ERROR]) * self.size_px
        self._filter.P = np.diag(errors**2)

    @property
    def foot_velocity_xy(self) -> Point:
        return self._state[4], self._state[5] + self._state[7] / 2

    @property
    def expected(self) -> list[float]:
        """The centre and size, then their variances."""
        return [*self._state[:4], *self._filter.P.diagonal()[:4].tolist()]

    def box_at(self, time_s: float) -> Box:
        x, y, width, height, speed_x, speed_y, widening, growth = self._state
        step_s = time_s - self._time_s
        x, y = x + speed_x * step_s, y + speed_y * step_s
        width, height = max(width + widening * step_s, 1) / 2, max(height + growth * step_s, 1) / 2
        return x - width, y - height, x + width, y + height

    def advance(self, time_s: float, lost: bool) -> None:
        if time_s > self._time_s:
            transition, noise = _motion_model(round(time_s - self._time_s, 3), lost)
            self._filter.predict(F=transition, Q=noise * self.size_px**2)
            self._time_s = time_s
            self._read()

    def allow_for(self, box_xyxy: Box) -> None:
        """Doubt the state if a box shows a sudden turn or change of posture, so as to follow it."""
        x, _, _, height = _centre_and_size(box_xyxy)
        covariance, size_px = self._filter.P, self.size_px
        if abs(x - self._state[0]) > TURN_ERROR * size_px:
            covariance[4, 4] += (TURN_SPEED * size_px) ** 2
        if abs(height - self._state[3]) > POSTURE_ERROR * size_px:
            covariance[[1, 2, 3], [1, 2, 3]] += (POSTURE_CHANGE * size_px) ** 2

    def update(self, box_xyxy: Box, doubt: float) -> None:
        """Take in a box whose errors are `doubt` times those of a good detection."""
        noise = _MEASUREMENT_COVARIANCE * (self.size_px * doubt) ** 2
        self._filter.update(np.array(_centre_and_size(box_xyxy)), noise, _MEASURED)
        self._read()

    def follow_camera(self, motion: Matrix) -> None:
        """Move the box as the picture has moved, by an affine `motion` (2, 3)."""
        state, turn = self._filter.x, motion[:, :2]
        state[:2], state[4:6] = turn @ state[:2] + motion[:, 2], turn @ state[4:6]
        state[2:4] *= math.hypot(*turn[0])
        self._read()

    def _read(self) -> None:
        self._state: list[float] = self._filter.x.tolist()
        width, height = self._state[2:4] = max(self._state[2], 1.0), max(self._state[3], 1.0)
        self.size_px = max(width, height)


def _centre_and_size(box_xyxy: Box) -> Box:
    left, top, right, bottom = box_xyxy
    return (left + right) / 2, (top + bottom) / 2, right - left, bottom - top


def _invert_diagonal(matrix: Floats) -> Floats:
    inverse: Floats = _MEASURED[:, :4] / matrix.diagonal()
    return inverse


@lru_cache(256)
def _motion_model(step_s: float, lost: bool) -> tuple[Floats, Floats]:
    """The transition matrix, and the process noise for a body of size 1."""
    transition = np.eye(8) + np.eye(8, k=4) * step_s
    if lost:
        transition[4:6] *= math.exp(-step_s / FADE_S)
        transition[6:] = 0
    integrals = [[step_s**3 / 3, step_s**2 / 2], [step_s**2 / 2, step_s]]
    noise = np.kron(integrals, np.diag(SPEED_DRIFT**2))
    noise[:4, :4] += np.diag(SHAPE_DRIFT**2) * step_s
    return transition, noise
