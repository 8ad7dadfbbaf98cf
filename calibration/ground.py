"""The ground plane: a standing person's height as a plane over the position of their feet.

All coordinates run from 0 to 1 across the view, and heights are shares of the view's height.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

GRID_SIDE = 8
MINIMUM_SAMPLES = 40
MINIMUM_CELL_SAMPLES = 4
# Adults differ by about a tenth, and boxes by as much again.
INLIER_ERROR = 0.25
INLIER_SHARE = 0.7
# Keeps the fit solvable when everyone has walked on one line.
_RIDGE = 1e-6 * np.eye(3)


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

    @cached_property
    def nearby_cells(self) -> frozenset[int]:
        """The supported cells, and those that touch them."""
        places = [divmod(cell, GRID_SIDE) for cell in self.supported_cells]
        return frozenset(
            near_row * GRID_SIDE + near_column
            for row, column in places
            for near_row in range(max(row - 1, 0), min(row + 2, GRID_SIDE))
            for near_column in range(max(column - 1, 0), min(column + 2, GRID_SIDE))
        )


def cell_of(foot_x: float, foot_y: float) -> int:
    return _band_of(foot_y) * GRID_SIDE + _band_of(foot_x)


def _band_of(share: float) -> int:
    return 0 if share <= 0 else GRID_SIDE - 1 if share >= 1 else int(share * GRID_SIDE)


def fit_ground_plane(samples: NDArray[np.float64]) -> GroundPlane | None:
    """Fit rows of (foot x, foot y, height), or return None if no plane explains them."""
    if len(samples) < MINIMUM_SAMPLES:
        return None
    design, heights = np.column_stack([samples[:, :2], np.ones(len(samples))]), samples[:, 2]
    relative, error = design / heights[:, None], np.zeros(len(samples))
    for _ in range(6):  # Cauchy re-weighting of the relative error
        weighted = relative.T / (1 + (error / 0.1) ** 2)
        coefficients = np.linalg.solve(weighted @ relative + _RIDGE, weighted.sum(1))
        error = np.abs(relative @ coefficients - 1)
    inlier = error < INLIER_ERROR
    if inlier.mean() < INLIER_SHARE:
        return None
    cells = np.array(list(map(cell_of, *samples[:, :2].T.tolist())))
    agreeing, total = np.bincount(cells, inlier), np.bincount(cells)
    supported = (agreeing >= MINIMUM_CELL_SAMPLES) & (agreeing >= INLIER_SHARE * total)
    a, b, c = coefficients.tolist()
    return GroundPlane((a, b, c), frozenset(np.flatnonzero(supported).tolist()))
