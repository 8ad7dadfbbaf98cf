"""Alarms against the incidents that the labels imply, scored as events in the manner of i-LIDS."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from alarms.incidents import Change, Ended, Incidents
from alarms.rules import IntrusionRule
from calibration.homography import Size
from detectors.boxes import Floats
from detectors.tracking.tracks import Point, Scene, Track, foot_of

# i-LIDS: an alarm later than this is a miss and a false alarm.
DEADLINE_S = 10.0
# A track's feet and its label's differ a little, so one can cross a zone's edge before the other.
EARLY_S = 2.0


@dataclass
class Span:
    """One incident: from its first finding until it is ended, if it ever is."""

    key: str
    start_s: float
    end_s: float = math.inf

    def covers(self, other: "Span", early_s: float = 0.0) -> bool:
        """Whether the other began in the same zone during this one, or `early_s` before it."""
        return self.key == other.key and self.start_s - early_s <= other.start_s < self.end_s


class IncidentLog:
    """The incidents of one clip, in order. Each is one alarm, however many people join it."""

    def __init__(self) -> None:
        self.spans: list[Span] = []
        self._open: dict[str, Span] = {}

    def add(self, changes: Sequence[Change], time_s: float) -> None:
        for change in changes:
            if isinstance(change, Ended):
                self._open.pop(change.key).end_s = time_s
            elif (key := change.finding.concern.key) not in self._open:
                self._open[key] = Span(key, time_s)
                self.spans.append(self._open[key])


class LabelledIncidents:
    """The incidents that the rules would raise if the labels were the tracks."""

    def __init__(self, rules: Sequence[IntrusionRule]) -> None:
        self.log = IncidentLog()
        self._rules, self._incidents = rules, Incidents()
        self._feet_xy: dict[int, Point] = {}

    def add(
        self, boxes_xyxy: Floats, ids: Sequence[int] | None, time_s: float, size_wh: Size
    ) -> None:
        """Without ids, nobody's step from the last frame is known, only where they stand."""
        came_from = {} if ids is None else self._feet_xy
        boxes = dict(zip(ids or range(len(boxes_xyxy)), boxes_xyxy.tolist(), strict=True))
        tracks = tuple(
            Track(id, tuple(box), 1.0, 0.0, came_from.get(id, foot_of(box)))
            for id, box in boxes.items()
        )
        self._feet_xy = {track.id: track.foot_xy for track in tracks}
        scene = Scene(time_s, size_wh, tracks)
        findings = [finding for rule in self._rules for finding in rule.check(scene)]
        self.log.add(self._incidents.update(findings, time_s), time_s)


@dataclass(frozen=True)
class AlarmFigures:
    """`late` alarms are also among the `missed` and the `false`. Delays are in order of time."""

    watched_s: float
    events: int
    found: int
    missed: int
    late: int
    false: int
    false_per_hour: float | None
    delays_s: list[float]
    late_delays_s: list[float]


def measure_alarms(
    alarms: Sequence[Span], events: Sequence[Span], unjudged: Sequence[Span], watched_s: float
) -> AlarmFigures:
    """Give each event its first alarm. `unjudged` are the incidents of the boxes to ignore."""
    spare, delays_s, unanswered = list(alarms), [], []
    for event in events:
        if alarm := next((alarm for alarm in spare if event.covers(alarm, EARLY_S)), None):
            spare.remove(alarm)
            delays_s.append(round(max(alarm.start_s - event.start_s, 0.0), 3))
        else:
            unanswered.append(event)
    excused = [alarm for alarm in spare if any(own.covers(alarm, EARLY_S) for own in unjudged)]
    owed = sum(not any(alarm.covers(event) for alarm in excused) for event in unanswered)
    return _figures(watched_s, delays_s, owed, len(spare) - len(excused))


def join_alarms(clips: Sequence[AlarmFigures]) -> AlarmFigures:
    """The figures of several clips as one."""
    return _figures(
        sum(clip.watched_s for clip in clips),
        [delay_s for clip in clips for delay_s in (*clip.delays_s, *clip.late_delays_s)],
        sum(clip.missed - clip.late for clip in clips),
        sum(clip.false - clip.late for clip in clips),
    )


def _figures(watched_s: float, delays_s: list[float], unanswered: int, spare: int) -> AlarmFigures:
    timely_s = [delay_s for delay_s in delays_s if delay_s <= DEADLINE_S]
    late_s = [delay_s for delay_s in delays_s if delay_s > DEADLINE_S]
    false = spare + len(late_s)
    return AlarmFigures(
        watched_s=round(watched_s, 3),
        events=len(delays_s) + unanswered,
        found=len(timely_s),
        missed=unanswered + len(late_s),
        late=len(late_s),
        false=false,
        false_per_hour=3600 * false / watched_s if watched_s else None,
        delays_s=timely_s,
        late_delays_s=late_s,
    )
