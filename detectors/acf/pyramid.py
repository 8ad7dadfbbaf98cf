"""The fast feature pyramid, and the windows that slide over it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from calibration.homography import Size
from detectors.acf.gradients import CELL_PX
from detectors.boxes import Floats
from detectors.pixels import Pixels

Indices = NDArray[np.integer[Any]]

# A window, and the person in its middle, in cells: 64×40 px around 48×20 px.
WINDOW_ROWS, WINDOW_COLUMNS = 16, 10
PERSON_ROWS, PERSON_COLUMNS = 12, 5
WINDOW_PERSON_PX = PERSON_ROWS * CELL_PX
# Each level has a border of zeros, so that a window reaches someone half out of the picture.
PAD_ROWS, PAD_COLUMNS = 8, 5
# Dollár has eight levels to an octave; box regression makes up for fewer.
LEVEL_STEP = 2 ** (1 / 6)
# Features are computed for one level in this many, and resampled for the rest.
LEVELS_PER_COMPUTED = 3


@dataclass(frozen=True)
class Features:
    """How a picture becomes bytes (rows, columns, channels). A window takes one cell in `step`."""

    describe: Callable[[Pixels], Pixels]
    rgb_channels: int
    thermal_channels: int
    step: int = 1

    @property
    def places(self) -> int:
        return WINDOW_ROWS * WINDOW_COLUMNS // self.step**2


class Pyramid:
    """Up to `levels` levels of one or two aligned pictures, the first at their own size.

    The levels lie one below another in `cells`, so that one call scans them all. A window is known
    by its start: the flat index of its top left cell. Windows stand on alternate cells, like a
    chessboard's black squares, since their neighbours tell much the same.
    """

    def __init__(self, pictures: Sequence[Pixels], features: Features, levels: int) -> None:
        height, width = pictures[0].shape[:2]
        self.size_wh, self._step = (width, height), features.step
        grids = _grid_sizes(self.size_wh, levels)
        self._grids_wh = np.array(grids)
        self._tops = np.cumsum([0] + [rows + 2 * PAD_ROWS for _, rows in grids])
        self._pitch = grids[0][0] + 2 * PAD_COLUMNS
        described = []
        for columns, rows in grids[::LEVELS_PER_COMPUTED]:
            size_wh = columns * CELL_PX, rows * CELL_PX
            pictures = [cv2.resize(picture, size_wh) for picture in pictures]
            described.append(cv2.merge([features.describe(picture) for picture in pictures]))
        self.cells = np.zeros((self._tops[-1], self._pitch, described[0].shape[2]), np.uint8)
        starts = []
        for index, (grid_wh, top) in enumerate(zip(grids, self._tops, strict=False)):
            level = cv2.resize(described[index // LEVELS_PER_COMPUTED], grid_wh)
            columns, rows = grid_wh
            self.cells[top + PAD_ROWS :, PAD_COLUMNS:][:rows, :columns] = level
            down = np.arange(rows + 2 * PAD_ROWS - WINDOW_ROWS + 1)
            across = np.arange(columns + 2 * PAD_COLUMNS - WINDOW_COLUMNS + 1)
            every = (top + down[:, None]) * self._pitch + across
            starts.append(every[(down[:, None] + across) % 2 == 0])
        self.starts: Indices = np.concatenate(starts)

    def windows(self, starts: Indices) -> Pixels:
        """The features (n, rows × columns × channels) of the given windows."""
        shape = WINDOW_ROWS, WINDOW_COLUMNS, self.cells.shape[2]
        every = sliding_window_view(self.cells, shape)[:, :, 0, :: self._step, :: self._step]
        chosen: Pixels = every[np.divmod(starts, self._pitch)]
        return chosen.reshape(len(starts), every[0, 0].size)

    def boxes_xyxy(self, starts: Indices) -> Floats:
        """Where each window's person stands, in the pictures' pixels."""
        rows, columns = np.divmod(starts, self._pitch)
        levels = self._tops.searchsorted(rows, "right") - 1
        corners = np.stack([columns, rows - self._tops[levels]], 1) - (PAD_COLUMNS, PAD_ROWS)
        centres = corners + np.array([WINDOW_COLUMNS, WINDOW_ROWS]) / 2
        reach = np.array([PERSON_COLUMNS, PERSON_ROWS]) / 2
        cell_wh = self.size_wh / self._grids_wh[levels]
        return np.hstack([(centres - reach) * cell_wh, (centres + reach) * cell_wh])


def _grid_sizes(size_wh: Size, levels: int) -> list[Size]:
    """Each level's columns and rows, while a person nearly fits. The first is stretched to fit."""
    least = PERSON_COLUMNS - 1, PERSON_ROWS - 2
    grids = []
    for level in range(levels):
        columns, rows = (round(side / CELL_PX / LEVEL_STEP**level) for side in size_wh)
        if level and (columns < least[0] or rows < least[1]):
            break
        grids.append((max(columns, least[0]), max(rows, least[1])))
    return grids
