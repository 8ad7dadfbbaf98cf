"""Cuts windows of people and of background from labelled pictures.

Both come through the detector's own pyramid, or a classifier would learn how each was resampled.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from detectors.acf.model import Classifier, Sensors, shifts_between
from detectors.acf.pyramid import (
    LEVEL_STEP,
    LEVELS_PER_COMPUTED,
    PERSON_COLUMNS,
    PERSON_ROWS,
    WINDOW_PERSON_PX,
    Features,
    Pyramid,
)
from detectors.boxes import Floats, heights, iou, share_inside
from detectors.pixels import Pixels
from detectors.regions import Region
from detectors.view import View
from models.acf.selection import is_learnable, read_view
from models.acf.variation import vary_pose, vary_tone
from models.datasets import Still

# A person's crop reaches this far from their centre, in heights: two cells beyond the window.
REACH_XY = (0.7, 0.9)
# This share of people are cut by the crop's left, top, right or bottom, as by a picture's edge.
CUT_CHANCE, CUT_SIDES = 0.15, (0.2, 0.2, 0.2, 0.4)
# A raised camera, or a winter coat, makes people wider than most training sets have them.
WIDENING = (0.9, 1.4)
# The regressor learns from windows that overlap their person at least this much.
NEAR_IOU = 0.42
# A window that overlaps every person less than this is background, limbs and groups included.
BACKGROUND_IOU = 0.4
# Background is mined in a crop of this size, for people from some height between these upwards.
MINING_WH, MINING_HEIGHTS_PX, MINING_LEVELS = (448, 336), (20, 110), 24
# Added to margins before the worst are taken, so that they are not all on one object.
MINING_NOISE = 0.7
MOST_SUSPECTS = 1000


@dataclass(frozen=True)
class Example:
    """The window that fits a person best, one near it, and the shifts (4,) from that to them."""

    best: Pixels
    near: Pixels
    shifts: Floats


def worth(still: Still, sensors: Sensors) -> Floats:
    """How much each of a still's people has to teach, from 0 to 1: the small have less detail."""
    detail = np.minimum(heights(still.people_xyxy) / WINDOW_PERSON_PX, 1)
    return np.where(is_learnable(still, sensors), detail**2, 0.0)


@dataclass(frozen=True)
class Cutter:
    sensors: Sensors
    features: Features

    def people(self, still: Still, copies: float, random: Generator) -> list[Example]:
        """About `copies` varied examples of each person, times their worth."""
        counts = copies * worth(still, self.sensors)
        boxes = still.people_xyxy.repeat((counts + random.random(len(counts))).astype(int), 0)
        if not len(boxes):
            return []
        view = read_view(still, self.sensors)
        return [example for box in boxes if (example := self._person(view, box, random))]

    def background(
        self, still: Still, classifier: Classifier | None, count: int, random: Generator
    ) -> Pixels:
        """Up to `count` windows with nobody in them: any, or those that fool the classifier."""
        view = read_view(still, self.sensors)
        scale = WINDOW_PERSON_PX / _log_uniform(MINING_HEIGHTS_PX, random)
        size = np.minimum(np.array(MINING_WH) / scale, view.size_wh)
        left, top = random.uniform(0, view.size_wh - size)
        region = Region((left, top, left + size[0], top + size[1]), scale)
        labels = [still.people_xyxy, still.ignored_xyxy]
        pyramid, (people, ignored) = self._look(view, region, labels, MINING_LEVELS, random)
        if classifier:
            starts, margins = classifier.scan(pyramid)
            starts = starts[np.argsort(random.normal(-margins, MINING_NOISE))[:MOST_SUSPECTS]]
        else:
            starts = random.choice(pyramid.starts, MOST_SUSPECTS)
        boxes = pyramid.boxes_xyxy(starts).clip(0, pyramid.size_wh * 2)
        people = np.vstack([people, _window_shaped(people)]).clip(0, pyramid.size_wh * 2)
        overlaps = np.hstack([iou(boxes, people), share_inside(boxes, ignored)])
        return pyramid.windows(starts[(overlaps < BACKGROUND_IOU).all(1)][:count])

    def _person(self, view: View, box: Floats, random: Generator) -> Example | None:
        """None if too little of them is in the picture."""
        height = box[3] - box[1]
        centre = (box[:2] + box[2:]) / 2 + random.uniform(-0.5, 0.5, 2) * height / PERSON_ROWS
        area = np.tile(centre, 2) + height * np.outer((-1, 1), REACH_XY).ravel()
        if random.random() < CUT_CHANCE:
            side = random.choice(4, p=CUT_SIDES)
            area[side] = box[side] + (box[side - 2] - box[side]) * random.uniform(0, 0.5)
        area = area.clip(0, view.size_wh * 2)
        if (area[2:] - area[:2]).min() < height / 4:
            return None
        level = random.uniform(0, LEVELS_PER_COMPUTED) - 0.5
        region = Region(tuple(area.tolist()), WINDOW_PERSON_PX * LEVEL_STEP**level / height)
        pyramid, (person,) = self._look(view, region, [box[None]], LEVELS_PER_COMPUTED + 1, random)
        boxes = pyramid.boxes_xyxy(pyramid.starts)
        overlaps = iou(boxes, _window_shaped(person))[:, 0]
        if overlaps.max() < NEAR_IOU:
            return None
        near = random.choice(np.flatnonzero(overlaps >= NEAR_IOU))
        windows = pyramid.windows(pyramid.starts[[overlaps.argmax(), near]])
        return Example(windows[0], windows[1], shifts_between(boxes[near, None], person)[0])

    def _look(
        self, view: View, region: Region, labels: list[Floats], levels: int, random: Generator
    ) -> tuple[Pyramid, list[Floats]]:
        """The pyramid of a region, varied at random, and the labels in its pixels."""
        (width, height), (left, top, right, bottom) = region.size_wh, region.box_xyxy
        width = round(width * _log_uniform(WIDENING, random))
        layers = [layer for layer in (view.rgb, view.thermal) if layer]
        pictures = [layer.crop(region.box_xyxy, (width, height)) for layer in layers]
        if self.sensors == "thermal" and not view.thermal:
            grey = cv2.cvtColor(pictures[0], cv2.COLOR_RGB2GRAY)
            pictures = [cv2.bitwise_not(grey) if random.random() < 0.5 else grey]
        zoom = (width / (right - left), height / (bottom - top)) * 2
        pictures, labels = vary_pose(
            [vary_tone(picture, random) for picture in pictures],
            [(boxes - (left, top, left, top)) * zoom for boxes in labels],
            random,
        )
        return Pyramid(pictures, self.features, levels), labels


def _log_uniform(limits: tuple[float, float], random: Generator) -> float:
    return math.exp(random.uniform(math.log(limits[0]), math.log(limits[1])))


def _window_shaped(boxes_xyxy: Floats) -> Floats:
    """Boxes of the same centres and heights, as wide as the window's person."""
    centres = (boxes_xyxy[:, 0] + boxes_xyxy[:, 2]) / 2
    reach = heights(boxes_xyxy) * PERSON_COLUMNS / PERSON_ROWS / 2
    return np.stack([centres - reach, boxes_xyxy[:, 1], centres + reach, boxes_xyxy[:, 3]], 1)
