"""Scores files of results that some detector or tracker has already produced."""

from collections.abc import Sequence
from pathlib import Path

from models.datasets import DatasetError
from models.evaluation.results import read_results
from models.evaluation.truth import read_truth
from service.errors import InputError, as_input_error
from service.evaluation.choices import check_labelled, chosen_modes, names_of, sensors_of
from service.evaluation.clips import Adjust, unchanged
from service.evaluation.modes import Mode
from service.evaluation.report import Report, Section
from service.evaluation.stills import score_stills
from service.evaluation.track_files import evaluate_tracks, holds_tracks


@as_input_error(DatasetError)
def evaluate_results(
    labels: Path, files: Sequence[Path], mode: Mode | None = None, *, adjust: Adjust = unchanged
) -> Report:
    """Score results files side by side. `mode` says which sensors they were made with."""
    if not labels.is_file():
        check_labelled(labels)
    if any(kinds := [holds_tracks(labels, path) for path in files]):
        if not all(kinds):
            raise InputError("--results takes files of tracks or files of boxes, but not both")
        return evaluate_tracks(labels, files, mode, adjust)
    if adjust is not unchanged:
        raise InputError("with --results, --fps is only for files of tracks")
    truth = read_truth(labels)
    if mode and any(still.rgb or still.thermal for still in truth.stills):
        (mode,) = chosen_modes(labels, sensors_of(truth.stills), [mode])
    rows = [
        score_stills(name, mode, read_results(path, truth))
        for name, path in zip(names_of(files), files, strict=True)
    ]
    (name,) = names_of([labels])
    name += f" ({truth.subset})" if truth.subset else ""
    return Report(sets=[Section(name=name, rows=rows)])
