"""Watches one camera inside a worker."""

import base64
import logging
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future
from datetime import timedelta

from alarms.behaviour.chain import BehaviourModel
from alarms.behaviour.scorer import QUANTILE
from alarms.incidents import Ended, Incidents
from detectors.detector import Detector
from detectors.ground import GroundLearner
from service import drawing, learned
from service.cameras.live import LiveCamera, feeds_of
from service.config.site import SENSORS
from service.pipeline import Analysis, Pipeline
from service.records import BehaviourStatus, LiveFrame, LiveTrack, alarm_for, now
from service.workers.faults import FRESH_S, FaultWatch
from service.workers.messages import FAULT, AllClear, Assignment, FromWorker, Report

SAVE_EVERY_S = 60.0
RATE_WINDOW_S = 5.0
log = logging.getLogger(__name__)


class Watcher:
    """`watch` runs on its own thread; `report_status` and `live_frame` are called from another.

    Fitting and saving go to `background`, so that they never hold up a frame.
    """

    def __init__(
        self,
        assignment: Assignment,
        detector: Detector,
        send: Callable[[FromWorker], None],
        background: Executor,
    ) -> None:
        self._assignment, self._send, self._background = assignment, send, background
        self._name, settings, started_s = assignment.name, assignment.settings, time.monotonic()
        self._learned_path = learned.learned_path(assignment.data, self._name)
        ground, self._behaviour = learned.load(self._learned_path)
        resumed = assignment.people_by_incident
        people = {key: count for key, count in resumed.items() if not key.startswith(FAULT)}
        incidents = Incidents(people, started_s - assignment.unwatched_s)
        self._pipeline = Pipeline(settings, detector, ground, self._behaviour, incidents)
        self._faults = FaultWatch(self._name, settings.sources, resumed, started_s)
        self._camera = LiveCamera(assignment.feeds or feeds_of(settings), settings.fps)
        self._latest: Analysis | None = None
        self._encoded: tuple[Analysis, LiveFrame] | None = None
        self._analysed_s: deque[float] = deque(maxlen=round(RATE_WINDOW_S * settings.fps))
        self._saved_s = started_s
        self._fitting: Future[BehaviourModel] | None = None

    def watch(self) -> None:
        while True:
            if pair := self._camera.next_match().pair():
                self._latest = analysis = self._pipeline.step(pair)
                self._analysed_s.append(pair.time_s)
                self._faults.saw(analysis.view)
                self._announce(analysis)
                self._learn(pair.time_s)

    def save(self) -> None:
        try:
            learned.save(self._learned_path, self._pipeline.ground, self._behaviour)
        except OSError as error:
            log.error("%s could not be saved: %s", self._learned_path, error.strerror)

    def report_status(self) -> None:
        time_s, status = time.monotonic(), self._assignment.idle_status()
        for change in self._faults.changes(time_s, self._camera.problems):
            self._send(change)
        if self._latest:
            times = list(self._analysed_s)
            status.live = time_s - self._latest.view.time_s < FRESH_S
            if status.live and len(times) > 1:
                status.fps = round((len(times) - 1) / (times[-1] - times[0]), 1)
            status.alignment = self._latest.view.alignment.value
        status.dropped = self._camera.dropped
        status.ground_plane = self._pipeline.ground.plane is not None
        status.behaviour = BehaviourStatus.of(self._pipeline.behaviour)
        self._send(status)

    def live_frame(self) -> LiveFrame | None:
        """The last analysed pair, encoded once however many people are watching."""
        if (analysis := self._latest) is None:
            return None
        if self._encoded is None or self._encoded[0] is not analysis:
            self._encoded = analysis, _encode(analysis, self._pipeline.ground)
        age_s = round(time.monotonic() - analysis.view.time_s, 2)
        return self._encoded[1].model_copy(update={"age_s": age_s})

    def _announce(self, analysis: Analysis) -> None:
        for change in analysis.changes:
            at = now() - timedelta(seconds=time.monotonic() - analysis.view.time_s)
            if isinstance(change, Ended):
                self._send(AllClear(self._name, change.key, at))
                continue
            alarm = alarm_for(self._name, change, analysis.scene, at)
            sensors, zones = self._assignment.settings.sources, self._pipeline.zones.values()
            snapshot = drawing.jpeg(drawing.annotate(analysis, sensors, zones))
            self._send(Report(change.finding.concern.key, alarm, snapshot))

    def _learn(self, time_s: float) -> None:
        if self._fitting and self._fitting.done():
            self._behaviour.model, self._fitting = self._fitting.result(), None
        if (
            self._pipeline.behaviour
            and not self._fitting
            and (lesson := self._behaviour.take_lesson())
        ):
            self._fitting = self._background.submit(BehaviourModel.fit, lesson, QUANTILE)
        if time_s - self._saved_s > SAVE_EVERY_S:
            self._saved_s = time_s
            self._background.submit(self.save)


def _encode(analysis: Analysis, ground: GroundLearner) -> LiveFrame:
    view, scene = analysis.view, analysis.scene
    pictures = {
        sensor: base64.b64encode(drawing.jpeg(drawing.panel(view, layer))).decode()
        for sensor in SENSORS
        if (layer := view.layers.get(sensor))
    }
    tracks = [
        LiveTrack.of(track, scene, track.id in analysis.alarming, ground.placement(track, scene))
        for track in scene.tracks
    ]
    return LiveFrame(age_s=0, pictures=pictures, tracks=tracks)
