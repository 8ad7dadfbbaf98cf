"""Reads the boxes that some detector has already found."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, TypeAdapter, ValidationError

from detectors.boxes import Detections, Floats
from detectors.classes import person_classes
from models.datasets import DatasetError, Still
from models.datasets.files import read_text
from models.evaluation.kaist import read_result_rows
from models.evaluation.parsing import parse_json
from models.evaluation.truth import Truth

COCO_PERSON = 1
FIELDS = ("image_id", "category_id", "bbox", "score")

_Result = tuple[int | str, int, tuple[float, float, float, float], float]
_RESULT: TypeAdapter[_Result] = TypeAdapter(_Result)


class _Category(BaseModel):
    id: int
    name: str


class _Categories(BaseModel):
    categories: list[_Category] = []


def read_results(path: Path, truth: Truth) -> list[tuple[Still, Detections]]:
    """Each labelled still with its boxes. A `.json` file is COCO's; any other is KAIST's."""
    is_coco = path.suffix.lower() == ".json"
    ids, rows = _read_coco_rows(path, truth) if is_coco else read_result_rows(path)
    if len(bad := np.flatnonzero(~np.isfinite(rows).all(1) | (rows[:, 2:4] < 0).any(1))):
        raise DatasetError(
            f"{path}: a box of image {ids[bad[0]]!r} has a negative size, "
            "or a value that is not a number"
        )
    places = {str(still.image_id): place for place, still in enumerate(truth.stills)}
    try:
        owners = np.array([places[id] for id in ids], int)
    except KeyError as error:
        raise DatasetError(f"{path} has boxes for image {error}, which the labels lack") from None
    order = np.argsort(owners, kind="stable")
    ends = np.searchsorted(owners[order], np.arange(len(truth.stills) + 1))
    corners, sizes, scores = rows[order, :2], rows[order, 2:4], rows[order, 4]
    found = Detections(np.hstack([corners, corners + sizes]), scores)
    return [(still, found[ends[at] : ends[at + 1]]) for at, still in enumerate(truth.stills)]


def _read_coco_rows(path: Path, truth: Truth) -> tuple[list[str], Floats]:
    """A detector of one category finds people, whatever number it gives them."""
    results = _parse_results(path)
    if len({category for _, category, _, _ in results}) > 1:
        people = _person_categories(truth)
        results = [result for result in results if result[1] in people]
    rows = np.fromiter(((*box, score) for _, _, box, score in results), (float, 5), len(results))
    return [str(id) for id, _, _, _ in results], rows


def _parse_results(path: Path) -> list[_Result]:
    """Each object becomes a tuple as it is read, which halves the memory for a large file."""

    def shrink(fields: dict[str, Any]) -> _Result | None:
        if "image_id" not in fields:
            return None
        return _RESULT.validate_python(tuple(map(fields.get, FIELDS)))

    try:
        results = json.loads(read_text(path), object_hook=shrink)
    except json.JSONDecodeError as error:
        raise DatasetError(f"{path} is not JSON: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        field = FIELDS[int(first["loc"][0])]
        cause = f"a {field} is {first['input']!r:.60}: {first['msg']}"
        raise DatasetError(f"{path} is not COCO results: {cause}") from None
    if not isinstance(results, list) or not all(isinstance(each, tuple) for each in results):
        raise DatasetError(f"{path} is not COCO results: a list with {', '.join(FIELDS)} in each")
    return results


def _person_categories(truth: Truth) -> set[int]:
    listed = (
        parse_json(path, TypeAdapter(_Categories), "COCO labels") for path in truth.coco_files
    )
    names = {category.id: category.name for each in listed for category in each.categories}
    return set(person_classes(names)) or {COCO_PERSON}
