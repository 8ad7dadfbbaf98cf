"""Finds and reads the files of a set, whatever the letter case of their names."""

import re
from collections.abc import Collection
from pathlib import Path

from models.datasets.still import DatasetError


def find(folder: Path, *patterns: str) -> list[Path]:
    """What matches the first of the glob patterns that matches anything."""
    for pattern in patterns:
        any_case = re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", pattern)
        if found := sorted(
            path for path in folder.glob(any_case) if not _is_hidden(Path(path.name))
        ):
            return found
    return []


def find_below(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files in a folder or, if it has none, those in its subfolders, such as `train/`."""
    for pattern in ("*", "*/**/*"):
        files = (path for path in folder.glob(pattern) if path.suffix.lower() in suffixes)
        if shown := [path for path in files if not _is_hidden(path.relative_to(folder))]:
            return sorted(shown)
    return []


def name_within(folder: Path, path: Path) -> str:
    """A file's path from a folder, without its suffix: just the stem, unless it lies deeper."""
    return path.relative_to(folder).with_suffix("").as_posix()


def natural_order(name: str) -> list[int | str]:
    """Sorts frame2 before frame10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))]


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise DatasetError(f"{path} is not text in UTF-8") from None


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)
