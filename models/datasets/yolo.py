"""YOLO labels: a text file for each picture, with boxes or polygons as shares of its size."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from detectors.boxes import Floats
from detectors.classes import person_classes
from models.datasets.classes import no_person_among, read_names
from models.datasets.files import find, find_below, read_text
from models.datasets.images import image_size
from models.datasets.pictures import Pictures, beside_pictures
from models.datasets.still import DatasetError, Label, Still
from models.datasets.tables import Row, read_rows, whole

NAMES_FILES = ("data.y*ml", "dataset.y*ml", "classes.txt", "*.names", "_darknet.labels")
COLUMNS = {
    "class": ".*(class|label|cat|cls|id).*",
    "centre x": "(?!.*(min|left|1)).*x.*",
    "centre y": "(?!.*(min|top|1)).*y.*",
    "width": ".*w.*",
    "height": ".*h.*",
}
# A box alone, one with a score or a track's id, and one with COCO's 17 keypoints.
BOX_ROW_LENGTHS = (5, 6, 56)
# A box may overhang the edge, but a larger value than this is in pixels or per cent.
LARGEST_SHARE = 2


@dataclass(frozen=True)
class _Classes:
    source: Path
    names: dict[int, str]
    has_keypoints: bool = False


def find_yolo(folder: Path) -> list[Path]:
    """The label files in `labels/`, in the twin of a folder `images/val`, or by the pictures."""
    homes = find(folder, "labels")
    if folder.parent.name == "images":
        homes.append(folder.parent.with_name("labels") / folder.name)
    files = [path for home in homes for path in _label_files(home)]
    return files or beside_pictures(folder, ".txt")


def read_yolo(files: list[Path], pictures: Pictures) -> list[Still]:
    """Every picture: one with no file, like one with an empty file, shows no people."""
    classes = _find_classes(files[0].parent, pictures.folder)
    people = set(person_classes(classes.names)) if classes else {0}
    if classes and not people:
        raise DatasetError(no_person_among(classes.names.values(), classes.source))
    labelled = {}
    for path in files:
        still = pictures.of_label_file(path)
        rows = [row for row in read_rows(path, COLUMNS) if _class_of(row, classes) in people]
        if rows:
            scale = image_size(still.reference) * 2
            labels = [Label(tuple(_box(row, classes) * scale), row.origin) for row in rows]
            labelled[still.image_id] = still.labelled(labels)
    return [labelled.get(still.image_id, still) for still in pictures.stills]


def _label_files(home: Path) -> list[Path]:
    """LabelImg keeps its list of classes among the labels."""
    return [path for path in find_below(home, {".txt"}) if path.name.lower() != "classes.txt"]


def _find_classes(labels: Path, folder: Path) -> _Classes | None:
    """The nearest list of names. A split's is one or two folders above it."""
    for place in (labels, labels.parent, folder, *folder.resolve().parents[:2]):
        for path in find(place, *NAMES_FILES):
            is_yaml = path.suffix.lower() in (".yaml", ".yml")
            return _read_yaml(path) if is_yaml else _Classes(path, read_names(path, 0))
    return None


def _read_yaml(path: Path) -> _Classes:
    try:
        settings = YAML(typ="safe").load(read_text(path))
        names = settings["names"]
        pairs = enumerate(names) if isinstance(names, list) else names.items()
        return _Classes(path, {int(n): str(name) for n, name in pairs}, "kpt_shape" in settings)
    except (YAMLError, AttributeError, KeyError, TypeError, ValueError):
        raise DatasetError(f"{path} is not YAML in UTF-8 with the classes under `names`") from None


def _class_of(row: Row, classes: _Classes | None) -> int:
    number = whole(row.values[0], "class", row.origin)
    if classes is None and number != 0:
        raise DatasetError(
            f"{row.origin}: class {number} has no name; "
            "list the classes in classes.txt or data.yaml, to say which is the person"
        )
    if classes and number not in classes.names:
        raise DatasetError(f"{row.origin}: class {number} is not in {classes.source}")
    return number


def _box(row: Row, classes: _Classes | None) -> Floats:
    """The corners, as shares of the picture's size."""
    values = np.array(row.values[1:])
    if len(row.values) in BOX_ROW_LENGTHS or (classes and classes.has_keypoints):
        values = values[:4]
        corners = values[:2] - values[2:] / 2, values[:2] + values[2:] / 2
    elif len(values) % 2 == 0:
        corners = values.reshape(-1, 2).min(0), values.reshape(-1, 2).max(0)
    else:
        raise DatasetError(f"{row.origin}: {len(values)} numbers are neither a box nor a polygon")
    if values.max() > LARGEST_SHARE:
        raise DatasetError(
            f"{row.origin}: {values.max():g} is outside the picture, "
            "since YOLO labels are shares of its size, from 0 to 1"
        )
    return np.concatenate(corners)
