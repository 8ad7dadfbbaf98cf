"""Decides which boxes found which people. Every figure is read from this one matching."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from detectors.boxes import Detections, Floats, heights, iou, share_inside
from detectors.detector import MOST_BOXES
from models.datasets import Still

# A hair under a half, so that an overlap of exactly a half counts despite rounding.
MATCH_OVERLAP = 0.5 - 1e-9
OWED_HEIGHT_PX = 20
COUNTED_HEIGHT_PX = 16
NEVER_FOUND = -np.inf


@dataclass(frozen=True)
class Outcomes:
    """A row for each person owed and each false box, best score first.

    A person's row has their labelled box and the score of the box that found them, or
    `NEVER_FOUND`. `pictures` (n,) counts from 0, in the order that the pictures were given.
    """

    picture_count: int
    pictures: NDArray[np.intp]
    boxes_xyxy: Floats
    scores: Floats
    is_person: NDArray[np.bool_]

    def __getitem__(self, chosen: NDArray[Any]) -> Self:
        columns = self.pictures, self.boxes_xyxy, self.scores, self.is_person
        return type(self)(self.picture_count, *(column[chosen] for column in columns))

    @property
    def people(self) -> int:
        return int(self.is_person.sum())

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """The outcomes of several sets as one. Equal scores keep their order."""
        starts = np.cumsum([0, *(part.picture_count for part in parts)])
        pictures = (part.pictures + start for part, start in zip(parts, starts, strict=False))
        joined = cls(
            int(starts[-1]),
            np.concatenate([np.empty(0, np.intp), *pictures]),
            np.concatenate([np.empty((0, 4)), *(part.boxes_xyxy for part in parts)]),
            np.concatenate([np.empty(0), *(part.scores for part in parts)]),
            np.concatenate([np.empty(0, bool), *(part.is_person for part in parts)]),
        )
        return joined[np.argsort(-joined.scores, kind="stable")]


def match(results: Iterable[tuple[Still, Detections]]) -> Outcomes:
    """Give each box, best first, to the free person whom it overlaps most.

    Only a picture's best `MOST_BOXES` count. People under 20 px are neither owed nor held against.
    A box that finds nobody is false, unless it is under 16 px or half inside an ignored region.
    """
    return Outcomes.join([_match_picture(still, found) for still, found in results])


def _match_picture(still: Still, found: Detections) -> Outcomes:
    found = found[np.argsort(-found.scores, kind="stable")[:MOST_BOXES]]
    people, boxes = still.people_xyxy, found.boxes_xyxy.astype(float)
    missed = heights(people) >= OWED_HEIGHT_PX
    overlaps = iou(boxes, people)
    close = overlaps >= MATCH_OVERLAP
    counted = (heights(boxes) >= COUNTED_HEIGHT_PX) & ~close[:, ~missed].any(1)
    if len(still.ignored_xyxy):
        counted &= share_inside(boxes, still.ignored_xyxy).max(1) < MATCH_OVERLAP
    hits = np.zeros(len(boxes), bool)
    rows, columns = np.nonzero(close & missed)
    order = np.lexsort((-overlaps[rows, columns], rows))
    for box, person in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if missed[person] and not hits[box]:
            missed[person], hits[box], boxes[box] = False, True, people[person]
    counted |= hits
    misses = np.count_nonzero(missed)
    scores = np.concatenate([found.scores[counted], np.full(misses, NEVER_FOUND)])
    return Outcomes(
        1,
        np.zeros(len(scores), np.intp),
        np.concatenate([boxes[counted], people[missed]]),
        scores,
        np.concatenate([hits[counted], np.ones(misses, bool)]),
    )
