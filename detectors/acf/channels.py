"""The aggregate channels: ten for a colour picture and eight for a thermal one."""

import cv2
import numpy as np
from numba import njit

from detectors.acf.gradients import gradient_cells
from detectors.boxes import Floats
from detectors.pixels import Pixels

ORIENTATIONS = 6
# Gradients are divided by their mean over this many cells each way, as in Dollár's radius of 5 px.
CONTRAST_CELLS = 3
# Added to that mean, in levels a pixel, so that noise on a blank wall is not raised to an edge.
# At 4, CAMEL's faint people are lost; at 1, LLVIP has more false boxes.
CONTRAST_FLOOR = 2.0
# Near Dollár's [1 2 1] filter; worth two points of AP50 on LLVIP.
SMOOTHING_CELLS = 0.7
# Square roots of the normalised gradients seldom pass 1.6, so this fills a byte.
_BYTE_GAIN = 160


def aggregate_channels(pixels: Pixels) -> Pixels:
    """Bytes (height / 4, width / 4, n): LUV or intensity, magnitude and six orientations."""
    gradients = gradient_cells(pixels, ORIENTATIONS)
    rows, columns = gradients.shape[:2]
    tones = cv2.resize(pixels, (columns, rows), interpolation=cv2.INTER_AREA)
    tones = cv2.cvtColor(tones, cv2.COLOR_RGB2Luv) if tones.ndim == 3 else tones[..., None]
    contrast: Pixels = cv2.blur(gradients[..., 0], (CONTRAST_CELLS, CONTRAST_CELLS))
    return cv2.GaussianBlur(_to_bytes(tones, gradients, contrast), (3, 3), SMOOTHING_CELLS)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _to_bytes(tones: Pixels, gradients: Floats, contrast: Floats) -> Pixels:
    rows, columns, first = tones.shape
    channels = np.empty((rows, columns, first + 1 + ORIENTATIONS), np.uint8)
    for row in range(rows):
        for column in range(columns):
            for index in range(first):
                channels[row, column, index] = tones[row, column, index]
            gain = np.float32(_BYTE_GAIN**2 / (contrast[row, column] + CONTRAST_FLOOR))
            for index in range(1 + ORIENTATIONS):
                level = np.sqrt(gradients[row, column, index] * gain)
                channels[row, column, first + index] = min(level, np.float32(255))
    return channels
