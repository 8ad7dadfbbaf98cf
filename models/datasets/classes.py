"""Lists of class names."""

from collections.abc import Iterable
from pathlib import Path

from models.datasets.files import read_text


def read_names(path: Path, first: int) -> dict[int, str]:
    """A name on each line, numbered from `first`."""
    return dict(enumerate(filter(None, map(str.strip, read_text(path).splitlines())), first))


def no_person_among(names: Iterable[str], source: Path) -> str:
    listed = ", ".join(map(repr, sorted(set(names)))) or "there are none"
    return f"no class in {source} is a person: rename the right one `person` ({listed:.200})"
