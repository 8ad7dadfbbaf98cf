"""`eval`: score detectors against labels."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from service.cli.presenting import Threads, progress_bar


def eval(
    sets: Annotated[list[Path], Argument(metavar="SET...", help="Labelled sets.")],
    detector: Annotated[list[str] | None, Option(help="May be repeated.")] = None,
    degrade: Annotated[bool, Option("--degrade", help="Try each fault on each sensor.")] = False,
    seed: Annotated[int, Option(min=0, help="Seeds the faults.")] = 0,
    out: Annotated[
        Path | None, Option(help="The folder for report.json and report.html.", file_okay=False)
    ] = None,
    threads: Threads = 1,
) -> None:
    """Score detectors against labels."""
    from service.evaluation.files import write_report
    from service.evaluation.sets import evaluate_sets
    from service.evaluation.terminal import print_report
    from service.weights import load_detector

    detectors = {name: load_detector(name, threads) for name in detector or ["cnn"]}
    with progress_bar() as progress:
        bar = progress.add_task("Reading", total=None)
        report = evaluate_sets(
            sets,
            detectors,
            (),
            seed if degrade else None,
            lambda task, done, total: progress.update(
                bar, description=task, completed=done, total=total
            ),
        )
    print_report(report)
    if out:
        write_report(report, out)
