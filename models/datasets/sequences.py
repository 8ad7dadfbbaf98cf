"""A MOT sequence as stills: which picture is which frame, and what can be seen in it."""

import re
from collections.abc import Collection
from pathlib import Path

from calibration.homography import Size
from models.datasets.files import natural_order
from models.datasets.images import image_size
from models.datasets.mot import MotFrame, read_mot
from models.datasets.pictures import Pictures
from models.datasets.still import DatasetError, Label, Still
from models.datasets.videos import extract_frames

# MOT follows people behind obstacles. One picture cannot show someone more hidden than this.
LEAST_VISIBILITY = 0.2


def read_sequence(files: list[Path], pictures: Pictures) -> list[Still]:
    truth = read_mot(files[0])
    stills = _by_frame(pictures.stills, max(truth, default=0))
    if missing := truth.keys() - stills.keys():
        raise DatasetError(f"{files[0]} lists frame {min(missing)}, which has no picture")
    return _labelled(stills, truth)


def read_video(truth_file: Path, videos: dict[str, Path], sensors: Collection[str]) -> list[Still]:
    truth = read_mot(truth_file)
    stills, frames = extract_frames(videos, sensors)
    if (last := max(truth, default=0)) > frames:
        video = next(iter(videos.values()))
        raise DatasetError(f"{truth_file} lists frame {last}, but {video} ends at frame {frames}")
    return _labelled(stills, truth)


def _by_frame(stills: list[Still], last_frame: int) -> dict[int, Still]:
    """By the number that ends each name, from 0 or 1; by order, if they are not frame numbers."""
    stills = sorted(stills, key=lambda still: natural_order(str(still.image_id)))
    endings = [re.search(r"(\d+)\D*$", str(still.image_id)) for still in stills]
    numbers = [int(ending[1]) for ending in endings if ending]
    if len(set(numbers)) < len(stills) or min(numbers) > last_frame:
        return dict(enumerate(stills, 1))
    shift = int(min(numbers) == 0)
    return {number + shift: still for number, still in zip(numbers, stills, strict=True)}


def _labelled(stills: dict[int, Still], truth: dict[int, MotFrame]) -> list[Still]:
    size_wh = image_size(next(iter(stills.values())).reference)
    return [
        still.labelled(_labels(truth[frame], size_wh)) if frame in truth else still
        for frame, still in stills.items()
    ]


def _labels(frame: MotFrame, size_wh: Size) -> list[Label]:
    """MOT boxes take in the whole person, so they are cut to the picture, if they reach it."""
    labels = [Label(tuple(box), "", ignored=True) for box in frame.ignored_xyxy]
    for box, visibility, origin in zip(
        frame.people_xyxy, frame.visibility, frame.origins, strict=True
    ):
        cut = box.clip(0, size_wh * 2)
        shown = cut if all(cut[2:] > cut[:2]) else box
        labels.append(Label(tuple(shown), origin, visibility < LEAST_VISIBILITY))
    return labels
