"""Pascal VOC labels: an XML file for each picture."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, parse

from detectors.classes import person_classes
from models.datasets.classes import no_person_among
from models.datasets.files import find, find_below
from models.datasets.pictures import Pictures, beside_pictures
from models.datasets.still import DatasetError, Label, Still

EDGES = ("xmin", "ymin", "xmax", "ymax")


def find_voc(folder: Path) -> list[Path]:
    homes = find(folder, "annotations") + find(folder, "labels")
    files = [path for home in homes for path in find_below(home, {".xml"})]
    return files or beside_pictures(folder, ".xml")


def read_voc(files: list[Path], pictures: Pictures) -> list[Still]:
    """The pictures that have a file. A `difficult` person is a region to ignore."""
    stills, classes = [], set()
    for path in files:
        root = _parse(path)
        still = pictures.of_label_file(path, _text(root, "filename"))
        objects = root.findall("object")
        names = {index: _text(element, "name") for index, element in enumerate(objects)}
        classes |= set(names.values())
        labels = [_label(objects[i], f"{path}, object {i + 1}") for i in person_classes(names)]
        width, height = (_number(root, f"size/{s}", str(path), "0") for s in ("width", "height"))
        stills.append(still.labelled(labels, (round(width), round(height))))
    if classes and not person_classes({name: name for name in classes}):
        raise DatasetError(no_person_among(classes, files[0].parent))
    return stills


def _parse(path: Path) -> Element:
    try:
        root = parse(path).getroot()
    except (ParseError, LookupError, ValueError) as error:
        raise DatasetError(f"{path} is not XML: {error}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "annotation":
        raise DatasetError(f"{path} is not VOC labels: it holds <{root.tag}>, not <annotation>")
    return root


def _label(person: Element, origin: str) -> Label:
    """The person's own box, not that of a `part` such as the head."""
    left, top, right, bottom = (_number(person, f"bndbox/{edge}", origin) for edge in EDGES)
    difficult = _text(person, "difficult").lower() in ("1", "1.0", "true", "yes")
    return Label((left, top, right, bottom), origin, difficult)


def _text(element: Element, tag: str) -> str:
    return element.findtext(tag, "").strip()


def _number(element: Element, tag: str, origin: str, default: str = "") -> float:
    text = _text(element, tag) or default
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", text):
        problem = f"is {text!r:.40}, not a plain number" if text else "is missing"
        raise DatasetError(f"{origin}: {tag} {problem}")
    return float(text)
