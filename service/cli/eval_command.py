"""`eval`: score detectors, tracks and alarms, or files of results, against labels."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from service.cli.camera_options import AnalysisRate, Mount, Zones, overlaid
from service.cli.presenting import Provider, Threads, progress_bar
from service.errors import InputError

if TYPE_CHECKING:
    from service.evaluation.clips import Adjust
    from service.evaluation.modes import Mode
    from service.evaluation.report import Report


class Use(StrEnum):
    RGB = "rgb"
    THERMAL = "thermal"
    BOTH = "both"


def eval(
    sets: Annotated[
        list[Path],
        Argument(metavar="SET...", help="Labelled pictures or clips, or folders of such sets."),
    ],
    use: Annotated[
        list[Use] | None,
        Option(
            help="The sensors to use. May be repeated.",
            show_default="every choice on pictures, and both on clips",
        ),
    ] = None,
    detector: Annotated[
        list[str] | None,
        Option(help="As for `detect`. Repeat it to compare detectors.", show_default="cnn"),
    ] = None,
    results: Annotated[
        list[Path] | None,
        Option(
            help="Score this file instead: COCO results (.json), KAIST's, or MOT tracks. "
            "May be repeated."
        ),
    ] = None,
    zone: Zones = None,
    fps: AnalysisRate = None,
    mount: Mount = None,
    no_ladder: Annotated[
        bool, Option("--no-ladder", help="On clips, score only tracks and alarms: far quicker.")
    ] = False,
    degrade: Annotated[bool, Option("--degrade", help="Try each fault on each sensor.")] = False,
    seed: Annotated[int, Option(min=0, help="Seeds the faults.")] = 0,
    out: Annotated[
        Path | None, Option(help="The folder for report.json and report.html.", file_okay=False)
    ] = None,
    threads: Threads = 1,
    provider: Provider = "cpu",
) -> None:
    """Score detectors, tracks and alarms against labels."""
    from service.evaluation.clips import unchanged
    from service.evaluation.files import PAGE_FILE, write_report
    from service.evaluation.modes import MODE_SENSORS
    from service.evaluation.report import printable
    from service.evaluation.results import evaluate_results
    from service.evaluation.terminal import print_report

    modes = [mode for mode in MODE_SENSORS if mode in (use or [])]
    if results and (detector or degrade):
        raise InputError("--results runs no detector, so it takes neither --detector nor --degrade")
    if results and (zone or mount or no_ladder):
        raise InputError(
            "--results runs no pipeline, so it takes no --zone, --mount or --no-ladder"
        )
    if results and (len(sets) > 1 or len(modes) > 1):
        raise InputError("--results takes one SET, and at most one --use")
    if degrade and modes:
        raise InputError("--degrade compares every choice of sensors, so it takes no --use")
    if out:
        out.mkdir(parents=True, exist_ok=True)
    adjust: Adjust = unchanged
    if zone or mount or fps is not None:
        adjust = partial(overlaid, given={"fps": fps, "mount": mount}, zones=zone or [])
    if results:
        report = evaluate_results(sets[0], results, *modes, adjust=adjust)
    else:
        fault_seed, names = seed if degrade else None, detector or ["cnn"]
        report = _evaluate(sets, names, modes, fault_seed, adjust, not no_ladder, threads, provider)
    print_report(report)
    if out:
        write_report(report, out)
        print(f"The report is in {printable(str(out / PAGE_FILE))}")


def _evaluate(
    sets: list[Path],
    names: list[str],
    modes: list["Mode"],
    fault_seed: int | None,
    adjust: "Adjust",
    ladder: bool,
    threads: int,
    provider: str,
) -> "Report":
    """Apart from the command, so that `--results` imports neither detectors nor the tracker."""
    from service.evaluation.sets import evaluate_sets
    from service.weights import load_detector

    detectors = {name: load_detector(name, threads, provider) for name in names}
    with progress_bar() as progress:
        bar = progress.add_task("Checking", total=None)

        def show(task: str, done: float, total: float | None) -> None:
            progress.update(bar, description=task, completed=done, total=total)

        return evaluate_sets(sets, detectors, modes, fault_seed, show, adjust=adjust, ladder=ladder)
