"""Trains a model for each sensor that the data has, in rounds of hard background."""

import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from detectors.acf.detector import WindowDetector
from detectors.acf.files import to_arrays, write_arrays
from detectors.acf.model import Classifier, Sensors, WindowModel
from detectors.acf.pyramid import Features
from detectors.acf.trees import Trees
from detectors.boxes import Detections, Floats
from detectors.hog import LinearSvm
from detectors.pixels import Pixels
from models.acf.boosting import boost, with_colour
from models.acf.checkpoint import Checkpoint
from models.acf.examples import Cutter, Example, worth
from models.acf.fitting import UNCALIBRATED, fit_boxes, fit_calibration, fit_svm
from models.acf.selection import is_learnable, read_view, showing_people
from models.datasets import DatasetError, Still, hold_out
from models.runs import OnProgress

# The trees that each round adds. The first rounds are short, since weak trees mine slowly.
THERMAL_ROUNDS = (8, 16, 40, 64, 128, 256, 256, 384, 384)
COLOUR_ROUNDS = (8, 16, 40, 64, 128, 192, 256, 320)
# The combined model is the thermal one, and these further trees on all 18 channels.
COMBINED_ROUNDS = (48, 48)
# The passes that the SVM makes over its windows in each round.
HOG_ROUNDS = (5, 5, 5, 10)

# These fit training into a few minutes of one core, and a gigabyte or two.
PEOPLE_WINDOWS, MOST_COPIES = 32_000, 12
MINED_PICTURES, MINED_PER_PICTURE = 700, 16
CALIBRATION_SHARE, CALIBRATION_PICTURES = 0.1, 150
# The share of people that boosting gives up. Many in photographs are mostly hidden.
LOST_SHARE, COLOUR_LOST_SHARE = 0.04, 0.1
# With fewer people than this, the trees are fewer by the square root.
FULL_EFFORT_PEOPLE = 2000
# Thermal sets show few places, so this share of the photographs are mined in grey as well.
PHOTOGRAPH_STEP = 4

_NAMES: dict[Sensors, str] = {"thermal": "Thermal", "rgb": "Colour", "both": "Combined"}


def _train(
    features: Features,
    rounds: Mapping[Sensors, Sequence[int]],
    datasets: Sequence[Sequence[Still]],
    out: Path,
    *,
    seed: int,
    threads: int,
    on_progress: OnProgress,
) -> None:
    """Write the models to `out`. An interrupted run carries on from its checkpoint.

    The result depends on the seed and not on the threads. Raises `DatasetError`.
    """
    cv2.setNumThreads(1)
    splits = [hold_out([stills], CALIBRATION_SHARE) for stills in datasets]
    taught = [still for parts, _ in splits for part in parts for still in part]
    held = [still for _, part in splits for still in part]
    with ThreadPoolExecutor(threads) as pool:
        courses = [
            _Course(Cutter(sensors, features), sizes, taught, held, (seed % 2**64, index), pool)
            for index, (sensors, sizes) in enumerate(rounds.items())
        ]
        courses = [course for course in courses if course.people]
        if not courses:
            raise DatasetError("the data has no upright people who are tall enough to learn from")
        checkpoint = Checkpoint(out, f"{rounds}, seed {seed}", datasets)
        total, first = sum(course.steps for course in courses), 0
        if checkpoint.done:
            on_progress(checkpoint.done, total, "Carrying on from the checkpoint")
        for course in courses:
            for message in course.run(checkpoint, checkpoint.done - first):
                checkpoint.advance()
                on_progress(checkpoint.done, total, message)
            first += course.steps
    write_arrays(to_arrays(checkpoint.models), out)
    checkpoint.remove()


train_acf = partial(
    _train,
    Trees.features,
    {"thermal": THERMAL_ROUNDS, "rgb": COLOUR_ROUNDS, "both": COMBINED_ROUNDS},
)
train_hog = partial(_train, LinearSvm.features, {"thermal": HOG_ROUNDS, "rgb": HOG_ROUNDS})


