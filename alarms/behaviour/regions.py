"""Divides the walked ground into regions."""

import warnings

import numpy as np
from numpy.typing import NDArray

from detectors.boxes import Floats

GRID_SIDE = 64
REGION_COUNT = 30
# Clustering is quadratic at worst, so it sees a sample.
CLUSTERED_POINTS = 2500
NEIGHBOURS = 10
# Ground further than this from every path, as a share of the view, has never been walked.
UNWALKED_DISTANCE = 0.05


def cells_of(points_xy: Floats) -> NDArray[np.int64]:
    """The index in the flattened grid of each normalised point."""
    columns, rows = (points_xy * GRID_SIDE).astype(np.int64).clip(0, GRID_SIDE - 1).T
    cells: NDArray[np.int64] = rows * GRID_SIDE + columns
    return cells


def learn_regions(points_xy: Floats) -> NDArray[np.int64]:
    """The region of each cell of the flattened grid. Unwalked ground is `REGION_COUNT`."""
    # scikit-learn is slow to import, and a camera may run for days before it needs this.
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.neighbors import KDTree, KNeighborsClassifier, kneighbors_graph

    sample = np.random.default_rng(0).permutation(points_xy)[:CLUSTERED_POINTS]
    clustering = AgglomerativeClustering(
        REGION_COUNT, linkage="average", connectivity=kneighbors_graph(sample, NEIGHBOURS)
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # separate walkways
        labels = clustering.fit_predict(sample)
    rows, columns = np.divmod(np.arange(GRID_SIDE**2), GRID_SIDE)
    centres = (np.column_stack([columns, rows]) + 0.5) / GRID_SIDE
    regions = KNeighborsClassifier(3).fit(sample, labels).predict(centres)
    distances = KDTree(centres[np.unique(cells_of(points_xy))]).query(centres)[0][:, 0]
    return np.where(distances > UNWALKED_DISTANCE, REGION_COUNT, regions)
