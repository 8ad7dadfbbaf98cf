"""Finds sets, and reads each in whichever format its labels have."""

from collections.abc import Callable
from pathlib import Path

from models.datasets.coco import find_coco, read_coco
from models.datasets.mot import find_mot_truth
from models.datasets.pictures import SENSORS, Pictures
from models.datasets.sequences import read_sequence, read_video
from models.datasets.still import DatasetError, Still
from models.datasets.videos import find_videos
from models.datasets.voc import find_voc, read_voc
from models.datasets.yolo import find_yolo, read_yolo

# How each format's files are found and read. Where a set has several, the first is used.
FORMATS: tuple[
    tuple[Callable[[Path], list[Path]], Callable[[list[Path], Pictures], list[Still]]], ...
] = (
    (find_coco, read_coco),
    (find_mot_truth, read_sequence),
    (find_voc, read_voc),
    (find_yolo, read_yolo),
)
# Deep enough for MOT17/train/MOT17-02, given the folder that holds MOT17.
SEARCH_DEPTH = 3


def find_sets(root: Path) -> list[Path]:
    """The labelled sets in a folder, or else the folder itself."""
    return _labelled_in(root, SEARCH_DEPTH) or [root]


def list_stills(folder: Path, sensors: tuple[str, ...] = SENSORS) -> list[Still]:
    """Every picture of the given sensors, without reading any labels. Each id is a stem."""
    return Pictures(folder, sensors).stills


def read_stills(folder: Path, sensors: tuple[str, ...] = SENSORS) -> list[Still]:
    """The pictures of the given sensors, with their labels if the set has any."""
    truth, videos = find_mot_truth(folder), find_videos(folder)
    if truth and videos and not find_coco(folder):
        if not videos.keys() & sensors:
            raise DatasetError(f"{folder} has no {' or '.join(sensors)} video")
        return read_video(truth[0], videos, sensors)
    pictures = Pictures(folder, sensors)
    for find_labels, read in FORMATS:
        if files := find_labels(folder):
            return read(files, pictures)
    return pictures.stills


def _labelled_in(folder: Path, depth: int) -> list[Path]:
    if any(find_labels(folder) for find_labels, _ in FORMATS):
        return [folder]
    children = sorted(path for path in folder.glob("[!.]*") if path.is_dir()) if depth else []
    return [found for child in children for found in _labelled_in(child, depth - 1)]