@dataclass
class _Course:
    """One model's training: a step for each round, and one to calibrate it."""

    cutter: Cutter
    rounds: Sequence[int]
    taught: Sequence[Still]
    held: Sequence[Still]
    seed: tuple[int, int]
    pool: Executor

    def __post_init__(self) -> None:
        self.sensors, self.steps = self.cutter.sensors, len(self.rounds) + 1
        self._shown = showing_people(self.taught, self.sensors)
        self.people = sum(float(worth(still, self.sensors).sum()) for still in self._shown)

    def run(self, checkpoint: Checkpoint, done: int) -> Iterator[str]:
        """Take the steps after `done`, yielding a message once each is in the checkpoint."""
        name, models = _NAMES[self.sensors], checkpoint.models
        if done < len(self.rounds):
            people, box_weights, earlier = self._start(models)
        for index in range(done, len(self.rounds)):
            earlier = models[self.sensors].classifier if index else earlier
            checkpoint.background += self._mine(earlier, index)
            background = np.array(checkpoint.background, np.uint8).reshape(-1, people.shape[1])
            if not earlier and not len(background):
                raise DatasetError("the pictures have no background: people fill them all")
            classifier = self._fit(people, background, earlier, index)
            models[self.sensors] = WindowModel(classifier, box_weights, UNCALIBRATED)
            yield (
                f"{name} model, round {index + 1} of {len(self.rounds)}: "
                f"{len(people)} windows of people and {len(background)} of background"
            )
        if done < self.steps:
            checkpoint.background = []
            models[self.sensors] = self._calibrated(models[self.sensors])
            yield f"{name} model calibrated"

    def _random(self, *place: int) -> Generator:
        """Each picture of each step has its own stream, so threads and resuming change nothing."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=place))

    def _start(
        self, models: Mapping[Sensors, WindowModel]
    ) -> tuple[Pixels, Floats, Classifier | None]:
        """The people's windows, the box weights, and the classifier to build on, if any."""
        examples = self._examples()
        people = np.array([example.best for example in examples])
        if self.sensors != "both":
            return people, fit_boxes(examples), None
        thermal = with_colour(models["thermal"])
        return people, thermal.box_weights, thermal.classifier

    def _examples(self) -> list[Example]:
        copies = min(PEOPLE_WINDOWS / self.people, MOST_COPIES)

        def cut(index: int) -> list[Example]:
            return self.cutter.people(self._shown[index], copies, self._random(0, index))

        examples = [e for part in self.pool.map(cut, range(len(self._shown))) for e in part]
        if not examples:
            raise DatasetError("the labelled people lie outside their pictures")
        return examples

    def _mine(self, classifier: Classifier | None, round_index: int) -> list[Pixels]:
        stills = self._shown
        if self.sensors == "thermal":
            stills = stills + [s for s in self.taught if not s.thermal][::PHOTOGRAPH_STEP]
        count = min(MINED_PICTURES, 2 * len(stills))

        def cut(index: int) -> Pixels:
            random = self._random(1, round_index, index)
            still = stills[random.integers(len(stills))]
            return self.cutter.background(still, classifier, MINED_PER_PICTURE, random)

        return [window for part in self.pool.map(cut, range(count)) for window in part]

    def _fit(
        self, people: Pixels, background: Pixels, earlier: Classifier | None, round_index: int
    ) -> Classifier:
        size, random = self.rounds[round_index], self._random(2, round_index)
        if self.cutter.features is LinearSvm.features:
            return fit_svm(people, background, size, random)
        assert earlier is None or isinstance(earlier, Trees)
        effort = math.sqrt(min(self.people / FULL_EFFORT_PEOPLE, 1))
        lost_share = COLOUR_LOST_SHARE if self.sensors == "rgb" else LOST_SHARE
        return boost(people, background, earlier, math.ceil(size * effort), lost_share, random)

    def _calibrated(self, model: WindowModel) -> WindowModel:
        """By the training pictures, if too few were held out to show anyone."""
        detector, stills = WindowDetector({self.sensors: model}), self._shown
        held = showing_people(self.held, self.sensors)
        if any(is_learnable(still, self.sensors).any() for still in held):
            stills = held

        def search(still: Still) -> tuple[Still, Detections]:
            owed, people = is_learnable(still, self.sensors), still.people_xyxy
            ignored = np.vstack([still.ignored_xyxy, people[~owed]])
            judged = replace(still, people_xyxy=people[owed], ignored_xyxy=ignored)
            return judged, detector.search(read_view(still, self.sensors))

        chosen = stills[:: math.ceil(len(stills) / CALIBRATION_PICTURES)]
        return replace(model, calibration=fit_calibration(self.pool.map(search, chosen)))
