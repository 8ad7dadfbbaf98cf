"""The baseline: histograms of oriented gradients under a linear SVM (Dalal and Triggs)."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np
from numba import njit

from detectors.acf.gradients import gradient_cells
from detectors.acf.pyramid import WINDOW_COLUMNS, WINDOW_ROWS, Features, Indices, Pyramid
from detectors.boxes import Floats
from detectors.pixels import Pixels

# As published: nine bins, 8 px cells, blocks of 2×2 cells, and L2-Hys clipped at 0.2.
ORIENTATIONS = 9
STEP = 2
BLOCK_LENGTH = 4 * ORIENTATIONS
CLIP = 0.2
# Added to a block's norm, in levels a pixel, so that noise on a blank wall stays faint.
NORM_FLOOR = 1.0
# A normalised value seldom passes 0.5, so this fills a byte.
BYTE_GAIN = 512
# The weights are scaled to put the SVM's margins here, so that its sums spread as ACF's do.
SVM_MARGIN = 4.0
# Windows further than this into the background's side are too many to be worth grouping.
LEAST_MARGIN = -0.7 * SVM_MARGIN


def hog_blocks(pixels: Pixels) -> Pixels:
    """Bytes (height / 4, width / 4, 36): a normalised 16 px block at every fourth pixel."""
    small = cv2.copyMakeBorder(
        gradient_cells(pixels, ORIENTATIONS), 1, 2, 1, 2, cv2.BORDER_REPLICATE
    )
    cells: Pixels = cv2.blur(small, (STEP, STEP), anchor=(0, 0))
    return _normalise(cells)


@dataclass(frozen=True)
class LinearSvm:
    """One weight for each of a window's features, and a bias (1,)."""

    features: ClassVar = Features(hog_blocks, BLOCK_LENGTH, BLOCK_LENGTH, STEP)

    weights: Floats
    bias: Floats

    def scan(self, pyramid: Pyramid) -> tuple[Indices, Floats]:
        _, pitch, channels = pyramid.cells.shape
        # Zeros for the columns that a window skips make each of its rows one long, fast product.
        rows = np.zeros((WINDOW_ROWS // STEP, WINDOW_COLUMNS - 1, channels), np.float32)
        rows[:, ::STEP] = self.weights.reshape(len(rows), -1, channels)
        margins = self.bias + _correlate(
            pyramid.cells.ravel().astype(np.float32),
            pyramid.starts * channels,
            STEP * pitch * channels,
            rows.reshape(len(rows), -1),
        )
        kept = margins >= LEAST_MARGIN
        return pyramid.starts[kept], margins[kept]

    def fits(self, length: int) -> bool:
        return self.weights.shape == (length,) and self.bias.shape == (1,)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _normalise(cells: Floats) -> Pixels:
    rows, columns = cells.shape[0] - 3, cells.shape[1] - 3
    blocks = np.empty((rows, columns, BLOCK_LENGTH), np.uint8)
    block = np.empty(BLOCK_LENGTH, np.float32)
    for row in range(rows):
        for column in range(columns):
            for corner in range(4):
                y, x = row + STEP * (corner // 2), column + STEP * (corner % 2)
                for index in range(ORIENTATIONS):
                    block[corner * ORIENTATIONS + index] = cells[y, x, 1 + index]
            energy = clipped_energy = np.float32(0)
            for index in range(BLOCK_LENGTH):
                energy += block[index] * block[index]
            limit = np.float32(CLIP) * np.sqrt(energy)
            for index in range(BLOCK_LENGTH):
                block[index] = min(block[index], limit)
                clipped_energy += block[index] * block[index]
            gain = np.float32(BYTE_GAIN / np.sqrt(clipped_energy + NORM_FLOOR**2))
            for index in range(BLOCK_LENGTH):
                blocks[row, column, index] = min(block[index] * gain, np.float32(255))
    return blocks


@njit(cache=True, nogil=True, fastmath=True)
def _correlate(values: Floats, starts: Indices, row_step: int, weights: Floats) -> Floats:
    sums = np.empty(len(starts), np.float32)
    for window in range(len(starts)):
        total = np.float32(0)
        for row in range(len(weights)):
            run = values[starts[window] + row * row_step :]
            for index in range(weights.shape[1]):
                total += run[index] * weights[row, index]
        sums[window] = total
    return sums
