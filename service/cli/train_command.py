"""`train`: teach a detector from labelled pictures."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from service.cli.presenting import Threads, progress_bar
from service.errors import InputError, as_input_error


def train(
    data: Annotated[
        list[Path], Argument(help="Sets with rgb/, thermal/ and labels.json, or a folder of sets.")
    ],
    out: Annotated[Path, Option(help="The ONNX file to write.", dir_okay=False)],
    steps: Annotated[int, Option(min=1, help="Batches to train for.")] = 42_000,
    seed: Annotated[int, Option(help="Seeds the weights and the order of examples.")] = 0,
    threads: Threads = 1,
) -> None:
    """Train the person detector. An interrupted run carries on from its checkpoint."""
    if not find_spec("timm"):
        raise InputError("training needs PyTorch: install Duskwatch with its `train` extra")
    from models.cnn import training
    from models.datasets import DatasetError, find_sets, read_stills

    out.parent.mkdir(parents=True, exist_ok=True)
    with as_input_error(DatasetError), progress_bar() as progress:
        datasets = [read_stills(folder) for root in data for folder in find_sets(root)]
        task = progress.add_task("Training", total=steps)

        def report(step: int, loss: float) -> None:
            progress.update(task, completed=step)
            if step % training.CHECKPOINT_STEPS == 0:
                print(f"Step {step} of {steps}: loss {loss:.3f}", flush=True)

        training.train(datasets, out, steps=steps, seed=seed, threads=threads, on_step=report)
    print(f"Wrote {out}")
