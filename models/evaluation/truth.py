"""The labels that a results file is scored against, which need no pictures."""

from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from models.datasets import DatasetError, Still, check_stills, read_stills
from models.datasets.coco import find_coco, read_coco
from models.datasets.files import find_below
from models.datasets.images import IMAGE_SUFFIXES
from models.datasets.pictures import Pictures
from models.evaluation.kaist import is_kaist, read_reasonable


@dataclass(frozen=True)
class Truth:
    """`coco_files` are the labels' files, if they are in that format."""

    stills: list[Still]
    coco_files: list[Path]
    subset: str | None = None


class _NoPictures(Pictures):
    """Takes the labels' word that each picture exists."""

    def __init__(self) -> None:
        self.stills = []

    def called(self, file_name: str, subset: str = "") -> Still:
        return Still(PureWindowsPath(file_name).stem, None, None)


def read_truth(path: Path) -> Truth:
    """From a set's folder, with its pictures if it has any, or from a file of labels."""
    files = [path] if path.is_file() else find_coco(path)
    if files and is_kaist(files[0]):
        return Truth(read_reasonable(files[0]), files, "reasonable")
    if not files or find_below(path, IMAGE_SUFFIXES):
        stills = read_stills(path)
        check_stills(stills)
        return Truth(stills, files)
    stills = read_coco(files, _NoPictures())
    if fault := next((fault for still in stills for fault in still.faults), None):
        raise DatasetError(fault)
    return Truth(stills, files)
