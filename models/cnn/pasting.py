"""Pastes cut-out people into tiles: in close groups, lying down, and colder than the ground.

The thermal sets have few of these. Decoys are pasted in the same way, so that a pasted edge is no
sign of a person.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import cv2
import numpy as np

from calibration.homography import Size
from detectors.boxes import Floats, heights
from detectors.pixels import Pixels, warp
from models.cnn import cutouts
from models.cnn.cutouts import Cutout
from models.cnn.tiles import Labels, Tile, label
from models.datasets import Still

# Shares of the tiles that have a thermal plane, and of those that have only colour.
THERMAL_SHARE, COLOUR_SHARE = 0.28, 0.14
DECOY_SHARE, LYING_SHARE, COLD_SHARE = 0.5, 0.35, 0.18
# Someone whose box is covered further than this by a later figure is no longer owed.
HIDDEN_SHARE = 0.55
# With fewer figures than this, the network would learn them by heart.
LEAST_FIGURES = 50
MOST_PICTURES = 3000


class Paster:
    def __init__(
        self, thermal: Sequence[Still], empty_photographs: Sequence[Still], random: Random
    ) -> None:
        self._random = random
        thermal, empty_photographs = (
            random.sample(stills, min(len(stills), MOST_PICTURES))
            for stills in (thermal, empty_photographs)
        )
        self._people = [figure for still in thermal for figure in cutouts.warm_people(still)]
        self._decoys = [shape for still in empty_photographs for shape in cutouts.decoys(still)]

    def populate(self, tile: Tile, size_wh: Size) -> Tile:
        """Perhaps add a group of people to a tile, drawing on its pixels."""
        random, figures = self._random, self._people
        share = COLOUR_SHARE if tile.thermal is None else THERMAL_SHARE
        if len(figures) < LEAST_FIGURES or random.random() > share:
            return tile
        labels, shade = tile.labels, (random.random(), random.random(), random.random())
        if self._decoys and not len(labels) and random.random() < DECOY_SHARE:
            for _ in range(random.randint(1, 3)):
                self._draw(tile, random.choice(self._decoys), *self._anywhere(size_wh), 0, shade)
            return tile
        beside = labels.people_xyxy[heights(labels.people_xyxy) > 30]
        for _ in range(random.choice((1, 2, 2, 3, 4))):
            angle = random.gauss(0, 4)
            if len(beside) and random.random() < 0.75:
                centre, height_px = self._next_to(beside[random.randrange(len(beside))])
            else:
                centre, height_px = self._anywhere(size_wh)
                if random.random() < LYING_SHARE:
                    angle = random.choice((90, 270)) + random.gauss(0, 25)
            box, cover = self._draw(tile, random.choice(figures), centre, height_px, angle, shade)
            labels, beside = _add(labels, box, cover, size_wh), np.vstack([beside, box])
        return replace(tile, labels=labels)

    def _anywhere(self, size_wh: Size) -> tuple[Floats, float]:
        random = self._random
        centre = np.array([random.uniform(0.1, 0.9) * side for side in size_wh])
        return centre, math.exp(random.uniform(math.log(26), math.log(min(size_wh[1], 130))))

    def _next_to(self, box_xyxy: Floats) -> tuple[Floats, float]:
        """Shoulder to shoulder, or one behind the other as a mast sees them."""
        random, height_px = self._random, box_xyxy[3] - box_xyxy[1]
        offset = random.choice((-1, 1)) * random.uniform(0.1, 0.42), random.gauss(0, 0.07)
        if random.random() < 0.35:
            offset = random.gauss(0, 0.15), random.choice((-1, 1)) * random.uniform(0.25, 0.95)
        centre = (box_xyxy[:2] + box_xyxy[2:]) / 2 + np.array(offset) * height_px
        return centre, max(height_px * random.uniform(0.85, 1.12), 24)

    def _draw(
        self,
        tile: Tile,
        figure: Cutout,
        centre_xy: Floats,
        height_px: float,
        angle: float,
        shade: tuple[float, float, float],
    ) -> tuple[Floats, Pixels]:
        """Draw a figure. Returns its box, and how far it covers each pixel of the tile."""
        random, (height, width) = self._random, figure.mask.shape
        scale = min(height_px / height, 2.5)
        across = scale * random.choice((-1, 1)) * random.uniform(0.85, 1.25)
        matrix = np.vstack([cv2.getRotationMatrix2D((0, 0), angle, 1), (0, 0, 1)])
        matrix = matrix @ np.diag((across, scale, 1))
        matrix[:2, 2] = centre_xy - matrix[:2, :2] @ (width / 2, height / 2)
        points = cv2.findNonZero(figure.mask[::2, ::2]).reshape(-1, 2) * 2 + 0.5
        points = points @ matrix[:2, :2].T + matrix[:2, 2]
        box = np.concatenate([points.min(0) - scale, points.max(0) + scale])

        plane = tile.rgb if tile.thermal is None else tile.thermal
        assert plane is not None
        size_wh = plane.shape[1], plane.shape[0]
        mask = warp(figure.mask, matrix, size_wh).astype(np.float32)
        cover = cv2.GaussianBlur(mask / 255, (3, 3), 0.6)
        warmth = warp(figure.warmth, matrix, size_wh)
        if tile.thermal is not None:
            ground = float((tile.thermal * cover).sum() / (cover.sum() + 1e-6))
            low, high = np.array(_levels(ground, *shade)) + random.gauss(0, 6)
            body = cv2.addWeighted(warmth, (high - low) / 255, warmth, 0, low)
            cv2.blendLinear(body, tile.thermal, cover, 1 - cover, tile.thermal)
        if tile.rgb is not None:
            if figure.rgb is None or random.random() < 0.25:  # as by night: a dark shape
                body = cv2.cvtColor(warmth // random.randint(3, 12), cv2.COLOR_GRAY2RGB)
            else:
                body = warp(figure.rgb, matrix, size_wh)
            cv2.blendLinear(body, tile.rgb, cover, 1 - cover, tile.rgb)
        return box, cover


def _levels(ground: float, coldness: float, contrast: float, detail: float) -> tuple[float, float]:
    """The grey levels of a figure's coolest and warmest parts, on ground of a given level."""
    if coldness < COLD_SHARE * ground / 85 or ground > 215:
        low = max(ground - 25 - 90 * contrast**2, 0)
        return low, low + (ground - low) * 0.8 * detail
    low = ground + 8 + (225 - ground) * contrast * 0.8
    return low, low + 20 + (250 - low) * detail


def _add(labels: Labels, box_xyxy: Floats, cover: Pixels, size_wh: Size) -> Labels:
    """The labels once a figure stands in front of everyone else."""
    windows = [cover[t:b, x:r] for x, t, r, b in labels.people_xyxy.astype(int)]
    hidden = np.array([window.sum() > HIDDEN_SHARE * window.size for window in windows], bool)
    new = label(box_xyxy[None], labels.ignored_xyxy, size_wh)
    return Labels(
        np.vstack([labels.people_xyxy[~hidden], new.people_xyxy]),
        np.vstack([labels.optional_xyxy, labels.people_xyxy[hidden], new.optional_xyxy]),
        labels.ignored_xyxy,
    )
