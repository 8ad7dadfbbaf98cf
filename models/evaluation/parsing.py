"""Reads a JSON file of a known shape."""

from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from models.datasets.files import read_text
from models.datasets.still import DatasetError

Shape = TypeVar("Shape")


def parse_json(path: Path, shape: TypeAdapter[Shape], meaning: str) -> Shape:
    try:
        return shape.validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"[{step!r}]" for step in first["loc"])
        cause = f"{where} {first['msg']}".strip()
        raise DatasetError(f"{path} is not {meaning}: {cause}") from None
