"""`duskwatch train`: check the data, hold some out, train, and compare before with after."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from detectors.detector import ModelError
from models import PERSON_CNN
from models.datasets import DatasetError, Still, check_stills, find_sets, hold_out, read_stills
from models.runs import OnProgress
from service.errors import InputError, as_input_error
from service.evaluation.report import Report
from service.evaluation.sets import compare_detectors
from service.weights import load_detector

CLASSICAL = ("acf", "hog")


@dataclass(frozen=True)
class Training:
    """`detector` is the one to improve on: `cnn`, `acf`, `hog` or an ONNX file of ours."""

    detector: str
    out: Path
    afresh: bool
    steps: int | None
    held_share: float
    seed: int
    threads: int

    @property
    def report_folder(self) -> Path:
        return self.out.with_name(f"{self.out.stem}-report")


@as_input_error(DatasetError)
@as_input_error(ModelError)
def train_detector(
    data: Sequence[Path], training: Training, on_progress: OnProgress
) -> Report | None:
    """Returns the report on the held-out pictures, if there are any with people."""
    _check_options(training)
    before = load_detector(training.detector, training.threads)
    datasets = [read_stills(folder) for root in data for folder in find_sets(root)]
    everything = [still for stills in datasets for still in stills]
    if not _has_people(everything):
        raise InputError("the data has no labelled people")
    on_progress(0, 0, f"Checking {len(everything)} pictures")
    check_stills(everything)
    held: list[Still] = []
    if training.held_share:
        datasets, held = hold_out(datasets, training.held_share)
    on_progress(0, 0, f"Training on {len(everything) - len(held)}, with {len(held)} held out")
    training.out.parent.mkdir(parents=True, exist_ok=True)
    _train(datasets, training, on_progress)
    if not _has_people(held):
        return None
    detectors = {"before": before, "after": load_detector(str(training.out), training.threads)}
    return compare_detectors(
        "Held out",
        held,
        detectors,
        training.report_folder,
        lambda task, done, total: on_progress(int(done), len(held), ""),
    )


def _check_options(training: Training) -> None:
    if training.detector in CLASSICAL:
        if training.steps:
            raise InputError(f"--steps is for the CNN: {training.detector} sets its own length")
        if training.out.suffix.lower() != ".npz":
            raise InputError(f"--out must end in .npz for {training.detector}")
    elif training.out.suffix.lower() in (".npz", ".safetensors", ".checkpoint"):
        raise InputError("--out must be an ONNX file, unless --detector is acf or hog")
    elif not find_spec("timm"):
        raise InputError("the CNN needs PyTorch: install Duskwatch with its `train` extra")


def _train(
    datasets: Sequence[Sequence[Still]], training: Training, on_progress: OnProgress
) -> None:
    out, seed, threads = training.out, training.seed, training.threads
    if training.detector in CLASSICAL:
        from models.acf.training import train_acf, train_hog

        learn = train_acf if training.detector == "acf" else train_hog
        learn(datasets, out, seed=seed, threads=threads, on_progress=on_progress)
        return
    from models.cnn.training import train

    start = PERSON_CNN if training.detector == "cnn" else Path(training.detector)
    train(
        datasets,
        out,
        start=None if training.afresh else start,
        steps=training.steps,
        seed=seed,
        threads=threads,
        on_progress=on_progress,
    )


def _has_people(stills: Sequence[Still]) -> bool:
    return any(len(still.people_xyxy) for still in stills)
