"""Which of a model's or a data set's classes are people."""

from collections.abc import Mapping
from typing import TypeVar

Key = TypeVar("Key")

PERSON_NAMES = ("person", "persons", "people", "pedestrian", "pedestrians", "human", "humans")


def person_classes(names: Mapping[Key, str]) -> list[Key]:
    """The keys of the classes whose names mean a person, in any letter case."""
    return [key for key, name in names.items() if name.strip().lower() in PERSON_NAMES]
