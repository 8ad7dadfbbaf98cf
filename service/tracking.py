"""`duskwatch track`: the tracker alone, on the detections in a MOT file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from detectors.boxes import NOBODY, Detections
from detectors.tracking.tracker import Tracker
from detectors.tracking.tracks import Scene
from models.datasets import DatasetError
from models.datasets.mot_results import read_detections, track_line
from service.errors import InputError, as_input_error


@dataclass(frozen=True)
class Tracked:
    detections: int
    tracks: int
    notices: list[str]


@as_input_error(DatasetError)
def track_file(source: Path, fps: float, out: Path) -> Tracked:
    """Write the tracks in MOT format. `out` is not touched until they are all known."""
    if out.exists() and out.samefile(source):
        raise InputError(f"--out would overwrite the detections in {source}")
    read = read_detections(source)
    boxes = Detections.join(list(read.frames.values())).boxes_xyxy
    # The tracker's picture is the least that holds the origin and every box.
    origin = np.tile(np.floor(boxes[:, :2].min(0, initial=0)), 2)
    width, height = np.ceil((boxes - origin)[:, 2:].max(0, initial=1)).astype(int).tolist()
    frames = {n: Detections(own.boxes_xyxy - origin, own.scores) for n, own in read.frames.items()}
    lines, ids = [], set()
    for number, scene in _scenes(frames, fps, (width, height)):
        for track in scene.tracks:
            box = tuple((track.box_xyxy + origin).tolist())
            lines.append(track_line(number, track.id, box, track.score))
            ids.add(track.id)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text("".join(lines), "utf-8")
    return Tracked(len(boxes), len(ids), read.notices)


def _scenes(
    frames: Mapping[int, Detections], fps: float, size_wh: tuple[int, int]
) -> Iterator[tuple[int, Scene]]:
    """Frames with no detections are stepped through too, for as long as anyone is followed."""
    tracker, first = Tracker(), min(frames, default=0)
    for start, end in pairwise([*frames, max(frames, default=0) + 1]):
        for number in range(start, end):
            expected = tracker.predict((number - first) / fps, size_wh)
            scene = tracker.update(frames.get(number, NOBODY))
            yield number, scene
            if number > start and not expected and not scene.tracks:
                break
