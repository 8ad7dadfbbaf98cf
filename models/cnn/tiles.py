"""Cuts training tiles out of labelled pictures."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from random import Random

import cv2
import numpy as np

from calibration.homography import Matrix, Size
from detectors.boxes import Floats, areas, heights, lengths, share_inside
from detectors.pixels import Levels, Pixels, warp
from models.datasets import Still, read_image

# Sizes that the network learns, as a person's longer side. Other sizes are reached by scaling.
SMALLEST_PX, LARGEST_PX = 14, 170
# A person cut by the tile's edge is owed above the first share, and background below the second.
OWED_SHARE, OPTIONAL_SHARE = 0.6, 0.1
LYING_SHARE = 0.08
# People far too large are shown too, or else a face or a hand is taken for a small person.
CLOSE_UP_SHARE = 0.07
# A colour frame darker than this hides its people, so it is never shown without its thermal.
DAYLIGHT_LEVEL = 45
CACHED_PICTURES = 12_000  # about 4 GB


@dataclass(frozen=True)
class Spot:
    """A place in a picture at one scale, and the draw that decides which sensors show it."""

    still: Still
    scale: float
    centre_xy: Floats
    draw: float
    showings: int = 0


@dataclass(frozen=True)
class Labels:
    """The people who are owed, those who may be found or not, and regions that are not judged."""

    people_xyxy: Floats
    optional_xyxy: Floats
    ignored_xyxy: Floats

    def __len__(self) -> int:
        return len(self.people_xyxy) + len(self.optional_xyxy) + len(self.ignored_xyxy)


@dataclass(frozen=True)
class Tile:
    rgb: Pixels | None
    thermal: Pixels | None
    labels: Labels
    daylight: bool
    from_picture: Floats


@lru_cache(CACHED_PICTURES)
def _load(path: Path, colour: bool) -> tuple[Pixels, float]:
    picture = read_image(path, colour)
    sample = np.ascontiguousarray(picture[::4, ::4])
    return cv2.LUT(picture, Levels(sample).table), float(sample.mean())


def pictures(still: Still) -> tuple[Pixels | None, Pixels | None, bool]:
    """Colour and thermal at one size with their levels stretched, and whether it is daylight."""
    rgb, brightness = _load(still.rgb, True) if still.rgb else (None, 0.0)
    thermal = _load(still.thermal, False)[0] if still.thermal else None
    if rgb is not None and thermal is not None and thermal.shape != rgb.shape[:2]:
        thermal = cv2.resize(thermal, rgb.shape[1::-1])
    return rgb, thermal, brightness > DAYLIGHT_LEVEL


def _extent(still: Still) -> Floats:
    path = still.rgb or still.thermal
    assert path
    return np.array(_load(path, path is still.rgb)[0].shape[1::-1])


def anywhere(still: Still, size_wh: Size, random: Random) -> Spot:
    extent = _extent(still)
    scale = max(2 ** random.uniform(-1.7, 1.1), 0.8 * min(size_wh / extent))
    return Spot(still, scale, extent * (random.random(), random.random()), random.random())


def around_someone(still: Still, size_wh: Size, random: Random) -> Spot:
    people = _set_aside_limbs(still)[0]
    if not len(people):
        return anywhere(still, size_wh, random)
    # Whole, upright figures are what a fixed camera sees; photographs hold many that are not.
    slimness = heights(people) ** 2 / (areas(people) + 1e-9)
    weights = slimness.clip(0.5, 2.2) ** 2 * lengths(people).clip(4, 32)
    (index,) = random.choices(range(len(people)), weights.tolist())
    person, length = people[index], max(lengths(people)[index], 1)
    wanted_px = math.exp(random.uniform(math.log(22), math.log(min(size_wh[1] * 0.95, 140))))
    if random.random() < CLOSE_UP_SHARE:
        wanted_px = random.uniform(200, 400)
    scale = min(wanted_px / length, random.uniform(1.5, 2.6))
    scale = max(scale, 0.8 * min(size_wh / _extent(still)))
    room = np.abs(np.array(size_wh) / scale - (person[2:] - person[:2]) * 0.8)
    offset = room * (random.random() - 0.5, random.random() - 0.5)
    return Spot(still, scale, (person[:2] + person[2:]) / 2 + offset, random.random())


def cut(spot: Spot, size_wh: Size, random: Random) -> Tile:
    """The tile at a spot: stretched a little, perhaps mirrored, and now and then on its side."""
    rgb, thermal, daylight = pictures(spot.still)
    matrix = _placement(spot, size_wh, random)
    shift = np.zeros((3, 3))
    if thermal is not None:  # real pairs are never quite in line
        spread = random.choice((1.0, 1.0, 3.5))
        shift[:2, 2] = random.gauss(0, spread), random.gauss(0, spread)
    people, ignored = (_move(boxes, matrix) for boxes in _set_aside_limbs(spot.still))
    return Tile(
        None if rgb is None else warp(rgb, matrix + shift, size_wh),
        None if thermal is None else warp(thermal, matrix, size_wh),
        label(people, ignored, size_wh),
        daylight,
        matrix,
    )


def label(people_xyxy: Floats, ignored_xyxy: Floats, size_wh: Size) -> Labels:
    """Sort the people in and around a tile by how much of them it shows, and at what size."""
    visible = share_inside(people_xyxy, np.array([[0.0, 0, *size_wh]]))[:, 0]
    length = lengths(people_xyxy)
    owed = (visible > OWED_SHARE) & (length >= SMALLEST_PX) & (length <= LARGEST_PX)
    people, ignored = (boxes.clip(0, size_wh * 2) for boxes in (people_xyxy, ignored_xyxy))
    optional = ~owed & (visible > OPTIONAL_SHARE)
    return Labels(people[owed], people[optional], ignored[areas(ignored) > 0])


def _placement(spot: Spot, size_wh: Size, random: Random) -> Matrix:
    lying = random.random() < LYING_SHARE
    size = np.array(size_wh[::-1] if lying else size_wh)
    stretch = 2 ** random.uniform(-0.15, 0.15)
    scales = np.array((spot.scale * stretch, spot.scale / stretch))
    window = size / scales
    slack = _extent(spot.still) - window
    corner = np.clip(spot.centre_xy - window / 2, np.minimum(slack, 0), np.maximum(slack, 0))
    matrix = np.array([[scales[0], 0, 0], [0, scales[1], 0], [0, 0, 1]])
    matrix[:2, 2] = -corner * scales
    if random.random() < 0.5:
        matrix = np.array([[-1, 0, size[0]], [0, 1, 0], [0, 0, 1]]) @ matrix
    if lying:
        turns = ([[0, 1, 0], [1, 0, 0], [0, 0, 1]], [[0, -1, size_wh[0]], [1, 0, 0], [0, 0, 1]])
        matrix = np.array(random.choice(turns)) @ matrix
    return matrix


def _set_aside_limbs(still: Still) -> tuple[Floats, Floats]:
    """People, and regions to ignore. A squat box at a picture's edge is a hand or a face."""
    boxes = still.people_xyxy
    at_edge = (boxes[:, :2] < 2).any(1) | (boxes[:, 2:] > _extent(still) - 2).any(1)
    partial = at_edge & (heights(boxes) < 1.05 * (boxes[:, 2] - boxes[:, 0]))
    return boxes[~partial], np.concatenate([still.ignored_xyxy, boxes[partial]])


def _move(boxes_xyxy: Floats, matrix: Floats) -> Floats:
    corners = boxes_xyxy.reshape(-1, 2, 2) @ matrix[:2, :2].T + matrix[:2, 2]
    return np.concatenate([corners.min(1), corners.max(1)], 1)
