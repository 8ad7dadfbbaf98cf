"""MOT results: what a detector or a tracker found, with a row for each box in each frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from detectors.boxes import Box, Detections, Floats, areas
from models.datasets.mot import COLUMNS, Identified, frame_of, id_fault
from models.datasets.still import DatasetError
from models.datasets.tables import Row, read_rows, whole

FARTHEST_PX = 1e6
NO_SCORE = -1
# A probability that was rounded or quantised can pass 1 by a little.
HIGHEST_PROBABILITY = 1.01
# DPM's margins stay under 5 in MOT16, and nobody keeps only detections under 10 per cent.
HIGHEST_MARGIN = 10


@dataclass(frozen=True)
class DetectionFile:
    """The detections by frame number, in order, and what had to be assumed to read them."""

    frames: dict[int, Detections]
    notices: list[str]


def read_detections(path: Path) -> DetectionFile:
    """Ids are passed over, and frames may count from 0. The order of the rows changes nothing."""
    rows = read_rows(path, COLUMNS)
    numbers, boxes = np.array([frame_of(row, first=0) for row in rows], int), _boxes(rows)
    given = np.array([row.values[6] if len(row.values) > 6 else NO_SCORE for row in rows], float)
    scores, notices = _probabilities(given)
    order = np.lexsort((*boxes.T, -scores))
    order = order[areas(boxes[order]) > 0]
    if flat := len(rows) - len(order):
        notices.append(f"Boxes with no area were left out: {flat}.")
    found = Detections(boxes, scores)[order]
    return DetectionFile({n: found[own] for n, own in _by_frame(numbers[order])}, notices)


def read_tracks(path: Path) -> dict[int, Identified]:
    """The tracks by frame number, from 1 and in order. A frame with no row is left out."""
    rows = read_rows(path, COLUMNS)
    numbers, boxes = np.array([frame_of(row) for row in rows], int), _boxes(rows)
    ids = np.array([whole(row.values[1], "id", row.origin) for row in rows], int)
    tracks = {}
    for number, own in _by_frame(numbers):
        if fault := id_fault(ids[own], [rows[index].origin for index in own]):
            raise DatasetError(f"{fault}, so these are not tracks")
        tracks[number] = Identified(ids[own], boxes[own])
    return tracks


def track_line(frame: int, id: int, box_xyxy: Box, score: float) -> str:
    left, top, right, bottom = box_xyxy
    box = f"{left:.1f},{top:.1f},{right - left:.1f},{bottom - top:.1f}"
    return f"{frame},{id},{box},{score:.3f},-1,-1,-1\n"


def _boxes(rows: Sequence[Row]) -> Floats:
    boxes = np.array([row.values[2:6] for row in rows], float).reshape(-1, 4)
    faults = {
        "has a negative width or height": boxes[:, 2:] < 0,
        f"has a value over {FARTHEST_PX:,.0f} pixels": abs(boxes) > FARTHEST_PX,
    }
    for fault, has_it in faults.items():
        if has_it.any():
            raise DatasetError(f"{rows[int(has_it.any(1).argmax())].origin}: the box {fault}")
    boxes[:, 2:] += boxes[:, :2]
    return boxes


def _probabilities(scores: Floats) -> tuple[Floats, list[str]]:
    """Scores from 0 to 1, whichever scale the detector uses, and a notice if it uses another."""
    given = scores[scores != NO_SCORE]
    if len(scores) and not given.any():
        return np.ones_like(scores), ["The detections have no scores, so all count as certain."]
    lowest, highest = given.min(initial=np.inf), given.max(initial=-np.inf)
    span = f"The scores run from {lowest:g} to {highest:g}"
    if lowest < 0 or HIGHEST_PROBABILITY < highest <= HIGHEST_MARGIN:
        return expit(scores), [f"{span}, so they were read as log odds."]
    if highest > HIGHEST_MARGIN:
        scale, notices = 100, [f"{span}, so they were read as per cent."]
    else:
        scale, notices = 1, []
    return np.where(scores == NO_SCORE, 1, np.minimum(scores / scale, 1)), notices


def _by_frame(numbers: NDArray[np.int_]) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """Each frame number, rising, with the indices of its rows."""
    order = np.argsort(numbers, kind="stable")
    frames, starts = np.unique(numbers[order], return_index=True)
    return zip(frames.tolist(), np.split(order, starts)[1:], strict=True)
