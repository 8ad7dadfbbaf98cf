"""`eval`: score detectors, or their results, against labels."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from service.cli.presenting import Provider, Threads, progress_bar
from service.errors import InputError

if TYPE_CHECKING:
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
        Option(help="Score this file instead: COCO results (.json) or KAIST's. May be repeated."),
    ] = None,
    degrade: Annotated[bool, Option("--degrade", help="Try each fault on each sensor.")] = False,
    seed: Annotated[int, Option(min=0, help="Seeds the faults.")] = 0,
    out: Annotated[
        Path | None, Option(help="The folder for report.json and report.html.", file_okay=False)
    ] = None,
    threads: Threads = 1,
    provider: Provider = "cpu",
) -> None:
    """Score detectors against labels."""
    from service.evaluation.files import PAGE_FILE, write_report
    from service.evaluation.modes import MODE_SENSORS
    from service.evaluation.report import printable
    from service.evaluation.results import evaluate_results
    from service.evaluation.terminal import print_report

    modes = [mode for mode in MODE_SENSORS if mode in (use or [])]
    if results and (detector or degrade):
        raise InputError("--results runs no detector, so it takes neither --detector nor --degrade")
    if results and (len(sets) > 1 or len(modes) > 1):
        raise InputError("--results takes one SET, and at most one --use")
    if degrade and modes:
        raise InputError("--degrade compares every choice of sensors, so it takes no --use")
    if out:
        out.mkdir(parents=True, exist_ok=True)
    if results:
        report = evaluate_results(sets[0], results, *modes)
    else:
        report = _evaluate(
            sets, detector or ["cnn"], modes, seed if degrade else None, threads, provider
        )
    print_report(report)
    if out:
        write_report(report, out)
        print(f"The report is in {printable(str(out / PAGE_FILE))}")


def _evaluate(
    sets: list[Path],
    names: list[str],
    modes: list["Mode"],
    fault_seed: int | None,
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

        return evaluate_sets(sets, detectors, modes, fault_seed, show)
