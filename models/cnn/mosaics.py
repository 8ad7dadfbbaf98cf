"""Training inputs: tiles of several pictures side by side, as the live detector packs them."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from detectors.boxes import Floats, areas, heights, lengths, share_inside
from detectors.pixels import Pixels, levels_table, measure_levels, warp
from models.cnn import sensors
from models.datasets import Still, read_image

SIDE_PX = 160
# Sizes that the network learns, as a person's longer side. Other sizes are reached by scaling.
SMALLEST_PX, LARGEST_PX = 14, 170
# A person cut by the tile's edge is owed above the first share, and background below the second.
OWED_SHARE, IGNORED_SHARE = 0.6, 0.2
# Thermal sets are few and small, but they are the product's job.
THERMAL_SHARE = 0.5
EMPTY_SHARE = 0.2
LYING_SHARE = 0.05
# A colour frame darker than this hides its people, so it is never shown without its thermal.
DAYLIGHT_LEVEL = 45
# Background that the network took for a person is shown again, in this share of tiles. It waits
# some hundred steps first, and the showings are limited because a few people are unlabelled.
MISTAKE_SHARE = 0.2
MISTAKES_WAITING, MOST_SHOWINGS = 1000, 5
CACHED_PICTURES = 12_000  # about 4 GB


@dataclass(frozen=True)
class _Spot:
    """A place in a picture at one scale, and the draw that decides which sensors show it."""

    still: Still
    scale: float
    centre_xy: Floats
    draw: float
    showings: int = 0


@dataclass(frozen=True)
class Example:
    """Pixels (height, width, 4), the people in them, and the regions left out of the loss."""

    pixels: Pixels
    people_xyxy: Floats
    ignored_xyxy: Floats
    # Each tile's (left, top, width, height), what it shows, and the matrix that put it there.
    origins: list[tuple[tuple[int, int, int, int], _Spot, Floats]]


@dataclass(frozen=True)
class _Tile:
    rgb: Pixels | None
    thermal: Pixels | None
    people_xyxy: Floats
    ignored_xyxy: Floats
    daylight: bool
    spot: _Spot
    matrix: Floats


class _Mix(NamedTuple):
    rgb: Pixels | None
    thermal: Pixels | None
    obscured: float = 0.0
    invert_chance: float = 0.06


@lru_cache(CACHED_PICTURES)
def _load(path: Path, colour: bool) -> tuple[Pixels, float]:
    """A picture with its levels stretched, and its mean level before that."""
    picture = read_image(path, colour)
    sample = np.ascontiguousarray(picture[::4, ::4])
    return cv2.LUT(picture, levels_table(*measure_levels(sample))), float(sample.mean())


class Mosaics:
    """An endless, seeded supply of examples from several data sets."""

    def __init__(self, datasets: Sequence[Sequence[Still]], seed: int) -> None:
        self._random = Random(seed)
        thermal = [[still for still in stills if still.thermal] for stills in datasets]
        colour = [[still for still in stills if not still.thermal] for stills in datasets]
        self._sets: list[list[Still]] = []
        self._weights: list[float] = []
        for group, share in ((thermal, THERMAL_SHARE), (colour, 1 - THERMAL_SHARE)):
            sizes = [sum(bool(s.rgb) + bool(s.thermal) for s in stills) for stills in group]
            self._sets += group
            self._weights += [share * size / max(sum(sizes), 1) for size in sizes]
        everything = [still for stills in datasets for still in stills]
        self._empty_photographs = [
            s for s in everything if s.rgb and not len(s.people_xyxy) + len(s.ignored_xyxy)
        ]
        self._mistakes: deque[_Spot] = deque(maxlen=4 * MISTAKES_WAITING)
        self._thermal = [still for still in everything if still.thermal]

    def example(self) -> Example:
        pixels = np.zeros((SIDE_PX, SIDE_PX, 4), np.uint8)
        people, ignored, origins = [], [], []
        for left, top, width, height in self._layout():
            tile = self._next_tile(width, height)
            origins.append(((left, top, width, height), tile.spot, tile.matrix))
            rgb, thermal = self._mix_sensors(tile, width, height)
            target = pixels[top : top + height, left : left + width]
            if rgb is not None:
                target[..., :3] = rgb
            if thermal is not None:
                target[..., 3] = thermal
            corner = np.array((left, top, left, top))
            people.append(tile.people_xyxy + corner)
            ignored.append(tile.ignored_xyxy + corner)
        return Example(pixels, np.concatenate(people), np.concatenate(ignored), origins)

    def note_mistake(self, example: Example, x: float, y: float) -> None:
        """Show the background at this point of an example again later, differently cut."""
        for (left, top, width, height), spot, matrix in example.origins:
            inside = left <= x < left + width and top <= y < top + height
            if inside and spot.showings < MOST_SHOWINGS:
                centre = np.linalg.solve(matrix, (x - left, y - top, 1))[:2]
                self._mistakes.append(replace(spot, centre_xy=centre, showings=spot.showings + 1))

    def _next_tile(self, width: int, height: int) -> _Tile:
        random = self._random
        if len(self._mistakes) > MISTAKES_WAITING and random.random() < MISTAKE_SHARE:
            spot = self._mistakes.popleft()
            offset = np.array([random.uniform(-0.2, 0.2) * side for side in (width, height)])
            scale = spot.scale * 2 ** random.uniform(-0.25, 0.25)
            moved = replace(spot, scale=scale, centre_xy=spot.centre_xy + offset / scale)
            return self._cut(spot.still, width, height, moved)
        (stills,) = random.choices(self._sets, self._weights)
        return self._cut(random.choice(stills), width, height, EMPTY_SHARE)

    def _layout(self) -> list[tuple[int, int, int, int]]:
        """Tiles as (left, top, width, height): one, or two columns that may each be halved."""
        if self._random.random() < 0.25:
            return [(0, 0, SIDE_PX, SIDE_PX)]
        split = self._random.randrange(56, SIDE_PX - 55, 8)
        tiles = []
        for left, width in ((0, split), (split, SIDE_PX - split)):
            if self._random.random() < 0.45:
                middle = self._random.randrange(64, SIDE_PX - 63, 8)
                tiles += [(left, 0, width, middle), (left, middle, width, SIDE_PX - middle)]
            else:
                tiles.append((left, 0, width, SIDE_PX))
        return tiles

    def _mix_sensors(
        self, tile: _Tile, width: int, height: int
    ) -> tuple[Pixels | None, Pixels | None]:
        """Drop, blind, fake or mismatch a sensor, so that a person in either one counts."""
        random, draw = self._random, tile.spot.draw
        if tile.rgb is None:
            mix = self._mix_thermal(tile, draw, width, height)
        elif tile.thermal is None:
            mix = self._mix_photograph(tile.rgb, draw, width, height)
        else:
            mix = _mix_pair(tile, draw)
        rgb, thermal, obscured, invert_chance = mix
        if rgb is not None:
            rgb = sensors.vary_colour(rgb, random)
            rgb = sensors.obscure(rgb, random, obscured) if obscured else rgb
        if thermal is not None:
            thermal = sensors.vary_thermal(thermal, random, invert_chance)
        return rgb, thermal

    def _mix_thermal(self, tile: _Tile, draw: float, width: int, height: int) -> _Mix:
        if draw < 0.35 and self._empty_photographs:
            other = self._cut(self._random.choice(self._empty_photographs), width, height, 1.0)
            return _Mix(other.rgb, tile.thermal, self._random.choice((0.0, 1.0, 1.0)))
        return _Mix(None, tile.thermal)

    def _mix_photograph(self, rgb: Pixels, draw: float, width: int, height: int) -> _Mix:
        if draw < 0.35:
            fake = cv2.GaussianBlur(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (3, 3), 0.7)
            if draw < 0.23:
                return _Mix(None, fake, invert_chance=0.6)
            return _Mix(rgb, fake, self._random.random(), invert_chance=0.6)
        if draw < 0.43 and self._thermal:
            other = self._cut(self._random.choice(self._thermal), width, height, 1.0)
            is_empty = not len(other.people_xyxy) + len(other.ignored_xyxy)
            return _Mix(rgb, other.thermal if is_empty else None)
        return _Mix(rgb, None, 0.6 if draw < 0.58 else 0.0)

    def _cut(self, still: Still, width: int, height: int, where: _Spot | float) -> _Tile:
        """A tile at a given spot; or, given a chance, from anywhere, else around a person."""
        random = self._random
        rgb, brightness = _load(still.rgb, True) if still.rgb else (None, 0.0)
        thermal = _load(still.thermal, False)[0] if still.thermal else None
        reference = thermal if rgb is None else rgb
        assert reference is not None
        if rgb is not None and thermal is not None and thermal.shape != rgb.shape[:2]:
            thermal = cv2.resize(thermal, rgb.shape[1::-1])
        lying = random.random() < LYING_SHARE
        size = np.array((height, width) if lying else (width, height))
        extent = np.array(reference.shape[1::-1])
        people, ignored = _set_aside_close_ups(still, extent)
        if not isinstance(where, _Spot):
            where = _Spot(still, *self._choose_view(people, extent, size, where), random.random())
        scale, centre = where.scale, where.centre_xy

        stretch = 2 ** random.uniform(-0.15, 0.15)
        scales = np.array((scale * stretch, scale / stretch))
        window = size / scales
        slack = extent - window
        corner = np.clip(centre - window / 2, np.minimum(slack, 0), np.maximum(slack, 0))
        matrix = np.array([[scales[0], 0, 0], [0, scales[1], 0], [0, 0, 1]])
        matrix[:2, 2] = -corner * scales
        if random.random() < 0.5:
            matrix = np.array([[-1, 0, size[0]], [0, 1, 0], [0, 0, 1]]) @ matrix
        if lying:
            turns = ([[0, 1, 0], [1, 0, 0], [0, 0, 1]], [[0, -1, width], [1, 0, 0], [0, 0, 1]])
            matrix = np.array(random.choice(turns)) @ matrix

        # Real pairs are never quite in line.
        shift = np.zeros((3, 3))
        if rgb is not None and thermal is not None:
            shift[:2, 2] = random.gauss(0, 1.2), random.gauss(0, 1.2)
        bounds = np.array([[0.0, 0, width, height]])
        people, ignored = _move(people, matrix), _move(ignored, matrix)
        visible = share_inside(people, bounds)[:, 0]
        length = lengths(people)
        owed = (visible > OWED_SHARE) & (length >= SMALLEST_PX) & (length <= LARGEST_PX)
        ignored = np.concatenate([ignored, people[~owed & (visible > IGNORED_SHARE)]])
        people, ignored = (b.clip(0, bounds[:, [2, 3, 2, 3]]) for b in (people[owed], ignored))
        return _Tile(
            None if rgb is None else warp(rgb, matrix + shift, (width, height)),
            None if thermal is None else warp(thermal, matrix, (width, height)),
            people,
            ignored[areas(ignored) > 0],
            brightness > DAYLIGHT_LEVEL,
            where,
            matrix,
        )

    def _choose_view(
        self, people_xyxy: Floats, extent: Floats, size: Floats, empty_share: float
    ) -> tuple[float, Floats]:
        """The scale of a tile, and its centre in the picture."""
        random = self._random
        if not len(people_xyxy) or random.random() < empty_share:
            centre = extent * (random.random(), random.random())
            return max(2 ** random.uniform(-1.7, 1.1), 0.8 * min(size / extent)), centre
        # Whole, upright figures are what a fixed camera sees; photographs hold many that are not.
        slimness = heights(people_xyxy) ** 2 / (areas(people_xyxy) + 1e-9)
        weights = slimness.clip(0.5, 2.2) ** 2 * lengths(people_xyxy).clip(4, 32)
        (index,) = random.choices(range(len(people_xyxy)), weights.tolist())
        person, length = people_xyxy[index], max(lengths(people_xyxy)[index], 1)
        wanted_px = math.exp(random.uniform(math.log(22), math.log(min(size[1] * 0.95, 140))))
        scale = min(wanted_px / length, random.uniform(1.3, 2.6))
        room = np.maximum(size / scale - (person[2:] - person[:2]) * 0.8, 0)
        offset = room * (random.random() - 0.5, random.random() - 0.5)
        return scale, (person[:2] + person[2:]) / 2 + offset


def _mix_pair(tile: _Tile, draw: float) -> _Mix:
    if draw < 0.25:
        return _Mix(None, tile.thermal)
    if draw < 0.5 and tile.daylight:
        return _Mix(tile.rgb, None)
    return _Mix(tile.rgb, tile.thermal, 1.0 if draw > 0.75 else 0.0)


def _set_aside_close_ups(still: Still, extent: Floats) -> tuple[Floats, Floats]:
    """Split off squat boxes at the picture's edge: in photographs, a hand or a face."""
    boxes = still.people_xyxy
    at_edge = (boxes[:, :2] < 2).any(1) | (boxes[:, 2:] > extent - 2).any(1)
    partial = at_edge & (heights(boxes) < 1.05 * (boxes[:, 2] - boxes[:, 0]))
    return boxes[~partial], np.concatenate([still.ignored_xyxy, boxes[partial]])


def _move(boxes_xyxy: Floats, matrix: Floats) -> Floats:
    corners = boxes_xyxy.reshape(-1, 2, 2) @ matrix[:2, :2].T + matrix[:2, 2]
    return np.concatenate([corners.min(1), corners.max(1)], 1)
