"""The way of a frame. Live service, replay and benchmarks all call `Pipeline.step`."""

from collections.abc import Sequence
from dataclasses import dataclass

from alarms.behaviour.scorer import BehaviourScorer
from alarms.incidents import Change, Incidents
from alarms.rules import IntrusionRule
from detectors.attention import Attention
from detectors.boxes import NOBODY, Box, Detections
from detectors.detector import Detector
from detectors.foreground.heat import doubt_cold
from detectors.foreground.movement import Movement, MovementWatch
from detectors.foreground.weighting import favour_moving
from detectors.frozen import FreezeWatch
from detectors.ground import GroundLearner
from detectors.picture import FramePair
from detectors.tracking.tracker import WEAK_SCORE, Tracker
from detectors.tracking.tracks import Scene
from detectors.view import View, ViewMapper
from service.config.site import CameraSettings


@dataclass(frozen=True)
class Analysis:
    """What one pair showed, and what that changed."""

    view: View
    movement: Movement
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
        # Places in the view mean nothing to a camera that moves, so it uses nothing learned.
        self._is_moving = settings.mount == "moving"
        self.ground = ground if ground and not self._is_moving else GroundLearner()
        learns = settings.behaviour and not self._is_moving
        self.behaviour = (behaviour or BehaviourScorer()) if learns else None
        self.zones = {name: settings.zone(name) for name in settings.zones}
        self._rules = [IntrusionRule(self.zones[r.zone], r.priority) for r in settings.rules]
        self._detector = detector
        self._favours_motion = settings.foreground
        self._incidents = incidents or Incidents()
        self._mapper = ViewMapper(settings.calibration)
        self._freezes = FreezeWatch()
        self._tracker = Tracker(settings.carry)
        self._watchers: tuple[MovementWatch, Attention] | None = None
        self._alarming: frozenset[int] = frozenset()

    def step(self, pair: FramePair) -> Analysis:
        view = self._mapper.map(self._freezes.sift(pair))
        watch, attention = self._watchers_for(view)
        movement = watch.update(view)
        if movement.on_the_beat:
            self._mapper.keep_levels(view)
        expected = self._tracker.predict(view.time_s, view.size_wh, movement.camera)
        plan, found = attention.plan(view, expected, movement), NOBODY
        if plan.regions:
            whole, cut = self._detector.detect(view, plan.regions, WEAK_SCORE)
            attention.follow_up(whole, cut)
            found = whole if movement.travelling else self._plausible(whole, view, movement)
        scene = self._tracker.update(found, view, plan.unsought)
        findings = [finding for rule in self._rules for finding in rule.check(scene)]
        if not movement.travelling:
            self.ground.learn(scene)
            if self.behaviour:
                findings += self.behaviour.check(scene, {finding.track.id for finding in findings})
        coasting = {track.id for track in scene.tracks if track.unseen_s}
        self._alarming = self._alarming & coasting | {finding.track.id for finding in findings}
        changes = self._incidents.update(findings, view.time_s)
        return Analysis(view, movement, scene, self._alarming, changes)

    def _watchers_for(self, view: View) -> tuple[MovementWatch, Attention]:
        """Both start afresh when the view changes its size."""
        if self._watchers is None or self._watchers[1].size_wh != view.size_wh:
            attention = Attention(view, self.ground, self._is_armed)
            self._watchers = MovementWatch(self._is_moving), attention
        return self._watchers

    def _plausible(self, found: Detections, view: View, movement: Movement) -> Detections:
        found = doubt_cold(self.ground.prune(found, view.size_wh), movement.masks, view)
        if self._favours_motion:
            return favour_moving(found, movement.masks.values(), view.size_wh)
        return found

    def _is_armed(self, normalised_box: Box) -> bool:
        return any(rule.zone.touches(normalised_box) for rule in self._rules)
