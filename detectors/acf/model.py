"""A window model: a classifier, a regressor that fits its boxes, and its scores' calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Protocol

import cv2
import numpy as np

from detectors.acf.pyramid import Features, Indices, Pyramid
from detectors.boxes import Detections, Floats, areas, heights, iou
from detectors.pixels import Pixels
from detectors.suppression import best_apart

Sensors = Literal["rgb", "thermal", "both"]

# These bound the work on a picture that excites the classifier everywhere.
MOST_WINDOWS, MOST_GROUPS = 1500, 150
# The regressor seldom saw a window further than this from its person, in shares of its size.
LARGEST_SHIFT = 0.6

# The rest were chosen by AP50 on LLVIP and CAMEL.
# A box that overlaps no better one by more than the first leads a group of those within the second.
LEADER_IOU, GROUP_IOU = 0.55, 0.64
# A group's evidence is a soft maximum of its margins, so that many fair windows outweigh one.
SOFTNESS = 2.0
# Small windows are many and blurred, and huge ones seldom hold anyone, so a margin loses this
# much, by the window's height in view pixels.
DOUBT_BY_HEIGHT_PX = ((20, 40, 80, 160, 320), (2.4, 2.0, 0.0, 0.0, 4.0))
_DOUBT_BY_OCTAVE = np.log2(DOUBT_BY_HEIGHT_PX[0]), DOUBT_BY_HEIGHT_PX[1]


class Classifier(Protocol):
    """A dataclass of arrays that tells people's windows from the rest."""

    features: ClassVar[Features]

    def scan(self, pyramid: Pyramid) -> tuple[Indices, Floats]:
        """The starts of the windows that may hold a person, and their margins."""

    def fits(self, length: int) -> bool:
        """Whether its arrays make a whole classifier for windows of this many features."""


@dataclass(frozen=True)
class WindowModel:
    classifier: Classifier
    box_weights: Floats  # (features + 1, 4): from a window to its box's shifts, the biases last
    calibration: Floats  # the slope and the intercept that take evidence to log-odds

    def find(
        self, pictures: Sequence[Pixels], levels: int, scale: float, *, mirrored_too: bool
    ) -> Detections:
        """A box for each group of windows, in the pictures' pixels: `scale` to one of the view.

        Looking at the mirror image too doubles the work, and makes the scores steadier.
        """
        looks = [self._windows(pictures, levels, scale)]
        if mirrored_too:
            found = self._windows([cv2.flip(picture, 1) for picture in pictures], levels, scale)
            boxes, width = found.boxes_xyxy[:, [2, 1, 0, 3]], pictures[0].shape[1]
            looks.append(Detections(boxes * (-1, 1, -1, 1) + (width, 0, width, 0), found.scores))
        boxes, totals = _grouped(Detections.join(looks))
        slope, intercept = self.calibration.tolist()
        log_odds = slope * SOFTNESS * np.log(totals / len(looks)) + intercept
        return Detections(boxes, 0.5 + 0.5 * np.tanh(log_odds / 2))

    def _windows(self, pictures: Sequence[Pixels], levels: int, scale: float) -> Detections:
        """The best windows' fitted boxes, with their weights in a group as scores."""
        pyramid = Pyramid(pictures, self.classifier.features, levels)
        starts, margins = self.classifier.scan(pyramid)
        boxes = pyramid.boxes_xyxy(starts)
        margins = margins - np.interp(np.log2(heights(boxes) / scale), *_DOUBT_BY_OCTAVE)
        best = np.argsort(-margins, kind="stable")[:MOST_WINDOWS]
        windows = pyramid.windows(starts[best]).astype(np.float32)
        shifts = windows @ self.box_weights[:-1] + self.box_weights[-1]
        boxes = shifted(boxes[best], shifts.clip(-LARGEST_SHIFT, LARGEST_SHIFT))
        boxes = boxes.clip(0, pyramid.size_wh * 2)
        return Detections(boxes, np.exp(margins[best] / SOFTNESS))[areas(boxes) >= 1]


def feature_count(features: Features, sensors: Sensors) -> int:
    """How many features a window of these sensors has."""
    rgb, thermal = features.rgb_channels, features.thermal_channels
    return features.places * {"rgb": rgb, "thermal": thermal, "both": rgb + thermal}[sensors]


def shifted(boxes_xyxy: Floats, shifts: Floats) -> Floats:
    """Move each box's centre by shares of its size, and scale it by exponents: x, y, w, h."""
    centres, sizes = _centres_and_sizes(boxes_xyxy)
    centres, reach = centres + shifts[:, :2] * sizes, sizes * np.exp(shifts[:, 2:]) / 2
    return np.hstack([centres - reach, centres + reach])


def shifts_between(boxes_xyxy: Floats, targets_xyxy: Floats) -> Floats:
    """The inverse of `shifted`."""
    (centres, sizes), (to_centres, to_sizes) = map(_centres_and_sizes, (boxes_xyxy, targets_xyxy))
    return np.hstack([(to_centres - centres) / sizes, np.log(to_sizes / sizes)])


def _centres_and_sizes(boxes_xyxy: Floats) -> tuple[Floats, Floats]:
    return (boxes_xyxy[:, :2] + boxes_xyxy[:, 2:]) / 2, boxes_xyxy[:, 2:] - boxes_xyxy[:, :2]


def _grouped(windows: Detections) -> tuple[Floats, Floats]:
    """Each group's mean box and total weight, from windows whose scores are their weights."""
    boxes = windows.boxes_xyxy
    leaders = best_apart(windows, LEADER_IOU)[:MOST_GROUPS]
    votes = (iou(boxes[leaders], boxes) > GROUP_IOU) * windows.scores
    totals = votes.sum(1)
    return votes @ boxes / totals[:, None], totals
