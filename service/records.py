"""What users are told: alarms, events and the state of cameras."""

import uuid
from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, Field

from alarms.behaviour.scorer import PATHS_NEEDED, BehaviourScorer
from alarms.incidents import Occupied
from alarms.rules import Priority
from calibration.placement import Placement
from detectors.boxes import Box
from detectors.tracking.tracks import Point, Scene, Track
from service.config.site import Sensor

State = Literal["unacknowledged", "acknowledged"]
EventType = Literal[
    "duskwatch.alarm.raised",
    "duskwatch.alarm.updated",
    "duskwatch.alarm.acknowledged",
    "duskwatch.alarm.ended",
]
ASSUMED_REGISTERED = (
    "There is no calibration, and the colour and thermal pictures have the same shape, "
    "so they are taken as registered."
)
UNALIGNED = (
    "The colour and thermal pictures differ in shape and have no calibration. "
    "Each is searched alone, and people seen in thermal may be placed wrongly."
)


def now() -> datetime:
    return datetime.now(UTC)


class Alarm(BaseModel):
    """One incident, or one fault."""

    id: str = Field(default_factory=lambda: str(uuid.uuid4()))
    camera: str
    kind: str = Field(description="`intrusion`, `behaviour` or `fault`; more will be added.")
    zone: str | None = None
    state: State = "unacknowledged"
    priority: Priority
    raised_at: AwareDatetime = Field(description="The capture time of the frame that raised it.")
    reason: str
    people: int = Field(default=0, description="The most people in the incident at once.")
    track: int | None = Field(default=None, description="The track of the person who raised it.")
    box: Box | None = Field(
        default=None, description="Their left, top, right and bottom, from 0 to 1."
    )
    snapshot: str | None = Field(default=None, description="Where the JPEG is, if there is one.")
    acknowledged_at: AwareDatetime | None = None
    ended_at: AwareDatetime | None = Field(
        default=None, description="Null while the incident goes on."
    )


def alarm_for(camera: str, change: Occupied, scene: Scene, raised_at: datetime) -> Alarm:
    finding = change.finding
    left, top, right, bottom = (round(e, 4) for e in scene.normalised_box(finding.track.box_xyxy))
    return Alarm(
        camera=camera,
        kind=finding.concern.kind,
        zone=finding.concern.zone,
        priority=finding.concern.priority,
        raised_at=raised_at,
        reason=finding.reason,
        people=change.people,
        track=finding.track.id,
        box=(left, top, right, bottom),
    )


def fault(camera: str, reason: str) -> Alarm:
    return Alarm(camera=camera, kind="fault", priority="high", raised_at=now(), reason=reason)


class Event(BaseModel):
    """A change to an alarm, as a CloudEvent. `data` is the alarm after the change."""

    specversion: Literal["1.0"] = "1.0"
    id: str = Field(default_factory=lambda: str(uuid.uuid4()))
    source: str
    type: EventType
    time: AwareDatetime
    subject: str = Field(description="The alarm's id.")
    seq: int = Field(description="Rises by one with each event.")
    data: Alarm


class BehaviourStatus(BaseModel):
    learning: bool = Field(description="No behaviour alarm is raised while this is true.")
    tracks: int
    tracks_needed: int

    @classmethod
    def of(cls, scorer: BehaviourScorer | None) -> Self | None:
        if scorer is None:
            return None
        return cls(learning=not scorer.model, tracks=len(scorer.paths), tracks_needed=PATHS_NEEDED)


class CameraStatus(BaseModel):
    name: str
    sensors: list[Sensor]
    zones: dict[str, list[Point]]
    live: bool = Field(
        default=False, description="Whether a pair was analysed in the last two seconds."
    )
    fps: float = Field(default=0, description="Pairs analysed in each of the last few seconds.")
    dropped: int = Field(default=0, description="Pairs that the analysis was too slow for.")
    alignment: str | None = Field(
        default=None, description="single, calibrated, assumed or unaligned."
    )
    ground_plane: bool = Field(
        default=False, description="Whether the ground plane has been learned."
    )
    behaviour: BehaviourStatus | None = None
    faults: list[str] = []


class LiveTrack(BaseModel):
    id: int
    box: Box
    score: float
    alarming: bool
    position_m: Point | None = Field(
        default=None,
        description="To the right of the camera and ahead of it, along the ground. "
        "It and the fields below are null where metres are not known.",
    )
    speed_mps: float | None = None
    heading_deg: float | None = Field(
        default=None,
        description="Clockwise from ahead, seen from above; null for someone who keeps still.",
    )
    height_m: float | None = Field(
        default=None, description="Of the top of the box; null if that is out of the picture."
    )

    @classmethod
    def of(cls, track: Track, scene: Scene, alarming: bool, placement: Placement | None) -> Self:
        box, score = scene.normalised_box(track.box_xyxy), round(track.score, 3)
        live = cls(id=track.id, box=box, score=score, alarming=alarming)
        if placement:
            right_m, ahead_m = placement.position_m
            live.position_m = round(right_m, 2), round(ahead_m, 2)
            live.speed_mps, live.heading_deg = round(placement.speed_mps, 2), placement.heading_deg
            live.height_m = placement.height_m and round(placement.height_m, 2)
        return live


class LiveFrame(BaseModel):
    """The last analysed pair, with the tracks of that very moment."""

    age_s: float
    pictures: dict[Sensor, str] = Field(description="A base64 JPEG of the view from each sensor.")
    tracks: list[LiveTrack]
