"""The way of a frame. Live service, replay and benchmarks all call `Pipeline.step`."""

from collections.abc import Sequence
from dataclasses import dataclass

from alarms.behaviour.scorer import BehaviourScorer
from alarms.incidents import Change, Incidents
from alarms.rules import IntrusionRule
from detectors.attention import Attention
from detectors.boxes import Box
from detectors.detector import Detector
from detectors.foreground.weighting import favour_moving
from detectors.frozen import FreezeWatch
from detectors.ground import GroundLearner
from detectors.pixels import Pixels
from detectors.tracking.tracker import WEAK_SCORE, Tracker
from detectors.tracking.tracks import Scene
from detectors.view import FramePair, View, ViewMapper
from service.config.site import CameraSettings


@dataclass(frozen=True)
class Analysis:
    """What one pair showed, and what that changed."""

    view: View
    motion_masks: Sequence[Pixels]
    scene: Scene
    alarming: frozenset[int]  # the ids of the tracks that break a rule or behave oddly
    changes: Sequence[Change]


class Pipeline:
    """One camera's state. Stepping is synchronous, deterministic and free of I/O."""

    def __init__(
        self,
        settings: CameraSettings,
        detector: Detector,
        ground: GroundLearner | None = None,
        behaviour: BehaviourScorer | None = None,
        incidents: Incidents | None = None,
    ) -> None:
        self.ground = ground or GroundLearner()
        self.behaviour = (behaviour or BehaviourScorer()) if settings.behaviour else None
        self.zones = {name: settings.zone(name) for name in settings.zones}
        self._rules = [IntrusionRule(self.zones[r.zone], r.priority) for r in settings.rules]
        self._detector = detector
        self._favours_motion = settings.foreground
        self._incidents = incidents or Incidents()
        self._mapper = ViewMapper(settings.calibration)
        self._freezes = FreezeWatch()
        self._tracker = Tracker()
        self._attention: Attention | None = None
        self._alarming: frozenset[int] = frozenset()

    def step(self, pair: FramePair) -> Analysis:
        view = self._mapper.map(self._freezes.sift(pair))
        if self._attention is None or self._attention.size_wh != view.size_wh:
            self._attention = Attention(view, self.ground, self._is_armed)
        expected = self._tracker.predict(view.time_s, view.size_wh)
        regions = self._attention.propose(view, expected)
        whole, cut = self._detector.detect(view, regions, WEAK_SCORE)
        self._attention.follow_up(cut, whole)
        plausible, masks = self.ground.prune(whole, view.size_wh), self._attention.motion_masks
        if self._favours_motion:
            plausible = favour_moving(plausible, masks, view.size_wh)
        scene = self._tracker.update(plausible)
        self.ground.learn(scene)
        findings = [finding for rule in self._rules for finding in rule.check(scene)]
        if self.behaviour:
            findings += self.behaviour.check(scene, {finding.track.id for finding in findings})
        coasting = {track.id for track in scene.tracks if track.unseen_s}
        self._alarming = self._alarming & coasting | {finding.track.id for finding in findings}
        changes = self._incidents.update(findings, view.time_s)
        return Analysis(view, masks, scene, self._alarming, changes)

    def _is_armed(self, normalised_box: Box) -> bool:
        return any(rule.zone.touches(normalised_box) for rule in self._rules)
