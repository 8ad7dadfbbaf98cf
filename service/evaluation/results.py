"""Scores files of results that some detector has already produced."""

from collections.abc import Sequence
from pathlib import Path

from models.datasets import DatasetError
from models.evaluation.results import read_results
from models.evaluation.truth import read_truth
from service.errors import as_input_error
from service.evaluation.choices import check_labelled, chosen_modes, names_of, sensors_of
from service.evaluation.modes import Mode
from service.evaluation.report import Report, Section
from service.evaluation.stills import score_stills


@as_input_error(DatasetError)
def evaluate_results(labels: Path, files: Sequence[Path], mode: Mode | None = None) -> Report:
    """Score results files side by side. `mode` says which sensors they were made with."""
    if not labels.is_file():
        check_labelled(labels)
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
