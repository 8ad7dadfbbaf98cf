"""What an evaluation found. These models are the format of `report.json`."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, computed_field

from detectors.boxes import Box
from models.evaluation.events import AlarmFigures
from models.evaluation.faults import Fault
from models.evaluation.metrics import CURVE_FALSE_RATES, CURVE_RECALLS, Figures
from models.evaluation.mistakes import Kind
from models.evaluation.tracking import TrackFigures
from service.config.site import Sensor
from service.evaluation.modes import Mode

# Called with what is being done, how much of it is done, and how much there is, if that is known.
OnProgress = Callable[[str, float, float | None], None]


def quietly(task: str, done: float, total: float | None) -> None:
    """Shows no progress."""


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal, or that UTF-8 cannot hold."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


Name = Annotated[str, BeforeValidator(printable)]


class Exhibit(BaseModel):
    """One of the worst errors. Its JPEG goes into the page alone."""

    kind: Kind
    picture: Name
    box_xyxy: Box
    score: float | None
    jpeg: Annotated[bytes | None, Field(exclude=True, repr=False)]


class Row(BaseModel):
    """One detector with one choice of sensors, and on video at one step of the ladder."""

    detector: Name
    sensors: Mode | None
    step: str | None = None
    figures: Figures
    mistakes: list[Exhibit] = []


class FaultRow(BaseModel):
    """AP50 with one fault on one sensor."""

    detector: Name
    sensor: Sensor
    fault: Fault
    faulty_alone: float
    sound_alone: float
    both: float

    @property
    def gain(self) -> float:
        return self.both - max(self.faulty_alone, self.sound_alone)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def worse(self) -> bool:
        return self.gain < 0


class TrackingRow(BaseModel):
    """The live pipeline with one detector and one choice of sensors, or one file of tracks.

    `tracks` is None where the labels have no ids, and `alarms` for a file.
    """

    detector: Name
    sensors: Mode | None
    frames: int
    tracks: TrackFigures | None
    alarms: AlarmFigures | None = None


class Section(BaseModel):
    """One set of stills, one clip, or several clips together."""

    name: Name
    rows: list[Row]
    faults: list[FaultRow] = []
    tracking: list[TrackingRow] = []
    notes: list[Name] = []


class Report(BaseModel):
    version: Literal[1] = 1
    curve_recalls: list[float] = CURVE_RECALLS.tolist()
    curve_false_rates: list[float] = CURVE_FALSE_RATES.round(6).tolist()
    sets: list[Section]
