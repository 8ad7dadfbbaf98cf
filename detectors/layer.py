"""One sensor's picture, read in view coordinates. Only what is asked for is mapped."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from calibration.homography import Matrix, Size, scaling
from detectors.boxes import Box
from detectors.picture import Picture
from detectors.pixels import Levels, Pixels, warp

# Motion and levels are measured on a copy this wide, where a 16 px person is still 4 px tall.
THUMBNAIL_PX = 160
# Smoothed, a sensor's noise spans fewer levels than this, and the faintest small person more.
BLANK_SPAN = 5
NO_TINT = 128
# Levels are measured again after this long, or once the picture's mean or its brightest point has
# moved by these shares of their span.
LEVELS_LAST_S, MEAN_SHIFT, PEAK_SHIFT = 2.0, 0.02, 0.12


class KeptLevels(NamedTuple):
    """Levels, with the time, mean and brightest point of the picture that they were taken from."""

    levels: Levels
    time_s: float
    mean: float
    peak: float


class Layer:
    """`between_units` maps the picture on to the view, both as unit squares, if they differ."""

    def __init__(
        self,
        picture: Picture,
        view_wh: Size,
        between_units: Matrix | None,
        time_s: float,
        earlier: KeptLevels | None,
    ) -> None:
        self._picture, self._view_wh, self._between_units = picture, view_wh, between_units
        self._time_s, self._earlier = time_s, earlier

    @property
    def levels(self) -> Levels:
        return self.kept_levels.levels

    @cached_property
    def kept_levels(self) -> KeptLevels:
        mean, peak = cv2.mean(self._grey)[0], cv2.minMaxLoc(self._grey)[1]
        earlier = self._earlier
        if (
            earlier
            and self._time_s - earlier.time_s < LEVELS_LAST_S
            and abs(mean - earlier.mean) * earlier.levels.gain < 255 * MEAN_SHIFT
            and abs(peak - earlier.peak) * earlier.levels.gain < 255 * PEAK_SHIFT
        ):
            return earlier
        return KeptLevels(Levels(self._coloured), self._time_s, mean, peak)

    @cached_property
    def is_blank(self) -> bool:
        """Whether the picture holds nothing but noise, as behind a cap or a shutter."""
        if self.levels.span > 4 * BLANK_SPAN:
            return False
        smooth = cv2.blur(self._coloured, (3, 3))
        return int(smooth.max()) - int(smooth.min()) <= BLANK_SPAN

    def crop(self, box_xyxy: Box, size_wh: Size, smooth: bool = True) -> Pixels:
        """A part of the view at the given size, RGB or grey, with its levels stretched."""
        pixels, chroma = self._picture.pixels, self._picture.chroma
        part = warp(pixels, self._to_crop(pixels, box_xyxy, size_wh), size_wh, smooth)
        if chroma:
            matrix = self._to_crop(chroma[0], box_xyxy, size_wh)
            part = _to_rgb(part, [warp(plane, matrix, size_wh, False, NO_TINT) for plane in chroma])
        return cv2.LUT(part, self.levels.table)

    def grey(self, box_xyxy: Box, size_wh: Size) -> Pixels:
        """The same in grey, which spares the colour planes."""
        pixels = self._picture.pixels
        part = warp(pixels, self._to_crop(pixels, box_xyxy, size_wh), size_wh)
        return cv2.LUT(_to_grey(part), self.levels.table)

    @cached_property
    def thumbnail(self) -> Pixels:
        """The whole view, small and grey, at the sensor's own levels."""
        if self._between_units is None:
            return self._grey
        size_wh = fit_within(self._view_wh, THUMBNAIL_PX)
        return warp(self._grey, _between_pixels(self._between_units, size_wh), size_wh)

    @cached_property
    def _small(self) -> Pixels:
        return cv2.resize(self._picture.pixels, fit_within(self._view_wh, THUMBNAIL_PX))

    @cached_property
    def _grey(self) -> Pixels:
        return _to_grey(self._small)

    @property
    def _coloured(self) -> Pixels:
        if not self._picture.chroma:
            return self._small
        size_wh = self._small.shape[::-1]
        return _to_rgb(self._small, [cv2.resize(plane, size_wh) for plane in self._picture.chroma])

    def _to_crop(self, plane: Pixels, box_xyxy: Box, size_wh: Size) -> Matrix:
        """From the pixels of one of the picture's planes to those of a crop."""
        (left, top, right, bottom), (height, width) = box_xyxy, plane.shape[:2]
        x, y = size_wh[0] / (right - left), size_wh[1] / (bottom - top)
        across, down = x * self._view_wh[0] / width, y * self._view_wh[1] / height
        matrix: Matrix = np.array((across, 0, -left * x, 0, down, -top * y, 0, 0, 1)).reshape(3, 3)
        if self._between_units is None:
            return matrix
        return matrix @ _between_pixels(self._between_units, (width, height))


@lru_cache(64)
def fit_within(size_wh: Size, side_px: int) -> Size:
    """The same shape with its longer side `side_px` long."""
    scale = side_px / max(size_wh)
    return max(round(size_wh[0] * scale), 1), max(round(size_wh[1] * scale), 1)


def thumbnail_cells(box_xyxy: Box, view_wh: Size) -> tuple[slice, slice]:
    """The rows and columns of the thumbnail that a box covers."""
    shrink = THUMBNAIL_PX / max(view_wh)
    left, top, right, bottom = [round(edge * shrink) if edge > 0 else 0 for edge in box_xyxy]
    return slice(top, bottom), slice(left, right)


def _between_pixels(between_units: Matrix, size_wh: Size) -> Matrix:
    width, height = size_wh
    return scaling(width, height) @ between_units @ scaling(1 / width, 1 / height)


def _to_grey(pixels: Pixels) -> Pixels:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels


def _to_rgb(luma: Pixels, chroma: list[Pixels]) -> Pixels:
    """Video of limited range is read as full range too: stretching its levels makes up for that."""
    return cv2.cvtColor(cv2.merge([luma, *chroma]), cv2.COLOR_YCrCb2RGB)
