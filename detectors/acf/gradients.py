"""Gradient magnitude and orientation, averaged over square cells."""

import math

import cv2
import numpy as np
from numba import njit

from detectors.boxes import Floats
from detectors.pixels import Pixels

CELL_PX = 4
# Sobel's kernel answers a slope of one level a pixel with this.
_SOBEL_GAIN = 8


def gradient_cells(pixels: Pixels, bins: int) -> Floats:
    """Each cell's mean slope, then its share in each of `bins` directions, in levels a pixel.

    The result is (height / 4, width / 4, 1 + bins). Bin 0 is a slope from left to right or back,
    and the others turn clockwise through half a circle. A colour pixel takes its steepest channel.
    """
    height, width = pixels.shape[:2]
    across, down = (
        cv2.Sobel(pixels, cv2.CV_16S, *order, borderType=cv2.BORDER_REPLICATE).reshape(height, -1)
        for order in ((1, 0), (0, 1))
    )
    cells = np.empty((height // CELL_PX, width // CELL_PX, 1 + bins), np.float32)
    _fill_cells(across, down, width, cells)
    return cells


@njit(cache=True, nogil=True, fastmath=True)
def _fill_cells(across: Pixels, down: Pixels, width: int, cells: Floats) -> None:
    bins = cells.shape[2] - 1
    angles = np.arange(bins) * math.pi / bins
    cosines, sines = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
    falloff = np.float32(1 / math.tan(math.pi / bins))
    xs, ys = np.empty(width, np.float32), np.empty(width, np.float32)
    sums = np.empty((1 + bins, width), np.float32)
    for row in range(cells.shape[0]):
        sums[:] = 0
        for y in range(row * CELL_PX, (row + 1) * CELL_PX):
            _steepest(across[y], down[y], xs, ys)
            for x in range(width):
                sums[0, x] += np.sqrt(xs[x] * xs[x] + ys[x] * ys[x])
            for index in range(bins):
                cos, sin, total = cosines[index], sines[index], sums[1 + index]
                # Shares a gradient between its two nearest bins, with no arctangent or branch.
                for x in range(width):
                    along, aside = xs[x] * cos + ys[x] * sin, ys[x] * cos - xs[x] * sin
                    total[x] += max(abs(along) - falloff * abs(aside), np.float32(0))
        for index in range(1 + bins):
            for column in range(cells.shape[1]):
                cell = np.float32(0)
                for x in range(CELL_PX):
                    cell += sums[index, column * CELL_PX + x]
                cells[row, column, index] = cell * np.float32(1 / (_SOBEL_GAIN * CELL_PX**2))


@njit(cache=True, nogil=True, fastmath=True)
def _steepest(across: Pixels, down: Pixels, xs: Floats, ys: Floats) -> None:
    """Fill `xs` and `ys` from one row of grey or interleaved colour gradients."""
    if len(across) == len(xs):
        for x in range(len(xs)):
            xs[x], ys[x] = across[x], down[x]
        return
    for x in range(len(xs)):
        best_x, best_y = np.float32(0), np.float32(0)
        for channel in range(3):
            dx, dy = np.float32(across[3 * x + channel]), np.float32(down[3 * x + channel])
            if dx * dx + dy * dy > best_x * best_x + best_y * best_y:
                best_x, best_y = dx, dy
        xs[x], ys[x] = best_x, best_y
