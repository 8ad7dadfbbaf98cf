"""Boosted trees, run as a soft cascade."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numba import njit

from detectors.acf.channels import aggregate_channels
from detectors.acf.pyramid import WINDOW_COLUMNS, WINDOW_ROWS, Features, Indices, Pyramid
from detectors.boxes import Floats
from detectors.pixels import Pixels

DEPTH = 4
NODES, LEAVES = 2**DEPTH - 1, 2**DEPTH
# Windows go through the cascade in batches whose cells stay in the processor's cache.
_BATCH = 16_384


@dataclass(frozen=True)
class Trees:
    """Complete binary trees, each stored level by level.

    A node takes one feature less another, or the first alone if the two are the same, and goes
    right if that exceeds its threshold. A window is dropped once its sum falls below a floor.
    """

    features: ClassVar = Features(aggregate_channels, rgb_channels=10, thermal_channels=8)

    pairs: Indices  # (trees, NODES, 2)
    thresholds: Indices  # (trees, NODES)
    leaves: Floats  # (trees, LEAVES)
    floors: Floats  # (trees,)

    def scan(self, pyramid: Pyramid) -> tuple[Indices, Floats]:
        _, pitch, channels = pyramid.cells.shape
        row_starts = np.arange(WINDOW_ROWS)[:, None] * pitch * channels
        offsets = (row_starts + np.arange(WINDOW_COLUMNS * channels)).ravel()
        kept, margins = self.run(pyramid.cells.ravel(), pyramid.starts * channels, offsets)
        return kept // channels, margins

    def run(self, values: Pixels, starts: Indices, offsets: Indices) -> tuple[Indices, Floats]:
        """The starts that pass, and their sums. A window's feature f is at start + offsets[f]."""
        return _cascade(
            values, starts, offsets, self.pairs, self.thresholds, self.leaves, self.floors
        )

    def fits(self, length: int) -> bool:
        count = self.floors.size
        layout = [
            (self.pairs, np.uint16, (count, NODES, 2)),
            (self.thresholds, np.int16, (count, NODES)),
            (self.leaves, np.float32, (count, LEAVES)),
            (self.floors, np.float32, (count,)),
        ]
        laid_out = all(
            array.dtype == kind and array.shape == shape for array, kind, shape in layout
        )
        return laid_out and count > 0 and bool(self.pairs.max() < length)


@njit(cache=True, nogil=True)
def _cascade(
    values: Pixels,
    starts: Indices,
    offsets: Indices,
    pairs: Indices,
    thresholds: Indices,
    leaves: Floats,
    floors: Floats,
) -> tuple[Indices, Floats]:
    """Takes each batch through one tree at a time, which needs no branch for a dropped window."""
    kept, sums = np.empty(len(starts), np.int64), np.empty(len(starts), np.float32)
    nodes = np.empty(4 * NODES, np.int32)
    done = 0
    for first in range(0, len(starts), _BATCH):
        end = done
        for start in starts[first : first + _BATCH]:
            kept[end], sums[end] = start, 0
            end += 1
        for tree in range(len(floors)):
            for node in range(NODES):
                a, b = pairs[tree, node, 0], pairs[tree, node, 1]
                nodes[4 * node], nodes[4 * node + 1] = offsets[a], offsets[b]
                nodes[4 * node + 2], nodes[4 * node + 3] = 255 * (a != b), thresholds[tree, node]
            alive, floor = done, floors[tree]
            # Unsigned indices spare Numba's test for negative ones.
            for slot in range(np.uint64(done), np.uint64(end)):
                start, node = kept[slot], 0
                for _ in range(DEPTH):
                    a, b = nodes[np.uint64(4 * node)], nodes[np.uint64(4 * node + 1)]
                    mask, threshold = nodes[np.uint64(4 * node + 2)], nodes[np.uint64(4 * node + 3)]
                    taken = values[np.uint64(start + b)] & mask
                    node += node + 1 + (values[np.uint64(start + a)] - taken > threshold)
                total = sums[slot] + leaves[tree, np.uint64(node - NODES)]
                kept[np.uint64(alive)], sums[np.uint64(alive)] = start, total
                alive += total >= floor
            end = alive
            if end == done:
                break
        done = end
    return kept[:done].copy(), sums[:done].copy()
