"""The Markov chain over regions, after EAVISE's VIPER, with speed given the region added."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from alarms.behaviour.paths import Path
from alarms.behaviour.regions import REGION_COUNT, cells_of, learn_regions
from alarms.places import place_name
from detectors.boxes import Floats

Counts = NDArray[np.int64]

# A path scores its worst second, so that a long normal walk is no stranger than a short one.
WINDOW_STEPS = 5
# In body heights a second: people walk at about 0.8, and run at 2 or more.
SPEED_EDGES = np.array([0.15, 0.4, 0.7, 1.0, 1.35, 1.8, 2.4])
UNWALKED = REGION_COUNT
STATES, SPEEDS = REGION_COUNT + 1, len(SPEED_EDGES) + 1
# Pseudo-counts that keep what was never seen improbable, but not impossible.
MOVE_PRIOR, SPEED_PRIOR = 0.02, 10.0
# Measured speeds wobble, so each one also counts this much towards the bands beside it.
SPEED_SPILL = 0.05
FOLDS = 5


@dataclass(frozen=True)
class Oddity:
    """Why a path is strange, in words, and whether that is its place or else its speed."""

    reason: str
    about_place: bool


@dataclass(frozen=True)
class _Tally:
    """How often each (region, outcome) was seen, and on how many paths."""

    steps: Counts
    paths: Counts

    @classmethod
    def of(cls, coded: Sequence[tuple[Counts, Counts]], outcomes: int) -> Self:
        flat = [regions * outcomes + outcome for regions, outcome in coded]
        steps, paths = (
            np.bincount(np.concatenate(seen), minlength=STATES * outcomes).reshape(STATES, outcomes)
            for seen in (flat, [np.unique(path) for path in flat])
        )
        return cls(steps, paths)


@dataclass(frozen=True)
class BehaviourModel:
    """Scores are surprise, in nats over one second; those above `threshold` alarm."""

    regions: Counts
    moves: _Tally
    speeds: _Tally
    path_count: int
    threshold: float = np.inf

    @classmethod
    def fit(cls, paths: Sequence[Floats], quantile: float) -> Self:
        """Learn from normal paths. The threshold is a quantile of their held-out scores."""
        regions = learn_regions(np.concatenate(paths)[:, :2])
        held_out = []
        for fold in range(FOLDS):
            model = cls._count(regions, [s for i, s in enumerate(paths) if i % FOLDS != fold])
            held_out += [model.score(path) for path in paths[fold::FOLDS]]
        threshold = float(np.quantile(held_out, quantile, method="higher"))
        return replace(cls._count(regions, paths), threshold=threshold)

    @classmethod
    def _count(cls, regions: Counts, paths: Sequence[Floats]) -> Self:
        coded = [_code(regions, path) for path in paths]
        moves = _Tally.of([(region[:-1], region[1:]) for region, _ in coded], STATES)
        return cls(regions, moves, _Tally.of(coded, SPEEDS), len(paths))

    def score(self, path: Path | Floats) -> float:
        """The surprise of a path's worst second."""
        moves, speeds = self._surprises(*_code(self.regions, np.asarray(path)))
        return float(np.convolve(moves + speeds, np.ones(WINDOW_STEPS)).max())

    def explain(self, window: Path) -> Oddity:
        """What was strangest about a few steps, and how many of the learned paths did the same."""
        regions, bands = _code(self.regions, np.array(window))
        moves, speeds = self._surprises(regions, bands)
        by_speed = speeds.sum() > moves.sum()
        worst = int((speeds if by_speed else moves).argmax()) + 1
        region, band, (x, y, speed) = regions[worst], bands[worst], window[worst]
        where = f"at the {place_name((x, y))} of the view"
        if by_speed:
            verb = "stood still" if band == 0 else f"moved at {speed:.1f} body heights a second"
            verb = verb.replace("moved", "ran") if speed >= SPEED_EDGES[-2] else verb
            deed, alike = f"{verb} {where}", self.speeds.paths[region, band]
        elif region == UNWALKED:
            deed, alike = f"went where people do not walk, {where}", 0
        else:
            deed, alike = f"took a rare route {where}", self.moves.paths[regions[worst - 1], region]
        reason = f"A person {deed}; {alike:,} of {self.path_count:,} learned tracks did."
        return Oddity(reason, about_place=not by_speed)

    def _surprises(self, regions: Counts, bands: Counts) -> tuple[Floats, Floats]:
        """For each step but the first, the surprise of its region and that of its speed."""
        moves, speeds = self._tables
        return moves[regions[:-1], regions[1:]], speeds[regions[1:], bands[1:]]

    @cached_property
    def _tables(self) -> tuple[Floats, Floats]:
        moves = self.moves.steps + MOVE_PRIOR
        moves /= moves.sum(1, keepdims=True)
        moves[:, UNWALKED] = MOVE_PRIOR / self.moves.steps.sum()
        seen = self.speeds.steps @ (
            np.eye(SPEEDS) + SPEED_SPILL * (np.eye(SPEEDS, k=1) + np.eye(SPEEDS, k=-1))
        )
        overall = seen.sum(0) + 1.0
        speeds = seen + SPEED_PRIOR * overall / overall.sum()
        return -np.log(moves), -np.log(speeds / speeds.sum(1, keepdims=True))


def _code(regions: Counts, steps: Floats) -> tuple[Counts, Counts]:
    """The region and the speed band of each step."""
    return regions[cells_of(steps[:, :2])], SPEED_EDGES.searchsorted(steps[:, 2])
