"""Evaluates what the user named, and writes the report."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from detectors.detector import Detector
from models.datasets import DatasetError, Still, find_sets, read_stills
from service.errors import InputError, as_input_error
from service.evaluation.degrade import try_faults
from service.evaluation.files import write_report
from service.evaluation.report import MODE_SENSORS, Mode, OnProgress, Report, Section
from service.evaluation.stills import score_stills, search_stills


def compare_detectors(
    name: str,
    stills: Sequence[Still],
    detectors: Mapping[str, Detector],
    out: Path,
    on_progress: OnProgress = lambda task, done, total: None,
) -> Report:
    """Score detectors side by side in every mode that the stills allow, and write the report."""
    with as_input_error(DatasetError):
        searches = search_stills(stills, detectors, MODE_SENSORS, on_progress)
        rows = [score_stills(*key, results) for key, results in searches.items()]
    report = Report(sets=[Section(name=name, rows=rows)])
    write_report(report, out)
    return report


def evaluate_sets(
    paths: Sequence[Path],
    detectors: Mapping[str, Detector],
    modes: Collection[Mode],
    fault_seed: int | None,
    on_progress: OnProgress,
) -> Report:
    sections = []
    with as_input_error(DatasetError):
        for folder in [folder for path in paths for folder in find_sets(path)]:
            stills = read_stills(folder)
            paired = len(stills) > 1 and all(still.rgb and still.thermal for still in stills)
            if fault_seed is not None and not paired:
                raise InputError(f"--degrade needs two or more pairs of pictures: {folder}")
            searches = search_stills(stills, detectors, modes or MODE_SENSORS, on_progress)
            rows = [score_stills(*key, results) for key, results in searches.items()]
            sections.append(Section(name=folder.name, rows=rows))
            if fault_seed is not None:
                sections[-1].faults = try_faults(
                    stills, detectors, searches, fault_seed, on_progress
                )
    return Report(sets=sections)
