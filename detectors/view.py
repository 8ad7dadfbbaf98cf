"""The one reference view through which the detectors see a frame pair."""

from dataclasses import dataclass
from enum import StrEnum

from calibration.homography import Calibration, Size, same_shape
from detectors.layer import KeptLevels, Layer, fit_within
from detectors.picture import FramePair


class Alignment(StrEnum):
    """How the thermal picture is known to lie on the colour one."""

    SINGLE = "single"
    CALIBRATED = "calibrated"
    ASSUMED = "assumed"
    UNALIGNED = "unaligned"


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
    def layers(self) -> dict[str, Layer]:
        """The sensors that are there, by name."""
        both = ("rgb", self.rgb), ("thermal", self.thermal)
        return {sensor: layer for sensor, layer in both if layer}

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
        self._rgb_levels: KeptLevels | None = None
        self._thermal_levels: KeptLevels | None = None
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
            Layer(rgb, size_wh, None, pair.time_s, self._rgb_levels) if rgb else None,
            Layer(thermal, size_wh, between_units, pair.time_s, self._thermal_levels)
            if thermal
            else None,
            alignment,
        )

    def keep_levels(self, view: View) -> None:
        """Let the next views reuse this one's levels, for as long as they fit."""
        self._rgb_levels = view.rgb.kept_levels if view.rgb else None
        self._thermal_levels = view.thermal.kept_levels if view.thermal else None
