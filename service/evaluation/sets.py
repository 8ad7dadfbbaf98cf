"""Evaluates detectors on the sets that the user named."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from detectors.detector import Detector
from models.datasets import DatasetError, Still, check_stills, find_sets, read_stills
from service.errors import InputError, as_input_error
from service.evaluation.choices import check_labelled, chosen_modes, names_of, sensors_of
from service.evaluation.clips import Adjust, Clip, is_clip, unchanged
from service.evaluation.degrade import try_faults
from service.evaluation.files import write_report
from service.evaluation.modes import MODE_SENSORS, MODE_WORDS, Mode
from service.evaluation.report import OnProgress, Report, Section, quietly
from service.evaluation.stills import score_stills, search_stills
from service.evaluation.video import clip_section, combined_section, replay_clip


@dataclass(frozen=True)
class _Set:
    name: str
    content: Clip | Sequence[Still]
    modes: list[Mode]


@as_input_error(DatasetError)
def evaluate_sets(
    paths: Sequence[Path],
    detectors: Mapping[str, Detector],
    use: Collection[Mode] = (),
    fault_seed: int | None = None,
    on_progress: OnProgress = quietly,
    *,
    adjust: Adjust = unchanged,
    ladder: bool = True,
) -> Report:
    """Check every set, then score each. With a `fault_seed`, the sensors' faults are tried too.

    `adjust` and `ladder` are for clips, and are refused if there is none.
    """
    folders = list(dict.fromkeys(folder for path in paths for folder in find_sets(path)))
    sets = [
        _open(name, folder, use, fault_seed is not None, adjust)
        for name, folder in zip(names_of(folders), folders, strict=True)
    ]
    if (adjust is not unchanged or not ladder) and not any(map(is_clip, folders)):
        raise InputError("--zone, --fps, --mount and --no-ladder are for clips, but no SET is one")
    sections, replays = [], []
    for each in sets:
        if isinstance(each.content, Clip):
            replays.append(replay_clip(each.content, detectors, each.modes, ladder, on_progress))
            sections.append(clip_section(each.name, each.content, replays[-1]))
        else:
            sections.append(
                _stills_section(
                    each.name, each.content, detectors, each.modes, fault_seed, on_progress
                )
            )
    if len(replays) > 1:
        sections.append(combined_section(replays))
    return Report(sets=sections)


@as_input_error(DatasetError)
def compare_detectors(
    name: str,
    stills: Sequence[Still],
    detectors: Mapping[str, Detector],
    out: Path,
    on_progress: OnProgress = quietly,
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


def _open(
    name: str, folder: Path, use: Collection[Mode], with_faults: bool, adjust: Adjust
) -> _Set:
    check_labelled(folder)
    if is_clip(folder):
        if with_faults:
            raise InputError(f"--degrade needs pairs of still pictures, but {folder} is a clip")
        clip = Clip(folder, adjust)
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
