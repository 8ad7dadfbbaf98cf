"""Scores files of tracks that `run`, `track` or another tracker has already written."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from models.datasets import find_mot_truth, read_mot
from models.datasets.mot import COLUMNS, labels_id_fault
from models.datasets.mot_results import read_tracks
from models.datasets.tables import read_rows
from models.evaluation.overlaps import overlaps_of
from models.evaluation.tracking import count_tracks, measure_tracks
from service.errors import InputError
from service.evaluation.choices import names_of
from service.evaluation.clips import Adjust, Clip, is_clip
from service.evaluation.modes import Mode
from service.evaluation.report import Report, Section, TrackingRow

KAIST_COLUMNS = 6
# With rows in fewer frames than this, their spacing may be chance.
TELLING_FRAMES = 8
# A tracker that saw every frame seldom has rows in one and none in the next.
MOST_BREAKS_SHARE = 0.15


def holds_tracks(labels: Path, file: Path) -> bool:
    """Whether a results file is MOT tracks, and not COCO's or KAIST's boxes."""
    if ".json" in (labels.suffix.lower(), file.suffix.lower()):
        return False
    if labels.is_file():
        return True
    if not find_mot_truth(labels):
        return False
    return {len(row.values) for row in read_rows(file, COLUMNS)} != {KAIST_COLUMNS}


def evaluate_tracks(
    labels: Path, files: Sequence[Path], mode: Mode | None, adjust: Adjust
) -> Report:
    """Score files against a `gt.txt` or its folder, on the frames that each covers."""
    truth_file = labels if labels.is_file() else find_mot_truth(labels)[0]
    truth = read_mot(truth_file)
    if fault := labels_id_fault(truth):
        raise InputError(f"tracks cannot be scored against labels without ids: {fault}")
    analysed = _analysed_frames(truth_file, adjust)
    rows, notes = [], []
    for name, path in zip(names_of(files), files, strict=True):
        tracks = read_tracks(path)
        every = range(1, max([0, *truth, *tracks]) + 1)
        from_run = analysed and tracks.keys() <= set(analysed)
        frames = _covered(tracks, analysed if from_run else every)
        covered = frames if isinstance(frames, range) else set(frames)
        shown = {number: frame for number, frame in truth.items() if number in covered}
        figures = measure_tracks([count_tracks(overlaps_of(shown, tracks))])
        rows.append(TrackingRow(detector=name, sensors=mode, frames=len(frames), tracks=figures))
        notes += _notes(name, tracks, frames, every)
    return Report(sets=[Section(name=names_of([labels])[0], rows=[], tracking=rows, notes=notes)])


def _analysed_frames(truth_file: Path, adjust: Adjust) -> list[int]:
    """The frames that `run` analyses, if the labels lie with their video."""
    for folder in truth_file.absolute().parents[:2]:
        if is_clip(folder) and find_mot_truth(folder)[0].samefile(truth_file):
            return [number for number, _ in Clip(folder, adjust).matches()]
    return []


def _covered(listed: Collection[int], frames: Sequence[int]) -> Sequence[int]:
    """The frames that the tracker was given: one in so many, if its rows are spaced like that."""
    if len(listed) < TELLING_FRAMES:
        return frames
    places = _places(listed, frames)
    stride = int(np.gcd.reduce(np.diff(places)))
    return frames[places[0] % stride :: stride]


def _places(listed: Collection[int], frames: Sequence[int]) -> list[int]:
    return [bisect_left(frames, number) for number in listed]


def _notes(name: str, listed: Collection[int], frames: Sequence[int], every: range) -> list[str]:
    breaks = np.diff(_places(listed, frames)) > 1
    if len(listed) >= TELLING_FRAMES and breaks.mean() > MOST_BREAKS_SHARE:
        return [
            f"{name} skips many frames, and everyone in them counts as missed. If it came from "
            "`duskwatch run`, keep the labels with their video, and give the same --fps."
        ]
    if len(frames) < len(every):
        return [f"{name} is scored on the {len(frames):,} frames that its tracker was given."]
    return []
