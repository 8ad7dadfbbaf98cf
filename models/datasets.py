"""Still-image sets: `rgb/` and `thermal/` paired by file stem, with optional COCO labels."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from pydantic import BaseModel, ValidationError

from detectors.boxes import Floats
from detectors.pixels import Pixels, to_eight_bits

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
LABELS_FILE = "labels.json"


class DatasetError(ValueError):
    """A folder of images or labels cannot be used; the message says why."""


@dataclass(frozen=True)
class Still:
    """One picture or pair, with its people and the regions that are not to be judged."""

    image_id: int | str
    rgb: Path | None
    thermal: Path | None
    people_xyxy: Floats = field(default_factory=lambda: np.empty((0, 4)))
    ignored_xyxy: Floats = field(default_factory=lambda: np.empty((0, 4)))


class _Image(BaseModel):
    id: int | str
    file_name: str


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int
    bbox: tuple[float, float, float, float]
    iscrowd: bool = False


class _Category(BaseModel):
    id: int
    name: str


class _Labels(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation] = []
    categories: list[_Category] = []


def list_images(folder: Path) -> list[Path]:
    """The pictures in a folder, leaving out hidden files such as macOS's `._name.jpg`."""
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in IMAGE_SUFFIXES)


def read_image(path: Path, colour: bool) -> Pixels:
    """An 8-bit RGB or grey picture."""
    mode = cv2.IMREAD_COLOR_RGB if colour else cv2.IMREAD_GRAYSCALE
    picture = cv2.imread(path, mode | cv2.IMREAD_ANYDEPTH)
    if picture is None:
        raise DatasetError(f"{path} is damaged or is not a picture")
    return to_eight_bits(picture)


def find_sets(root: Path) -> list[Path]:
    """The labelled sets in a folder, or else the folder itself."""
    return sorted(labels.parent for labels in root.glob(f"*/{LABELS_FILE}")) or [root]


def read_stills(folder: Path, sensors: tuple[str, ...] = ("rgb", "thermal")) -> list[Still]:
    """Every picture of the given sensors. With labels, only the pictures that they list."""
    if not folder.is_dir():
        raise DatasetError(f"{folder} is not a folder")
    rgb, thermal = (
        {path.stem: path for path in list_images(folder / sensor)} if sensor in sensors else {}
        for sensor in ("rgb", "thermal")
    )
    if not rgb and not thermal:
        raise DatasetError(f"no pictures in {' or '.join(str(folder / s) for s in sensors)}")
    if not (folder / LABELS_FILE).exists():
        return [Still(stem, rgb.get(stem), thermal.get(stem)) for stem in sorted(rgb | thermal)]

    labels = _read_labels(folder / LABELS_FILE)
    others = {c.id for c in labels.categories if c.name.lower() not in ("person", "pedestrian")}
    boxes = defaultdict(list)
    for annotation in labels.annotations:
        if annotation.category_id not in others:
            x, y, width, height = annotation.bbox
            boxes[annotation.image_id, annotation.iscrowd].append((x, y, x + width, y + height))
    stills = []
    for image in labels.images:
        stem = Path(image.file_name).stem
        if stem not in rgb and stem not in thermal:
            raise DatasetError(f"{folder / LABELS_FILE} lists {image.file_name}, which is missing")
        people, ignored = (np.reshape(boxes[image.id, crowd], (-1, 4)) for crowd in (False, True))
        stills.append(Still(image.id, rgb.get(stem), thermal.get(stem), people, ignored))
    return stills


def _read_labels(path: Path) -> _Labels:
    try:
        return _Labels.model_validate_json(path.read_text("utf-8-sig", errors="replace"))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise DatasetError(f"{path} is not COCO labels: {where} {first['msg']}") from error
