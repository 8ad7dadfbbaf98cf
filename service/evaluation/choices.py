"""Checks and names the sets, files and sensors that the user chose."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from models.datasets import Still
from models.datasets.sets import FORMATS
from service.config.site import SENSORS, Sensor
from service.errors import InputError
from service.evaluation.modes import MODE_WORDS, Mode, possible_modes


def check_labelled(folder: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    if not any(find_labels(folder) for find_labels, _ in FORMATS):
        raise InputError(f"{folder} has no labels in the COCO, YOLO, VOC or MOT format")


def sensors_of(stills: Sequence[Still]) -> list[Sensor]:
    return [sensor for sensor in SENSORS if any(getattr(still, sensor) for still in stills)]


def chosen_modes(folder: Path, sensors: Collection[Sensor], use: Collection[Mode]) -> list[Mode]:
    """As for `detect`, `both` means whatever sensors there are."""
    possible = possible_modes(sensors)
    asked = {possible[-1] if mode == "both" else mode for mode in use}
    if lacking := asked.difference(possible):
        raise InputError(f"{folder} has no {MODE_WORDS[lacking.pop()]} pictures")
    return [mode for mode in possible if mode in asked or not asked]


def names_of(paths: Sequence[Path]) -> list[str]:
    """The last part of each path, or all of it where that would be ambiguous."""
    short = [path.absolute().name for path in paths]
    uses = Counter(short)
    return [name if uses[name] == 1 else str(path) for name, path in zip(short, paths, strict=True)]
