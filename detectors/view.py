"""A frame pair, and the one reference view through which the detectors see it."""

from dataclasses import dataclass
from enum import StrEnum

import cv2
import numpy as np

from calibration.homography import Calibration, Matrix, Size, same_shape, scaling
from detectors.boxes import Box
from detectors.pixels import Levels, Pixels, warp

# Motion and levels are measured on a copy this wide, where a 16 px person is still 4 px tall.
THUMBNAIL_PX = 160
# Smoothed, a sensor's noise spans fewer levels than this, and the faintest small person more.
BLANK_SPAN = 5


@dataclass(frozen=True)
class Picture:
    """8-bit RGB or grey pixels, which may have been shrunk from the size that the source sent."""

    pixels: Pixels
    source_size_wh: Size

    @property
    def size_wh(self) -> Size:
        return self.pixels.shape[1], self.pixels.shape[0]


@dataclass(frozen=True)
class FramePair:
    """What the sensors saw at one capture time. Either picture may be missing, but not both."""

    time_s: float
    rgb: Picture | None
    thermal: Picture | None


class Alignment(StrEnum):
    """How the thermal picture is known to lie on the colour one."""

    SINGLE = "single"
    CALIBRATED = "calibrated"
    ASSUMED = "assumed"
    UNALIGNED = "unaligned"


class Layer:
    """One sensor's picture, read in view coordinates. Only what is asked for is mapped."""

    def __init__(self, picture: Picture, view_wh: Size, between_units: Matrix | None) -> None:
        self._pixels, self._between_units = picture.pixels, between_units
        self._thumbnail_wh = fit_within(view_wh, THUMBNAIL_PX)
        width, height = picture.size_wh
        self._to_view = scaling(view_wh[0] / width, view_wh[1] / height)
        if between_units is not None:
            self._to_view = scaling(*view_wh) @ between_units @ scaling(1 / width, 1 / height)
        self._small = cv2.resize(picture.pixels, self._thumbnail_wh)
        self.levels = Levels(self._small)

    @property
    def is_blank(self) -> bool:
        """Whether the picture holds nothing but noise, as behind a cap or a shutter."""
        if self.levels.span > 4 * BLANK_SPAN:
            return False
        smooth = cv2.blur(self._small, (3, 3))
        return int(smooth.max()) - int(smooth.min()) <= BLANK_SPAN

    def crop(self, box_xyxy: Box, size_wh: Size) -> Pixels:
        """A part of the view at the given size, with its levels stretched."""
        left, top, right, bottom = box_xyxy
        x, y = size_wh[0] / (right - left), size_wh[1] / (bottom - top)
        to_crop = np.array([[x, 0, -left * x], [0, y, -top * y], [0, 0, 1]])
        return cv2.LUT(warp(self._pixels, to_crop @ self._to_view, size_wh), self.levels.table)

    def thumbnail(self) -> Pixels:
        """The whole view, small and grey, at the sensor's own levels."""
        small = self._small
        grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY) if small.ndim == 3 else small
        if self._between_units is None:
            return grey
        width, height = self._thumbnail_wh
        matrix = scaling(width, height) @ self._between_units @ scaling(1 / width, 1 / height)
        return warp(grey, matrix, self._thumbnail_wh)


@dataclass(frozen=True)
class View:
    """Both sensors in one set of coordinates, `size_wh` pixels across."""

    time_s: float
    size_wh: Size
    source_size_wh: Size
    rgb: Layer | None
    thermal: Layer | None
    alignment: Alignment

    @property
    def passes(self) -> list[tuple[Layer | None, Layer | None]]:
        """The colour and thermal layers to show a detector: apart, if they are out of line.

        A blank one is left out, since it would pass for evidence that nobody is there.
        """
        if self.rgb and self.thermal:
            if self.rgb.is_blank:
                return [(None, self.thermal)]
            if self.thermal.is_blank:
                return [(self.rgb, None)]
            if self.alignment is Alignment.UNALIGNED:
                return [(self.rgb, None), (None, self.thermal)]
        return [(self.rgb, self.thermal)]


class ViewMapper:
    """Keeps a camera's reference view: the colour one, which outlasts the loss of that sensor."""

    def __init__(self, calibration: Calibration | None = None) -> None:
        self._calibration = calibration
        self._sizes: tuple[Size, Size] | None = None
        self._thermal_size_wh: Size | None = None
        if calibration and calibration.rgb_size:
            self._sizes = fit_within(calibration.rgb_size, 640), calibration.rgb_size

    def map(self, pair: FramePair) -> View:
        rgb, thermal = pair.rgb, pair.thermal
        if rgb:
            self._sizes = rgb.size_wh, rgb.source_size_wh
        if thermal:
            self._thermal_size_wh = thermal.source_size_wh
        if self._sizes:
            size_wh, source_size_wh = self._sizes
        else:
            assert thermal
            size_wh, source_size_wh = thermal.size_wh, thermal.source_size_wh

        between_units = None
        if not self._sizes or not self._thermal_size_wh:
            alignment = Alignment.SINGLE
        elif self._calibration:
            alignment = Alignment.CALIBRATED
            between_units = self._calibration.between_unit_squares(
                self._thermal_size_wh, source_size_wh
            )
        elif same_shape(source_size_wh, self._thermal_size_wh):
            alignment = Alignment.ASSUMED
        else:
            alignment = Alignment.UNALIGNED
        return View(
            pair.time_s,
            size_wh,
            source_size_wh,
            Layer(rgb, size_wh, None) if rgb else None,
            Layer(thermal, size_wh, between_units) if thermal else None,
            alignment,
        )


def fit_within(size_wh: Size, side_px: int) -> Size:
    """The same shape with its longer side `side_px` long."""
    scale = side_px / max(size_wh)
    return max(round(size_wh[0] * scale), 1), max(round(size_wh[1] * scale), 1)
