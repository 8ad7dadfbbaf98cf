"""ACF and HOG model files: NumPy archives of plain arrays."""

import zlib
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from detectors.acf.detector import WindowDetector
from detectors.acf.model import Sensors, WindowModel, feature_count
from detectors.acf.trees import Trees
from detectors.detector import ModelError
from detectors.hog import LinearSvm

Arrays = dict[str, NDArray[Any]]

# Rises whenever the features, the window or the arrays' meaning change.
VERSION = 1
KINDS: dict[str, type[Trees | LinearSvm]] = {"duskwatch-acf": Trees, "duskwatch-hog": LinearSvm}


def load_window_detector(path: Path) -> WindowDetector:
    """The ACF or HOG detector in a file. Raises `ModelError` if it holds neither."""
    arrays = read_arrays(path)
    try:
        return WindowDetector(from_arrays(arrays))
    except ModelError as error:
        raise ModelError(f"{path} cannot be used: {error}") from None


def to_arrays(models: Mapping[Sensors, WindowModel]) -> Arrays:
    arrays: Arrays = {"version": np.array(VERSION)}
    for sensors, model in models.items():
        kind = next(name for name in KINDS if isinstance(model.classifier, KINDS[name]))
        own = {"box_weights": model.box_weights, "calibration": model.calibration}
        arrays["kind"] = np.array(kind)
        arrays |= {f"{sensors}.{name}": a for name, a in (vars(model.classifier) | own).items()}
    return arrays


def from_arrays(arrays: Arrays) -> dict[Sensors, WindowModel]:
    """Checks every array, since the compiled code that reads them checks nothing."""
    kind = KINDS.get(str(arrays.get("kind")))
    if kind is None:
        raise ModelError("it is not an ACF or HOG model from `duskwatch train`")
    if (version := str(arrays.get("version"))) != str(VERSION):
        raise ModelError(f"its format is version {version}, and this Duskwatch reads {VERSION}")
    present = {name.partition(".")[0] for name in arrays}
    if not present & {"rgb", "thermal"}:
        raise ModelError("it has neither a colour nor a thermal model")
    return {s: _model(arrays, kind, s) for s in get_args(Sensors) if s in present}


def read_arrays(path: Path) -> Arrays:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            return {name: np.asarray(archive[name]) for name in archive.files}
    except OSError as error:
        raise ModelError(f"{path} cannot be read: {error.strerror}") from None
    except (BadZipFile, EOFError, RuntimeError, ValueError, zlib.error):
        raise ModelError(f"{path} is damaged or is not an archive of plain arrays") from None


def write_arrays(arrays: Arrays, path: Path) -> None:
    """Replaces the file in one step, so that nobody reads half of it."""
    partial = path.with_name(f"{path.name}.partial")
    with partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
    partial.replace(path)


def _model(arrays: Arrays, kind: type[Trees | LinearSvm], sensors: Sensors) -> WindowModel:
    def take(name: str) -> NDArray[Any]:
        array = arrays.get(f"{sensors}.{name}")
        if array is None or array.dtype.kind not in "fiu" or not np.isfinite(array).all():
            raise ModelError(f"its array {sensors}.{name} is missing or damaged")
        return array

    classifier = kind(*(take(field.name) for field in fields(kind)))
    model = WindowModel(classifier, take("box_weights"), take("calibration"))
    length = feature_count(kind.features, sensors)
    shapes = model.box_weights.shape, model.calibration.shape
    if not classifier.fits(length) or shapes != ((length + 1, 4), (2,)):
        raise ModelError(f"the arrays of its {sensors} model do not fit together")
    return model
