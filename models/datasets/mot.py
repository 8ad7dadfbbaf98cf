"""MOT truth: one text file for a clip, with a row for each person in each frame."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from detectors.boxes import Floats
from detectors.classes import person_classes
from models.datasets.classes import no_person_among, read_names
from models.datasets.files import find
from models.datasets.still import DatasetError, Label, boxes_of
from models.datasets.tables import Row, read_rows, whole

COLUMNS = {
    "frame": "fn|.*(fr|image).*",
    "id": "(?!.*frame).*(id|track|object|target).*",
    "left": "(?!.*(cx|xc|cent)).*(left|x).*",
    "top": "(?!.*(cy|yc|cent)).*(top|y).*",
    "width": ".*w.*",
    "height": ".*h.*",
}
# MOTChallenge's classes, unless a `labels.txt` beside the truth lists others.
STANDARD_NAMES = (
    "pedestrian, person on vehicle, car, bicycle, motorbike, non motorized vehicle, static person, "
    "distractor, occluder, occluder on the ground, occluder full, reflection, crowd"
)
# To find one of these is neither right nor wrong.
DISTRACTORS = {"person on vehicle", "static person", "distractor", "reflection", "crowd"}
# Rows of this length end in a place in the world, where shorter ones have a class and a visibility.
MOT15_COLUMNS = 10
NO_CLASS = -1


class Identified(NamedTuple):
    """The boxes (n, 4) in one frame, and whose they are (n,)."""

    ids: NDArray[np.int_]
    boxes_xyxy: Floats


NOBODY = Identified(np.empty(0, int), np.empty((0, 4)))


@dataclass(frozen=True)
class MotFrame:
    """The people (n) in one frame, and the regions that are not to be judged.

    `visibility` is the share of each person that shows, and `origins` are their file and line.
    """

    ids: NDArray[np.int_]
    people_xyxy: Floats
    ignored_xyxy: Floats
    visibility: Floats
    origins: tuple[str, ...]


def find_mot_truth(folder: Path) -> list[Path]:
    return find(folder, "gt.txt", "gt/gt.txt")


def read_mot(path: Path) -> dict[int, MotFrame]:
    """The truth by frame number, from 1 and in order. A frame with no row is left out."""
    rows = read_rows(path, COLUMNS)
    listed = find(path.parent, "labels.txt")
    names = read_names(listed[0], 1) if listed else dict(enumerate(STANDARD_NAMES.split(", "), 1))
    people = {NO_CLASS, *person_classes(names)}
    if len(people) == 1:
        raise DatasetError(no_person_among(names.values(), listed[0]))
    distractors = {n for n in names if re.sub("[_-]", " ", names[n].lower()) in DISTRACTORS}

    by_frame = defaultdict(list)
    for row in rows:
        frame = frame_of(row)
        flag, kind, visibility = _attributes(row, has_names=bool(listed))
        if kind != NO_CLASS and kind not in names:
            raise DatasetError(
                f"{row.origin}: class {kind} has no name; "
                f"{path.with_name('labels.txt')} must list the classes, which count from 1"
            )
        if kind in people or kind in distractors:
            left, top, width, height = row.values[2:6]
            ignored = flag == 0 or kind in distractors
            label = Label((left, top, left + width, top + height), row.origin, ignored)
            by_frame[frame].append((label, whole(row.values[1], "id", row.origin), visibility))
    return {frame: _frame(by_frame[frame]) for frame in sorted(by_frame)}


def frame_of(row: Row, first: int = 1) -> int:
    frame = whole(row.values[0], "frame", row.origin)
    if frame < first:
        raise DatasetError(f"{row.origin}: the frame is {frame}, but MOT frames count from 1")
    return frame


def id_fault(ids: NDArray[np.int_], origins: Sequence[str]) -> str | None:
    """Why the ids of one frame do not tell its people apart, if they do not."""
    seen = set()
    for id, origin in zip(ids.tolist(), origins, strict=True):
        if id < 0:
            return f"{origin}: the box has no id ({id})"
        if id in seen:
            return f"{origin}: the id {id} is used twice in one frame"
        seen.add(id)
    return None


def labels_id_fault(truth: Mapping[int, MotFrame]) -> str | None:
    """Why the labels do not say who is who from frame to frame, if they do not."""
    frames = [frame for frame in truth.values() if len(frame.ids)]
    for frame in frames:
        if fault := id_fault(frame.ids, frame.origins):
            return fault
    ids = [id for frame in frames for id in frame.ids.tolist()]
    if len(frames) > 1 and len(set(ids)) == len(ids):
        return f"{frames[1].origins[0]}: no id is used in more than one frame"
    return None


def _attributes(row: Row, has_names: bool) -> tuple[float, int, float]:
    """The flag that is 0 for a row to ignore, the class and the visibility."""
    given = row.values[6 : 7 if len(row.values) == MOT15_COLUMNS and not has_names else 9]
    flag, kind, visibility = given + [1, NO_CLASS, 1][len(given) :]
    return flag, whole(kind, "class", row.origin), visibility if visibility >= 0 else 1


def _frame(entries: list[tuple[Label, int, float]]) -> MotFrame:
    people = [entry for entry in entries if not entry[0].ignored]
    return MotFrame(
        ids=np.array([id for _, id, _ in people], int),
        people_xyxy=boxes_of([label for label, _, _ in people]),
        ignored_xyxy=boxes_of([label for label, _, _ in entries if label.ignored]),
        visibility=np.array([visibility for _, _, visibility in people], float),
        origins=tuple(label.origin for label, _, _ in people),
    )
