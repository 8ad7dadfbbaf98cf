"""What the tracker reports."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from calibration.homography import Size
from detectors.boxes import Box, Floats

Point = tuple[float, float]
# What moves a box between detections: the filter alone, or one of two ways to follow its pixels.
Carry = Literal["kalman", "klt", "meanshift"]

SETTLED_HITS = 4
TIME_TO_LIVE_S = 4.0


@dataclass(frozen=True, slots=True)
class Track:
    """One person at one time, in view pixels.

    `unseen_s` is 0 when they were detected in this frame; otherwise the box is a prediction.
    `came_from_xy` is where their feet were when last reported as seen, or first detected.
    `velocity_xy` is that of their feet, in pixels a second.
    """

    id: int
    box_xyxy: Box
    score: float
    unseen_s: float
    came_from_xy: Point
    velocity_xy: Point = (0.0, 0.0)

    @property
    def foot_xy(self) -> Point:
        return foot_of(self.box_xyxy)

    @property
    def size_px(self) -> float:
        return size_of(self.box_xyxy)


@dataclass(frozen=True, slots=True)
class Expectation:
    """Where a track or a candidate should be.

    `missed_s` is how long it has been looked for in vain, and `speed` is in body sizes a second.
    """

    box_xyxy: Box
    unseen_s: float
    hits: int
    confirmed: bool
    missed_s: float
    speed: float
    score: float

    @property
    def settled(self) -> bool:
        """Whether its velocity is known."""
        return self.hits >= SETTLED_HITS


@dataclass(frozen=True)
class Scene:
    """Everyone in a view of `size_wh` pixels at one capture time."""

    time_s: float
    size_wh: Size
    tracks: tuple[Track, ...]

    @property
    def seen(self) -> list[Track]:
        return [track for track in self.tracks if track.unseen_s == 0]

    @property
    def boxes_xyxy(self) -> Floats:
        return np.array([track.box_xyxy for track in self.tracks], float).reshape(-1, 4)

    def normalised(self, point_xy: Point) -> Point:
        return normalised(point_xy, self.size_wh)

    def normalised_box(self, box_xyxy: Box) -> Box:
        return normalised_box(box_xyxy, self.size_wh)


def normalised(point_xy: Point, view_wh: Size) -> Point:
    """A point in coordinates that run from 0 to 1 across the view."""
    return point_xy[0] / view_wh[0], point_xy[1] / view_wh[1]


def normalised_box(box_xyxy: Box, view_wh: Size) -> Box:
    return (*normalised(box_xyxy[:2], view_wh), *normalised(box_xyxy[2:], view_wh))


def foot_of(box_xyxy: Box) -> Point:
    return (box_xyxy[0] + box_xyxy[2]) / 2, box_xyxy[3]


def size_of(box_xyxy: Box) -> float:
    """A person's size: their height, or their length if they lie."""
    return max(box_xyxy[2] - box_xyxy[0], box_xyxy[3] - box_xyxy[1])
