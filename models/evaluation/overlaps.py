"""Which tracks overlap which labelled people, frame by frame. Tracking figures are read from it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from detectors.boxes import Floats, iou
from models.datasets.mot import NOBODY, Identified, MotFrame
from models.evaluation.matching import MATCH_OVERLAP


class FrameOverlaps(NamedTuple):
    """The pairs (n) of a person and a track whose boxes touch, by id, with their IoU."""

    people: NDArray[np.int_]
    tracks: NDArray[np.int_]
    ious: Floats

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.people.tolist(), self.tracks.tolist(), strict=True))

    def assigned(self, worth: Floats) -> "FrameOverlaps":
        """The pairs of the greatest total worth (n,) in which nobody has two partners."""
        people, rows = np.unique(self.people, return_inverse=True)
        tracks, columns = np.unique(self.tracks, return_inverse=True)
        table = np.zeros((len(people), len(tracks)))
        table[rows, columns] = worth
        chosen = np.zeros(table.shape, bool)
        chosen[linear_sum_assignment(table, maximize=True)] = True
        kept = chosen[rows, columns] & (worth > 0)
        return FrameOverlaps(self.people[kept], self.tracks[kept], self.ious[kept])


@dataclass
class Overlaps:
    """One clip. Memory grows with the boxes that touch, and not with the product of the ids.

    `people` and `tracks` count the boxes of each id. `frames` are those that have both.
    """

    people: Counter[int] = field(default_factory=Counter)
    tracks: Counter[int] = field(default_factory=Counter)
    frames: list[FrameOverlaps] = field(default_factory=list)

    def add(self, truth: MotFrame | None, found: Identified) -> None:
        """Take in the next frame."""
        people = Identified(truth.ids, truth.people_xyxy) if truth else NOBODY
        if truth and len(truth.ignored_xyxy):
            found = _without_ignored(found, truth)
        self.people.update(people.ids.tolist())
        self.tracks.update(found.ids.tolist())
        if len(people.ids) and len(found.ids):
            self.frames.append(_touching(people, found))


def overlaps_of(truth: Mapping[int, MotFrame], tracks: Mapping[int, Identified]) -> Overlaps:
    """Of every frame that has a label or a track, by frame number."""
    overlaps = Overlaps()
    for number in sorted(truth.keys() | tracks.keys()):
        overlaps.add(truth.get(number), tracks.get(number, NOBODY))
    return overlaps


def _touching(people: Identified, found: Identified) -> FrameOverlaps:
    ious = iou(people.boxes_xyxy, found.boxes_xyxy)
    rows, columns = np.nonzero(ious > 0)
    return FrameOverlaps(people.ids[rows], found.ids[columns], ious[rows, columns])


def _without_ignored(found: Identified, truth: MotFrame) -> Identified:
    """As in MOTChallenge, a box that is matched to an ignored one is neither right nor wrong."""
    labelled = np.vstack([truth.people_xyxy, truth.ignored_xyxy])
    touching = _touching(Identified(np.arange(len(labelled)), labelled), found)
    matched = touching.assigned(touching.ious * (touching.ious >= MATCH_OVERLAP))
    kept = ~np.isin(found.ids, matched.tracks[matched.people >= len(truth.ids)])
    return Identified(found.ids[kept], found.boxes_xyxy[kept])
