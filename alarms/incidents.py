"""Turns findings into incidents: one rule, one zone, one continuous occupation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from alarms.rules import Finding
from detectors.tracking.tracks import Track

# An incident outlasts an occlusion, a broken track or a step over the zone's edge this long.
HOLD_S = 6.0
# A gap in the pictures is no evidence that anyone left, unless it is longer than this.
BRIDGED_GAP_S = 60.0
LONGEST_FRAME_GAP_S = 2.0
# A new track this near to a lost one, in body sizes, is the same person.
REACH, REACH_PER_S = 1.0, 1.0
# A second box must last this long to count as a further person.
FURTHER_PERSON_S = 0.5


@dataclass(frozen=True)
class Occupied:
    """An incident began, or a further person joined it. `people` are in it now."""

    finding: Finding
    people: int


@dataclass(frozen=True)
class Ended:
    """Nobody has been in the incident with this `Concern.key` for `HOLD_S`."""

    key: str


Change = Occupied | Ended


@dataclass
class _Occupant:
    track: Track | None  # None for someone who was there before a restart or a gap
    arrived_s: float
    seen_s: float
    announced: bool

    def could_be(self, track: Track, time_s: float) -> bool:
        if self.track is None:
            return True
        reach = (REACH + REACH_PER_S * (time_s - self.seen_s)) * self.track.size_px
        return math.dist(self.track.foot_xy, track.foot_xy) <= reach


@dataclass
class _Incident:
    occupants: list[_Occupant] = field(default_factory=list)

    def admit(self, findings: Sequence[Finding], time_s: float) -> list[Change]:
        present = {finding.track.id for finding in findings}
        known = {o.track.id: o for o in self.occupants if o.track}
        changes: list[Change] = []
        for finding in findings:
            occupant = known.get(finding.track.id) or self._place(finding.track, present, time_s)
            occupant.track, occupant.seen_s = finding.track, time_s
            announced = sum(other.announced for other in self.occupants)
            waited = time_s - occupant.arrived_s >= FURTHER_PERSON_S
            if not occupant.announced and (waited or not announced):
                occupant.announced = True
                changes.append(Occupied(finding, min(announced + 1, len(present))))
        return changes

    def _place(self, track: Track, present: set[int], time_s: float) -> _Occupant:
        """The lost occupant whom a new track continues, or else a new one."""
        for occupant in self.occupants:
            lost = occupant.track is None or occupant.track.id not in present
            if lost and occupant.could_be(track, time_s):
                return occupant
        self.occupants.append(_Occupant(track, time_s, time_s, announced=False))
        return self.occupants[-1]


class Incidents:
    """One camera's open incidents.

    After a restart, `resumed` gives the people who were in each one at capture time `watched_s`.
    """

    def __init__(self, resumed: Mapping[str, int] | None = None, watched_s: float = 0.0) -> None:
        self._open = {
            key: _Incident([_Occupant(None, watched_s, watched_s, True) for _ in range(people)])
            for key, people in (resumed or {}).items()
        }
        self._time_s = watched_s

    def update(self, findings: Sequence[Finding], time_s: float) -> list[Change]:
        if LONGEST_FRAME_GAP_S < time_s - self._time_s <= BRIDGED_GAP_S:
            self._bridge(time_s - self._time_s - LONGEST_FRAME_GAP_S / 2)
        self._time_s = time_s
        changes: list[Change] = []
        for key, incident in list(self._open.items()):
            incident.occupants = [o for o in incident.occupants if time_s - o.seen_s <= HOLD_S]
            if not incident.occupants:
                del self._open[key]
                changes.append(Ended(key))
        for key in dict.fromkeys(finding.concern.key for finding in findings):
            own = [finding for finding in findings if finding.concern.key == key]
            changes += self._open.setdefault(key, _Incident()).admit(own, time_s)
        return changes

    def _bridge(self, unwatched_s: float) -> None:
        """Stop the clock over unwatched time, and forget where the occupants stood."""
        for incident in self._open.values():
            for occupant in incident.occupants:
                occupant.track = None
                occupant.seen_s += unwatched_s
