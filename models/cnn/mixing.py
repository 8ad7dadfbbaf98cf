"""Drops, spoils, fakes or mismatches a sensor, so that a person in either one counts."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import cv2

from calibration.homography import Size
from detectors.pixels import Pixels
from models.cnn import sensors, tiles
from models.cnn.pasting import Paster
from models.cnn.tiles import Spot, Tile
from models.datasets import Still

BLACK_HOT_SHARE = 0.08


class _Mix(NamedTuple):
    """What each sensor shows, and how badly it is spoiled, from 0 to 1."""

    rgb: Pixels | None
    thermal: Pixels | None
    rgb_harm: float = 0.0
    thermal_harm: float = 0.0


class SensorMixer:
    def __init__(self, stills: Sequence[Still], random: Random) -> None:
        self._random = random
        self._empty_photographs = [
            s for s in stills if s.rgb and not len(s.people_xyxy) + len(s.ignored_xyxy)
        ]
        self._thermal = [still for still in stills if still.thermal]
        self._paster = Paster(self._thermal, self._empty_photographs, random)

    def show(self, spot: Spot, size_wh: Size) -> Tile:
        random = self._random
        tile = tiles.cut(spot, size_wh, random)
        if tile.rgb is None:
            mix = self._mix_thermal(tile, spot.draw, size_wh)
        elif tile.thermal is None:
            mix = self._mix_photograph(tile.rgb, spot.draw, size_wh)
        else:
            mix = _mix_pair(tile, spot.draw)
        tile = self._paster.populate(replace(tile, rgb=mix.rgb, thermal=mix.thermal), size_wh)
        rgb, thermal = tile.rgb, tile.thermal
        if rgb is not None:
            rgb = sensors.spoil(sensors.vary_colour(rgb, random), random, mix.rgb_harm)
        if thermal is not None:
            thermal = 255 - thermal if random.random() < BLACK_HOT_SHARE else thermal
            thermal = sensors.spoil(sensors.vary_thermal(thermal, random), random, mix.thermal_harm)
        return replace(tile, rgb=rgb, thermal=thermal)

    def _mix_thermal(self, tile: Tile, draw: float, size_wh: Size) -> _Mix:
        if draw < 0.35 and self._empty_photographs:
            other = self._elsewhere(self._empty_photographs, size_wh)
            return _Mix(other.rgb, tile.thermal, self._random.choice((0.0, 1.0, 1.0)))
        return _Mix(None, tile.thermal)

    def _mix_photograph(self, rgb: Pixels, draw: float, size_wh: Size) -> _Mix:
        random = self._random
        if draw < 0.38:
            fake = cv2.GaussianBlur(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (3, 3), 0.7)
            fake = 255 - fake if random.random() < 0.6 else fake
            if draw < 0.2:
                return _Mix(None, fake)
            return _Mix(rgb, fake, random.random()) if draw < 0.3 else _Mix(rgb, fake, 0, 1)
        if draw < 0.46 and self._thermal:
            other = self._elsewhere(self._thermal, size_wh)
            return _Mix(rgb, None if len(other.labels) else other.thermal, 0, random.randint(0, 1))
        return _Mix(rgb, None, 0.55 if draw < 0.64 else 0.0)

    def _elsewhere(self, stills: Sequence[Still], size_wh: Size) -> Tile:
        random = self._random
        return tiles.cut(tiles.anywhere(random.choice(stills), size_wh, random), size_wh, random)


def _mix_pair(tile: Tile, draw: float) -> _Mix:
    if draw < 0.2:
        return _Mix(None, tile.thermal)
    if draw < 0.45 and tile.daylight:
        return _Mix(tile.rgb, None if draw < 0.33 else tile.thermal, 0, 1)
    if draw > 0.92:
        return _Mix(tile.rgb, tile.thermal, 0, 0.5)
    return _Mix(tile.rgb, tile.thermal, 1.0 if draw > 0.7 else 0.0)
