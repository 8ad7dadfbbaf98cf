"""Evaluates detectors on the sets that the user named."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from detectors.detector import Detector
from models.datasets import DatasetError, Still, check_stills, find_sets, read_stills
from service.errors import InputError, as_input_error
from service.evaluation.choices import check_labelled, chosen_modes, names_of, sensors_of
from service.evaluation.clips import Clip, is_clip
from service.evaluation.degrade import try_faults
from service.evaluation.files import write_report
from service.evaluation.modes import MODE_SENSORS, MODE_WORDS, Mode
from service.evaluation.report import OnProgress, Report, Section
from service.evaluation.stills import score_stills, search_stills
from service.evaluation.video import climb_clip, clip_rows, combined_rows

COMBINED = "All clips"


@dataclass(frozen=True)
class _Set:
    name: str
    content: Clip | Sequence[Still]
    modes: list[Mode]


def _quietly(task: str, done: float, total: float | None) -> None:
    """Shows no progress."""


@as_input_error(DatasetError)
def evaluate_sets(
    paths: Sequence[Path],
    detectors: Mapping[str, Detector],
    use: Collection[Mode] = (),
    fault_seed: int | None = None,
    on_progress: OnProgress = _quietly,
) -> Report:
    """Check every set, then score each. With a `fault_seed`, the sensors' faults are tried too."""
    folders = list(dict.fromkeys(folder for path in paths for folder in find_sets(path)))
    sets = [
        _open(name, folder, use, fault_seed is not None)
        for name, folder in zip(names_of(folders), folders, strict=True)
    ]
    sections, climbs = [], []
    for each in sets:
        if isinstance(each.content, Clip):
            climbs.append(climb_clip(each.content, detectors, each.modes, on_progress))
            sections.append(Section(name=each.name, rows=clip_rows(each.content, climbs[-1])))
        else:
            sections.append(
                _stills_section(
                    each.name, each.content, detectors, each.modes, fault_seed, on_progress
                )
            )
    if len(climbs) > 1:
        sections.append(Section(name=COMBINED, rows=combined_rows(climbs)))
    return Report(sets=sections)


@as_input_error(DatasetError)
def compare_detectors(
    name: str,
    stills: Sequence[Still],
    detectors: Mapping[str, Detector],
    out: Path,
    on_progress: OnProgress = _quietly,
) -> Report:
    """Score detectors side by side in every mode that the stills allow, and write the report."""
    if not stills:
        raise InputError(f"there are no pictures to evaluate in {name}")
    report = Report(
        sets=[_stills_section(name, stills, detectors, MODE_SENSORS, None, on_progress)]
    )
    write_report(report, out)
    return report


def _stills_section(
    name: str,
    stills: Sequence[Still],
    detectors: Mapping[str, Detector],
    modes: Collection[Mode],
    fault_seed: int | None,
    on_progress: OnProgress,
) -> Section:
    searches = search_stills(stills, detectors, modes, on_progress)
    section = Section(name=name, rows=[score_stills(*key, own) for key, own in searches.items()])
    if fault_seed is not None:
        section.faults = try_faults(stills, detectors, searches, fault_seed, on_progress)
    return section


def _open(name: str, folder: Path, use: Collection[Mode], with_faults: bool) -> _Set:
    check_labelled(folder)
    if is_clip(folder):
        if with_faults:
            raise InputError(f"--degrade needs pairs of still pictures, but {folder} is a clip")
        clip = Clip(folder)
        return _Set(name, clip, chosen_modes(folder, clip.settings.sources, use or ["both"]))
    stills = read_stills(folder)
    if not stills:
        raise InputError(f"the labels in {folder} list no pictures")
    modes = chosen_modes(folder, sensors_of(stills), use)
    if with_faults and "both" not in modes:
        raise InputError(f"--degrade needs pairs, but {folder} is {MODE_WORDS[modes[0]]} alone")
    if with_faults and (len(stills) < 2 or not any(len(still.people_xyxy) for still in stills)):
        raise InputError(f"--degrade needs at least two pairs and a labelled person in {folder}")
    check_stills(stills)
    return _Set(name, stills, modes)
