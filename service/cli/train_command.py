"""`train`: teach a detector from labelled pictures."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from service.cli.presenting import Threads, progress_bar


def train(
    data: Annotated[
        list[Path], Argument(help="Sets with COCO, YOLO, VOC or MOT labels, or folders of sets.")
    ],
    out: Annotated[
        Path, Option(help="The model to write: .onnx, or .npz for acf and hog.", dir_okay=False)
    ],
    detector: Annotated[
        str, Option(help="Fine-tune `cnn` or an ONNX file made here, or train `acf` or `hog`.")
    ] = "cnn",
    afresh: Annotated[
        bool, Option("--afresh", help="Start the CNN from ImageNet weights instead.")
    ] = False,
    steps: Annotated[
        int | None, Option(min=1, help="The CNN's batches.", show_default="1500, or 38000 afresh")
    ] = None,
    hold_out: Annotated[
        float, Option(min=0, max=0.5, help="The share of pictures kept for the report.")
    ] = 0.2,
    seed: Annotated[int, Option(help="Seeds the weights and the order of examples.")] = 0,
    threads: Threads = 1,
) -> None:
    """Train a detector for a site. An interrupted run carries on from its checkpoint."""
    from service.evaluation.files import PAGE_FILE
    from service.evaluation.terminal import print_report
    from service.training import Training, train_detector

    training = Training(detector, out, afresh, steps, hold_out, seed, threads)
    with progress_bar() as progress:
        bar = progress.add_task("Training", total=None)

        def show(done: int, total: int, message: str) -> None:
            progress.update(bar, completed=done, total=total or None)
            if message:
                print(message, flush=True)

        report = train_detector(data, training, show)
    print(f"Wrote {out}")
    if report:
        print_report(report)
        print(f"The report is in {training.report_folder / PAGE_FILE}")
    elif hold_out:
        print("There is no report, since there were too few pictures of people to hold any out.")
