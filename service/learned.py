"""What a camera has learned, kept in the data folder as one NPZ file."""

import logging
import os
import time
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from alarms.behaviour.scorer import BehaviourScorer
from detectors.ground import GroundLearner

FORMAT_VERSION = 1
log = logging.getLogger(__name__)


def learned_path(data: Path, camera: str) -> Path:
    return data / "learned" / f"{camera}.npz"


def save(path: Path, ground: GroundLearner, behaviour: BehaviourScorer) -> None:
    """Write the samples, atomically. The models are fitted to them again at each start."""
    paths = list(behaviour.paths)
    arrays = {
        "version": np.array(FORMAT_VERSION),
        "ground_samples": np.reshape(ground.samples, (-1, 3)),
        "ground_people": np.array(ground.people),
        "ground_strides": np.reshape(ground.strides, (-1, 6)),
        "ground_aspect": np.array(ground.aspect),
        "path_steps": np.concatenate([np.empty((0, 3)), *paths]).astype(np.float32),
        "path_lengths": np.array([len(path) for path in paths], int),
    }
    path.parent.mkdir(exist_ok=True)
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
        file.flush()
        os.fsync(file)
    partial.replace(path)


def load(path: Path) -> tuple[GroundLearner, BehaviourScorer]:
    """A file that cannot be read is set aside untouched, and the camera learns afresh."""
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            if arrays["version"] != FORMAT_VERSION:
                raise ValueError(f"it has format version {arrays['version']}")
            steps, ends = arrays["path_steps"], [0, *np.cumsum(arrays["path_lengths"])]
            return (
                _ground_of(arrays),
                BehaviourScorer(steps[start:end].astype(float) for start, end in pairwise(ends)),
            )
    except FileNotFoundError:
        pass
    except (ValueError, KeyError, EOFError, BadZipFile) as error:
        aside = path.rename(path.with_suffix(f".unreadable-{int(time.time())}"))
        log.warning("%s cannot be read (%s). It is now %s.", path, error, aside.name)
    return GroundLearner(), BehaviourScorer()


def _ground_of(arrays: Mapping[str, Any]) -> GroundLearner:
    """A version 1 file need not hold strides. Without them, only the metres are learned afresh."""
    samples, people = map(tuple, arrays["ground_samples"].tolist()), int(arrays["ground_people"])
    if "ground_strides" not in arrays:
        return GroundLearner(samples, people)
    strides = map(tuple, arrays["ground_strides"].reshape(-1, 6).tolist())
    return GroundLearner(samples, people, strides, float(arrays["ground_aspect"]))
