"""COCO labels: one JSON file for a set, or one for each of its subsets."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ValidationError

from detectors.classes import person_classes
from models.datasets.classes import no_person_among
from models.datasets.files import find
from models.datasets.pictures import Pictures
from models.datasets.still import DatasetError, Label, Still

LABELS_FILE = "labels.json"
# After Duskwatch's own name come Roboflow's, Label Studio's and CVAT's.
FILE_NAMES = (
    LABELS_FILE,
    "_annotations.coco.json",
    "result.json",
    "annotations/instances*.json",
    "instances*.json",
    "annotations.json",
)


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None


class _Annotation(BaseModel):
    id: int | str | None = None
    image_id: int | str
    category_id: int
    bbox: tuple[float, float, float, float]
    iscrowd: bool | None = None
    ignore: bool | None = None


class _Category(BaseModel):
    id: int
    name: str


class _Labels(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation] = []
    categories: list[_Category] = []


def find_coco(folder: Path) -> list[Path]:
    return find(folder, *FILE_NAMES)


def read_coco(files: list[Path], pictures: Pictures) -> list[Still]:
    """The pictures that the files list. Each file numbers its own, so several go by name."""
    return [still for path in files for still in _read(path, pictures, len(files) == 1)]


def _read(path: Path, pictures: Pictures, keep_ids: bool) -> list[Still]:
    labels = _parse(path)
    names = {category.id: category.name for category in labels.categories}
    others = names.keys() - person_classes(names)
    by_image = defaultdict(list)
    for index, each in enumerate(labels.annotations):
        if each.category_id not in others:
            x, y, width, height = each.bbox
            where = f"annotations[{index}]" if each.id is None else f"annotation {each.id}"
            box = x, y, x + width, y + height
            label = Label(box, f"{path}, {where}", bool(each.iscrowd or each.ignore))
            by_image[str(each.image_id)].append(label)

    stills = []
    subset = path.stem.partition("_")[2]
    for image in labels.images:
        still = pictures.called(image.file_name, subset)
        if still is None:
            raise DatasetError(f"{path} lists {image.file_name}, which is missing")
        size_wh = round(image.width or 0), round(image.height or 0)
        still = still.labelled(by_image.get(str(image.id), []), size_wh)
        stills.append(replace(still, image_id=image.id) if keep_ids else still)

    listed = Counter(str(image.id) for image in labels.images)
    faults = [f"{path} has two images with the id {id}" for id in listed if listed[id] > 1]
    faults += [
        f"{found[0].origin}: there is no image with the id {id}"
        for id, found in by_image.items()
        if id not in listed
    ]
    if labels.annotations and names and others == names.keys():
        faults.append(no_person_among(names.values(), path))
    return [replace(first, faults=(*faults, *first.faults)) for first in stills[:1]] + stills[1:]


def _parse(path: Path) -> _Labels:
    try:
        return _Labels.model_validate_json(path.read_text("utf-8-sig", errors="replace"))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise DatasetError(f"{path} is not COCO labels: {where} {first['msg']}") from error
