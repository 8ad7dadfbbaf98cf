"""Scores live tracks against the behaviour model, and gathers the paths that it learns from."""

import math
from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from alarms.behaviour.chain import WINDOW_STEPS, BehaviourModel, Oddity
from alarms.behaviour.paths import PathSampler, Step
from alarms.rules import Concern, Finding
from detectors.boxes import Floats
from detectors.tracking.tracks import TIME_TO_LIVE_S, Scene

# The share of normal tracks that raise no alarm.
QUANTILE = 0.995
# The fewest that can place that quantile.
PATHS_NEEDED = 200
PATHS_KEPT = 2000
SHORTEST_PATH_STEPS, LONGEST_PATH_STEPS = WINDOW_STEPS + 1, 300
REFIT_GROWTH = 0.2
# Longer than the tracker's time to live, so that an occlusion does not split a path.
ENDED_AFTER_S = TIME_TO_LIVE_S + 1
# Someone who strays is often about to enter a zone, whose alarm then speaks for both.
ZONE_GRACE_S = 1.0
CONCERN = Concern("behaviour", None, "medium")


@dataclass
class _Walk:
    sampler: PathSampler
    seen_s: float
    steps: deque[Step] = field(default_factory=lambda: deque(maxlen=LONGEST_PATH_STEPS))
    reason: str | None = None
    alarm_from_s: float = math.inf
    broke_a_rule: bool = False


class BehaviourScorer:
    """Raises nothing until it has a `model`, which its owner fits when `take_lesson` says to."""

    def __init__(self, paths: Iterable[Floats] = ()) -> None:
        self.paths = deque(paths, maxlen=PATHS_KEPT)
        self.model: BehaviourModel | None = None
        self._unfitted = len(self.paths)
        self._walks: dict[int, _Walk] = {}

    def take_lesson(self) -> list[Floats] | None:
        """The paths to fit a new model to, if enough have come since they were last taken."""
        if len(self.paths) < PATHS_NEEDED or self._unfitted < REFIT_GROWTH * len(self.paths):
            return None
        self._unfitted = 0
        return list(self.paths)

    def check(self, scene: Scene, rule_breakers: Collection[int]) -> list[Finding]:
        """Findings for those in view who have behaved oddly.

        Tracks in `rule_breakers` have an alarm already. They raise no second one, and like odd
        tracks they are never learned as normal.
        """
        findings = []
        for track in scene.seen:
            if track.id not in self._walks:
                self._walks[track.id] = _Walk(PathSampler(scene.size_wh), scene.time_s)
            walk = self._walks[track.id]
            walk.seen_s = scene.time_s
            walk.broke_a_rule |= track.id in rule_breakers
            for step in walk.sampler.add(scene.time_s, *track.foot_xy, track.size_px):
                walk.steps.append(step)
                if not walk.reason and (oddity := self._judge(walk.steps)):
                    walk.reason = oddity.reason
                    walk.alarm_from_s = scene.time_s + ZONE_GRACE_S * oddity.about_place
            if walk.reason and scene.time_s >= walk.alarm_from_s and not walk.broke_a_rule:
                findings.append(Finding(CONCERN, track, walk.reason))
        for track_id, walk in list(self._walks.items()):
            if scene.time_s - walk.seen_s > ENDED_AFTER_S:
                del self._walks[track_id]
                if len(walk.steps) >= SHORTEST_PATH_STEPS and not (
                    walk.reason or walk.broke_a_rule
                ):
                    self.paths.append(np.array(walk.steps))
                    self._unfitted += 1
        return findings

    def _judge(self, steps: deque[Step]) -> Oddity | None:
        model = self.model
        if model is None or len(steps) < SHORTEST_PATH_STEPS:
            return None
        window = [steps[index] for index in range(-SHORTEST_PATH_STEPS, 0)]
        return model.explain(window) if model.score(window) > model.threshold else None
