"""Boxes and detections. Every box is (left, top, right, bottom) in pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Detections:
    """Boxes (n, 4) in reference-view pixels, and their scores (n,) from 0 to 1."""

    boxes_xyxy: Floats
    scores: Floats

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: NDArray[Any] | slice) -> Self:
        return type(self)(self.boxes_xyxy[chosen], self.scores[chosen])

    def favoured(self, odds_gain: Floats | float) -> Self:
        """The same boxes, with the odds of each score multiplied."""
        scores = odds_gain * self.scores / (1 + (odds_gain - 1) * self.scores)
        return type(self)(self.boxes_xyxy, scores)

    def outside(self, others_xyxy: Floats, share: float) -> Self:
        """Those detections that have no more than `share` of their box inside any other box."""
        if not len(self) or not len(others_xyxy):
            return self
        return self[share_inside(self.boxes_xyxy, others_xyxy).max(1) <= share]

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([np.empty((0, 4)), *(part.boxes_xyxy for part in parts)]),
            np.concatenate([np.empty(0), *(part.scores for part in parts)]),
        )


NOBODY = Detections.join([])


def heights(boxes_xyxy: Floats) -> Floats:
    return boxes_xyxy[:, 3] - boxes_xyxy[:, 1]


def lengths(boxes_xyxy: Floats) -> Floats:
    """The longer side of each box: a person's size, standing or lying."""
    return np.maximum(boxes_xyxy[:, 2] - boxes_xyxy[:, 0], heights(boxes_xyxy))


def areas(boxes_xyxy: Floats) -> Floats:
    return (boxes_xyxy[:, 2] - boxes_xyxy[:, 0]) * heights(boxes_xyxy)


def intersections(first_xyxy: Floats, second_xyxy: Floats) -> Floats:
    """The area (n, m) that each of the first boxes shares with each of the second."""
    first, second = first_xyxy[:, None], second_xyxy[None]
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(
        first[..., :2], second[..., :2]
    )
    np.maximum(sides, 0, out=sides)
    shared: Floats = sides[..., 0] * sides[..., 1]
    return shared


def iou(first_xyxy: Floats, second_xyxy: Floats) -> Floats:
    """Intersection over union (n, m)."""
    shared = intersections(first_xyxy, second_xyxy)
    return shared / (areas(first_xyxy)[:, None] + areas(second_xyxy) - shared + 1e-9)


def share_inside(first_xyxy: Floats, second_xyxy: Floats) -> Floats:
    """The share (n, m) of each first box that lies inside each second box."""
    return intersections(first_xyxy, second_xyxy) / (areas(first_xyxy)[:, None] + 1e-9)
