"""Scores the live pipeline's tracks and alarms on a labelled clip."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from alarms.rules import IntrusionRule
from detectors.detector import Detector
from models.datasets.mot import Identified
from models.evaluation.events import (
    AlarmFigures,
    IncidentLog,
    LabelledIncidents,
    join_alarms,
    measure_alarms,
)
from models.evaluation.overlaps import Overlaps
from models.evaluation.tracking import TrackCounts, count_tracks, measure_tracks
from service.evaluation.clips import Clip, LabelledPair
from service.evaluation.modes import Mode, only, shared_mode
from service.evaluation.report import TrackingRow
from service.pipeline import Analysis, Pipeline


@dataclass(frozen=True)
class LiveScore:
    """How one detector, by name, did on one clip. `tracks` is None if the labels have no ids."""

    detector: str
    mode: Mode
    frames: int
    tracks: TrackCounts | None
    alarms: AlarmFigures


class LiveTrial:
    """One pipeline on one clip. Behaviour is off, since the labels say nothing about it."""

    def __init__(self, clip: Clip, name: str, detector: Detector, mode: Mode) -> None:
        self.pipeline = Pipeline(clip.settings.model_copy(update={"behaviour": False}), detector)
        self._name, self._mode, self._period_s = name, mode, 1 / clip.settings.fps
        self._has_ids = clip.id_fault is None
        rules = [IntrusionRule(clip.settings.zone(rule.zone)) for rule in clip.settings.rules]
        self._events, self._unjudged = LabelledIncidents(rules), LabelledIncidents(rules)
        self._alarms, self._overlaps = IncidentLog(), Overlaps()
        self._frames, self._time_s = 0, 0.0

    def step(self, frame: LabelledPair) -> Analysis:
        analysis = self.pipeline.step(only(frame.pair, self._mode))
        self._frames, self._time_s = self._frames + 1, frame.pair.time_s
        size_wh, labels = frame.size_wh, frame.labels
        if self._has_ids:
            ids = np.array([track.id for track in analysis.scene.tracks], int)
            boxes = analysis.scene.boxes_xyxy / (analysis.scene.size_wh * 2) * (size_wh * 2)
            self._overlaps.add(frame.truth, Identified(ids, boxes))
        people = frame.truth.ids.tolist() if frame.truth and self._has_ids else None
        self._events.add(labels.people_xyxy, people, self._time_s, size_wh)
        self._unjudged.add(labels.ignored_xyxy.clip(0, size_wh * 2), None, self._time_s, size_wh)
        self._alarms.add(analysis.changes, self._time_s)
        return analysis

    def score(self) -> LiveScore:
        logs = self._alarms, self._events.log, self._unjudged.log
        alarms, events, unjudged = (log.spans for log in logs)
        return LiveScore(
            self._name,
            self._mode,
            self._frames,
            count_tracks(self._overlaps) if self._has_ids else None,
            measure_alarms(alarms, events, unjudged, self._time_s + self._period_s),
        )


def tracking_row(scores: Sequence[LiveScore]) -> TrackingRow:
    """One detector's figures on one clip, or on several together."""
    counts = [score.tracks for score in scores if score.tracks]
    return TrackingRow(
        detector=scores[0].detector,
        sensors=shared_mode(score.mode for score in scores),
        frames=sum(score.frames for score in scores),
        tracks=measure_tracks(counts) if counts else None,
        alarms=join_alarms([score.alarms for score in scores]),
    )
