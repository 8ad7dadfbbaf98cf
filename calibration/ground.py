"""The ground plane: a standing person's height as a plane over the position of their feet.

All coordinates run from 0 to 1 across the view, and heights are shares of the view's height.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

GRID_SIDE = 8
MINIMUM_SAMPLES = 40
MINIMUM_CELL_SAMPLES = 4
# Adults differ by about a tenth, and boxes by as much again.
INLIER_ERROR = 0.25
INLIER_SHARE = 0.7


@dataclass(frozen=True)
class GroundPlane:
    """height = a·x + b·y + c, trusted only in the grid cells where people have walked on it."""

    coefficients: tuple[float, float, float]
    supported_cells: frozenset[int]

    def height_at(self, foot_x: float, foot_y: float) -> float | None:
        if cell_of(foot_x, foot_y) not in self.supported_cells:
            return None
        a, b, c = self.coefficients
        height = a * foot_x + b * foot_y + c
        return height if height > 0 else None


def cell_of(foot_x: float, foot_y: float) -> int:
    column, row = (min(max(int(v * GRID_SIDE), 0), GRID_SIDE - 1) for v in (foot_x, foot_y))
    return row * GRID_SIDE + column


def fit_ground_plane(samples: NDArray[np.float64]) -> GroundPlane | None:
    """Fit rows of (foot x, foot y, height), or return None if no plane explains them."""
    if len(samples) < MINIMUM_SAMPLES:
        return None
    design, heights = np.column_stack([samples[:, :2], np.ones(len(samples))]), samples[:, 2]
    error = np.zeros(len(samples))
    for _ in range(6):  # Cauchy re-weighting of the relative error
        weights = 1 / (heights * np.sqrt(1 + (error / 0.1) ** 2))
        coefficients = np.linalg.lstsq(design * weights[:, None], heights * weights)[0]
        error = np.abs(design @ coefficients / heights - 1)
    inlier = error < INLIER_ERROR
    if inlier.mean() < INLIER_SHARE:
        return None
    cells = np.array([cell_of(x, y) for x, y in samples[:, :2].tolist()])
    agreeing, total = np.bincount(cells, inlier), np.bincount(cells)
    supported = (agreeing >= MINIMUM_CELL_SAMPLES) & (agreeing >= INLIER_SHARE * total)
    a, b, c = coefficients.tolist()
    return GroundPlane((a, b, c), frozenset(np.flatnonzero(supported).tolist()))
