"""Rules: what each one finds in a scene."""

from dataclasses import dataclass
from typing import Literal

from alarms.places import place_name
from alarms.zones import Zone
from detectors.tracking.tracks import Scene, Track

Priority = Literal["low", "medium", "high"]


@dataclass(frozen=True)
class Concern:
    """What an incident is about. A camera has at most one open incident for each concern."""

    kind: str
    zone: str | None
    priority: Priority

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.zone or ''}"


@dataclass(frozen=True)
class Finding:
    """One person breaking one rule in one frame."""

    concern: Concern
    track: Track
    reason: str


class IntrusionRule:
    """Nobody may be in the zone."""

    def __init__(self, zone: Zone, priority: Priority = "high") -> None:
        self.zone = zone
        self._concern = Concern("intrusion", zone.name, priority)

    def check(self, scene: Scene) -> list[Finding]:
        """Findings for those who were detected in this frame: a prediction raises no alarm."""
        findings = []
        for track in scene.seen:
            if self.zone.holds(track, scene):
                place = place_name(scene.normalised(track.foot_xy))
                reason = f"A person is in the zone “{self.zone.name}”, at the {place} of the view."
                findings.append(Finding(self._concern, track, reason))
        return findings
