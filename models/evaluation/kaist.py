"""The KAIST benchmark's labels, as its "reasonable" subset, and its format for results."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from pydantic import BaseModel, TypeAdapter

from detectors.boxes import Floats
from models.datasets.files import read_text
from models.datasets.still import DatasetError, Label, Still
from models.evaluation.parsing import parse_json

# Hwang et al. 2015. Everyone else is a region to ignore.
LEAST_HEIGHT_PX = 55
MOST_OCCLUSION = 1
MARGIN_PX = 5
PERSON_CATEGORY = 1
RESULT_COLUMNS = ("image_id + 1", "x", "y", "width", "height", "score")


class _Image(BaseModel):
    id: int
    width: float
    height: float


class _Annotation(BaseModel):
    image_id: int
    category_id: int
    bbox: tuple[float, float, float, float]
    height: float
    occlusion: int
    ignore: bool = False


class _Labels(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]


def is_kaist(path: Path) -> bool:
    """KAIST's labels are like COCO's, but name their pictures by `im_name`."""
    content = path.read_bytes()
    return b'"im_name"' in content and b'"occlusion"' in content


def read_reasonable(path: Path) -> list[Still]:
    labels = parse_json(path, TypeAdapter(_Labels), "KAIST labels")
    images, by_image = {image.id: image for image in labels.images}, defaultdict(list)
    for index, each in enumerate(labels.annotations):
        origin = f"{path}, annotations[{index}]"
        if each.image_id not in images:
            raise DatasetError(f"{origin}: there is no image with the id {each.image_id}")
        x, y, width, height = each.bbox
        ignored = not _is_reasonable(each, images[each.image_id])
        by_image[each.image_id].append(Label((x, y, x + width, y + height), origin, ignored))
    return [Still(id, None, None).labelled(by_image[id]) for id in images]


def read_result_rows(path: Path) -> tuple[list[str], Floats]:
    """Each box's image id, and its row (n, 5) of x, y, width, height and score."""
    lines = [line for line in read_text(path).splitlines() if line.strip()]
    layout = np.dtype([("number", int), ("box", float, len(RESULT_COLUMNS) - 1)])
    try:
        rows = np.loadtxt(lines, layout, None, ",", ndmin=1) if lines else np.empty(0, layout)
    except ValueError as error:
        cause = str(error).partition(";")[0]
        raise DatasetError(f"{path} is not rows of {', '.join(RESULT_COLUMNS)}: {cause}") from None
    return list(map(str, (rows["number"] - 1).tolist())), rows["box"]


def _is_reasonable(person: _Annotation, image: _Image) -> bool:
    x, y, width, height = person.bbox
    return (
        person.category_id == PERSON_CATEGORY
        and not person.ignore
        and person.height >= LEAST_HEIGHT_PX
        and person.occlusion <= MOST_OCCLUSION
        and min(x, y, image.width - x - width, image.height - y - height) >= MARGIN_PX
    )
