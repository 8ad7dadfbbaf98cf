"""A constant-velocity Kalman filter on one box, with real time steps."""

from functools import lru_cache

import numpy as np
from filterpy.kalman import KalmanFilter

from detectors.boxes import Box, Floats
from detectors.tracking.tracks import size_of

# Standard deviations for centre x, centre y, width and height, in body sizes.
MEASUREMENT_ERROR = np.array([0.035, 0.035, 0.06, 0.06])
# Per second; a runner covers three body heights in one.
INITIAL_SPEED_ERROR = np.array([1.2, 0.6, 0.05, 0.1])
# The drift in speed over one second.
SPEED_DRIFT = np.array([0.5, 0.25, 0.03, 0.06])
# The drift over one second that speed does not explain: swinging limbs, bending down.
SHAPE_DRIFT = np.array([0.02, 0.02, 0.08, 0.06])
_MEASUREMENT_COVARIANCE = np.diag(MEASUREMENT_ERROR**2)


class BoxFilter:
    """The state is the box's centre and size, and their rates of change per second."""

    def __init__(self, box_xyxy: Box) -> None:
        self._filter = KalmanFilter(dim_x=8, dim_z=4)
        self._filter.H = np.eye(4, 8)
        self._filter.x[:4, 0] = _centre_and_size(box_xyxy)
        errors = np.concatenate([MEASUREMENT_ERROR, INITIAL_SPEED_ERROR]) * size_of(box_xyxy)
        self._filter.P = np.diag(errors**2)
        self.box_xyxy = box_xyxy

    def predict(self, elapsed_s: float) -> None:
        transition, noise = _motion_model(round(elapsed_s, 3))
        self._filter.predict(F=transition, Q=noise * size_of(self.box_xyxy) ** 2)
        self._read_box()

    def update(self, box_xyxy: Box, score: float) -> None:
        """Take in a detection, trusting a weak one less."""
        error_px = size_of(self.box_xyxy) * (1.6 - score)
        self._filter.update(_centre_and_size(box_xyxy), R=_MEASUREMENT_COVARIANCE * error_px**2)
        self._read_box()

    @property
    def foot_velocity_xy(self) -> tuple[float, float]:
        x, y, _, height = self._filter.x[4:, 0].tolist()
        return x, y + height / 2

    def _read_box(self) -> None:
        x, y, width, height = self._filter.x[:4, 0].tolist()
        width, height = max(width, 1.0), max(height, 1.0)
        self.box_xyxy = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def _centre_and_size(box_xyxy: Box) -> Floats:
    left, top, right, bottom = box_xyxy
    return np.array([(left + right) / 2, (top + bottom) / 2, right - left, bottom - top])


@lru_cache(256)
def _motion_model(step_s: float) -> tuple[Floats, Floats]:
    """The transition matrix, and the process noise for a body of size 1."""
    transition = np.eye(8) + np.eye(8, k=4) * step_s
    integrals = [[step_s**3 / 3, step_s**2 / 2], [step_s**2 / 2, step_s]]
    noise = np.kron(integrals, np.diag(SPEED_DRIFT**2))
    noise[:4, :4] += np.diag(SHAPE_DRIFT**2) * step_s
    return transition, noise
