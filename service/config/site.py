"""The settings of a site. Paths are relative to the `folder` in the validation context."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote, unquote

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from alarms.rules import Priority
from alarms.zones import Zone
from calibration.homography import Calibration, read_calibration
from detectors.tracking.tracks import Carry, Point

Sensor = Literal["rgb", "thermal"]
SENSORS: tuple[Sensor, ...] = ("rgb", "thermal")
SENSOR_WORDS: dict[Sensor, str] = {"rgb": "colour", "thermal": "thermal"}
LOWEST_FPS, DEFAULT_FPS, HIGHEST_FPS = 1, 10, 120

# The password may hold any character, so the host starts after the last "@".
_STREAM_URL = re.compile(r"(rtsps?)://(?:([^:]*)(?::(.*))?@)?([^@]+)", re.IGNORECASE)


def _check_camera_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w .-]{0,63}", name):
        raise ValueError("a camera's name is up to 64 letters, digits, spaces, '.', '-' and '_'")
    return name


def _check_corners(corners: list[Point]) -> list[Point]:
    Zone("", corners)
    return corners


def _resolve(path: str, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / Path(path).expanduser()


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class SourceSettings(Settings):
    """One sensor: an RTSP stream, a video file or a folder of pictures."""

    url: Annotated[str, Field(min_length=1, repr=False)]
    username: str | None = None
    password: SecretStr | None = None
    transport: Literal["tcp", "udp"] = "tcp"
    fps: Annotated[float | None, Field(gt=0, le=HIGHEST_FPS)] = None

    @model_validator(mode="before")
    @classmethod
    def _expand_short_form(cls, value: Any) -> Any:
        return {"url": value} if isinstance(value, str) else value

    @field_validator("url")
    @classmethod
    def _locate(cls, url: str, info: ValidationInfo) -> str:
        if _STREAM_URL.fullmatch(url):
            return url
        if "://" in url:
            raise ValueError("a source is an rtsp:// address, a video file or a folder of pictures")
        return str(_resolve(url, info))

    @property
    def path(self) -> Path | None:
        return None if _STREAM_URL.fullmatch(self.url) else Path(self.url)

    @property
    def address(self) -> str:
        """The stream's address, with its credentials encoded exactly once. Never shown."""
        match = _STREAM_URL.fullmatch(self.url)
        assert match
        scheme, username, password, rest = match.groups("")
        username = self.username or unquote(username)
        password = self.password.get_secret_value() if self.password else unquote(password)
        login = f"{quote(username, safe='')}:{quote(password, safe='')}@" if username else ""
        return f"{scheme.lower()}://{login}{rest}"


class RuleSettings(Settings):
    kind: Literal["intrusion"]
    zone: str
    priority: Priority = "high"


class CameraSettings(Settings):
    rgb: SourceSettings | None = None
    thermal: SourceSettings | None = None
    calibration: Calibration | None = None
    fps: Annotated[float, Field(ge=LOWEST_FPS, le=HIGHEST_FPS)] = DEFAULT_FPS
    zones: dict[
        Annotated[str, Field(min_length=1, max_length=64)],
        Annotated[list[Point], AfterValidator(_check_corners)],
    ] = {}
    rules: list[RuleSettings] = []
    mount: Literal["fixed", "moving"] = "fixed"
    carry: Carry = "kalman"
    behaviour: bool = True
    foreground: bool = False

    @field_validator("calibration", mode="before")
    @classmethod
    def _read_calibration(cls, path: Any, info: ValidationInfo) -> Calibration | None:
        if path is None or isinstance(path, Calibration):
            return path
        return read_calibration(_resolve(str(path), info))

    @field_validator("rules")
    @classmethod
    def _check_rules(cls, rules: list[RuleSettings], info: ValidationInfo) -> list[RuleSettings]:
        zones, named = info.data.get("zones"), [rule.zone for rule in rules]
        for name in named:
            if zones is not None and name not in zones:
                known = ", ".join(zones) or "none"
                raise ValueError(f"there is no zone '{name}' (this camera's zones: {known})")
            if named.count(name) > 1:
                raise ValueError(f"the zone '{name}' has two intrusion rules")
        return rules

    @model_validator(mode="after")
    def _check_sources(self) -> Self:
        if not self.sources:
            raise ValueError("a camera needs an `rgb` source, a `thermal` one, or both")
        return self

    @property
    def sources(self) -> dict[Sensor, SourceSettings]:
        return {sensor: source for sensor in SENSORS if (source := getattr(self, sensor))}

    @property
    def files(self) -> dict[Sensor, SourceSettings]:
        """The sources that are recordings."""
        return {sensor: source for sensor, source in self.sources.items() if source.path}

    def zone(self, name: str) -> Zone:
        return Zone(name, self.zones[name])


class DetectorSettings(Settings):
    """What finds people for the whole site, and what it runs on."""

    detector: Annotated[str, Field(min_length=1)] = "cnn"
    provider: Annotated[str, Field(min_length=1)] = "cpu"

    @field_validator("detector")
    @classmethod
    def _locate(cls, name: str, info: ValidationInfo) -> str:
        """A bare word is a shipped detector, and anything else a file."""
        return name if name.isalpha() else str(_resolve(name, info))


class Site(DetectorSettings):
    version: Literal[1] = 1
    cameras: Annotated[
        dict[Annotated[str, AfterValidator(_check_camera_name)], CameraSettings],
        Field(min_length=1),
    ]
