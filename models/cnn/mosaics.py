"""Training inputs: tiles of several pictures side by side, as the live detector packs them."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from calibration.homography import Size
from detectors.boxes import Floats
from detectors.pixels import Pixels
from models.cnn import tiles
from models.cnn.mixing import SensorMixer
from models.cnn.tiles import Labels, Spot
from models.datasets import Still

SIDE_PX = 160
# Thermal sets are few and small, but they are the product's job.
THERMAL_SHARE = 0.52
EMPTY_SHARE = 0.2
# Background that the network took for a person is shown again, in this share of tiles. It waits
# some hundred steps first, and the showings are limited because a few people are unlabelled.
MISTAKE_SHARE = 0.2
MISTAKES_WAITING, MOST_SHOWINGS = 1000, 4


@dataclass(frozen=True)
class Example:
    """Pixels (height, width, 4), and the people in them."""

    pixels: Pixels
    labels: Labels
    # Each tile's (left, top, width, height), what it shows, and the matrix that put it there.
    origins: list[tuple[tuple[int, int, int, int], Spot, Floats]]


class Mosaics:
    """An endless, seeded supply of examples from several data sets."""

    def __init__(self, datasets: Sequence[Sequence[Still]], seed: int) -> None:
        self._random = Random(seed)
        thermal = [[still for still in stills if still.thermal] for stills in datasets]
        colour = [[still for still in stills if not still.thermal] for stills in datasets]
        self._sets: list[list[Still]] = []
        self._weights: list[float] = []
        for group, share in ((thermal, THERMAL_SHARE), (colour, 1 - THERMAL_SHARE)):
            sizes = [math.sqrt(sum(bool(s.rgb) + bool(s.thermal) for s in each)) for each in group]
            self._sets += group
            self._weights += [share * size / max(sum(sizes), 1) for size in sizes]
        self._mistakes: deque[Spot] = deque(maxlen=4 * MISTAKES_WAITING)
        self._mixer = SensorMixer([still for stills in datasets for still in stills], self._random)

    def example(self) -> Example:
        pixels = np.zeros((SIDE_PX, SIDE_PX, 4), np.uint8)
        people, optional, ignored, origins = [], [], [], []
        for left, top, width, height in self._layout():
            spot = self._next_spot((width, height))
            tile = self._mixer.show(spot, (width, height))
            origins.append(((left, top, width, height), spot, tile.from_picture))
            target = pixels[top : top + height, left : left + width]
            if tile.rgb is not None:
                target[..., :3] = tile.rgb
            if tile.thermal is not None:
                target[..., 3] = tile.thermal
            corner = np.array((left, top, left, top))
            people.append(tile.labels.people_xyxy + corner)
            optional.append(tile.labels.optional_xyxy + corner)
            ignored.append(tile.labels.ignored_xyxy + corner)
        return Example(pixels, Labels(*map(np.vstack, (people, optional, ignored))), origins)

    def note_mistake(self, example: Example, x: float, y: float) -> None:
        """Show the background at this point of an example again later, differently cut."""
        for (left, top, width, height), spot, matrix in example.origins:
            inside = left <= x < left + width and top <= y < top + height
            if inside and spot.showings < MOST_SHOWINGS:
                centre = np.linalg.solve(matrix, (x - left, y - top, 1))[:2]
                self._mistakes.append(replace(spot, centre_xy=centre, showings=spot.showings + 1))

    def _next_spot(self, size_wh: Size) -> Spot:
        random = self._random
        if len(self._mistakes) > MISTAKES_WAITING and random.random() < MISTAKE_SHARE:
            spot = self._mistakes.popleft()
            offset = np.array([random.uniform(-0.2, 0.2) * side for side in size_wh])
            scale = spot.scale * 2 ** random.uniform(-0.25, 0.25)
            return replace(spot, scale=scale, centre_xy=spot.centre_xy + offset / scale)
        (stills,) = random.choices(self._sets, self._weights)
        choose = tiles.anywhere if random.random() < EMPTY_SHARE else tiles.around_someone
        return choose(random.choice(stills), size_wh, random)

    def _layout(self) -> list[tuple[int, int, int, int]]:
        """Tiles as (left, top, width, height): one, or two columns that may each be halved."""
        if self._random.random() < 0.25:
            return [(0, 0, SIDE_PX, SIDE_PX)]
        split = self._random.randrange(56, SIDE_PX - 55, 8)
        places = []
        for left, width in ((0, split), (split, SIDE_PX - split)):
            if self._random.random() < 0.4:
                middle = self._random.randrange(64, SIDE_PX - 63, 8)
                places += [(left, 0, width, middle), (left, middle, width, SIDE_PX - middle)]
            else:
                places.append((left, 0, width, SIDE_PX))
        return places
