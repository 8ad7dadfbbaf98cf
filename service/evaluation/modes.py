"""Modes: the choices of sensors with which a detector is scored."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Literal, TypeVar

from detectors.picture import FramePair
from detectors.view import View
from service.config.site import SENSOR_WORDS, Sensor

Mode = Literal["rgb", "thermal", "both"]
MODE_SENSORS: dict[Mode, tuple[Sensor, ...]] = {
    "rgb": ("rgb",),
    "thermal": ("thermal",),
    "both": ("rgb", "thermal"),
}
MODE_WORDS: dict[Mode, str] = {
    "rgb": SENSOR_WORDS["rgb"],
    "thermal": SENSOR_WORDS["thermal"],
    "both": "both",
}

Seen = TypeVar("Seen", FramePair, View)


def only(seen: Seen, mode: Mode) -> Seen:
    """Leave out the other sensor. A view keeps its coordinates, which are those of the labels."""
    return replace(
        seen,
        rgb=None if mode == "thermal" else seen.rgb,
        thermal=None if mode == "rgb" else seen.thermal,
    )


def shared_mode(modes: Iterable[Mode]) -> Mode | None:
    """The one mode that they all are, if they are."""
    distinct = set(modes)
    return distinct.pop() if len(distinct) == 1 else None


def possible_modes(sensors: Collection[Sensor]) -> list[Mode]:
    """The last one uses every sensor."""
    return [mode for mode, needed in MODE_SENSORS.items() if set(needed) <= set(sensors)]
