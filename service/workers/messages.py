"""What crosses between the API process and a worker."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from service.config.site import CameraSettings
from service.records import Alarm, CameraStatus, LiveFrame

if TYPE_CHECKING:  # the API process does without the video libraries
    from service.cameras.live import Feed

FAULT = "fault:"


@dataclass(frozen=True)
class Assignment:
    """A camera for a worker to watch, and where its incidents stood when it was last watched."""

    name: str
    settings: CameraSettings
    data: Path
    feeds: "list[Feed] | None" = None  # in place of the sources that the settings name
    people_by_incident: dict[str, int] = field(default_factory=dict)
    unwatched_s: float = 0.0

    def idle_status(self) -> CameraStatus:
        sensors = list(self.settings.sources)
        return CameraStatus(name=self.name, sensors=sensors, zones=self.settings.zones)


@dataclass(frozen=True)
class Report:
    """An incident or a fault began, or a further person joined one."""

    key: str
    alarm: Alarm
    snapshot: bytes | None = None


@dataclass(frozen=True)
class AllClear:
    camera: str
    key: str
    at: datetime


@dataclass(frozen=True)
class FrameRequest:
    camera: str


@dataclass(frozen=True)
class FrameReply:
    camera: str
    frame: LiveFrame | None


FromWorker = Report | AllClear | CameraStatus | FrameReply
