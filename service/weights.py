"""Finds the detector that the user named."""

from pathlib import Path

import cv2

from detectors.cnn.detector import CnnDetector
from detectors.cnn.runtime import open_session
from detectors.detector import Detector, ModelError
from detectors.yolo.detector import YoloDetector
from models import PERSON_ACF, PERSON_CNN, PERSON_HOG
from service.errors import InputError, as_input_error

SHIPPED = {"cnn": PERSON_CNN, "acf": PERSON_ACF, "hog": PERSON_HOG}


def load_detector(name: str = "cnn", threads: int = 1, provider: str = "cpu") -> Detector:
    """A shipped detector, or a model file. OpenCV is held to the same number of threads."""
    path = SHIPPED.get(name, Path(name))
    if not path.is_file():
        raise InputError(f"there is no detector '{name}': give `cnn`, `acf`, `hog` or a model file")
    cv2.setNumThreads(threads)
    if path.suffix.lower() == ".npz":
        return _load_npz(path, provider)
    return _load_onnx(path, threads, provider)


def _load_npz(path: Path, provider: str) -> Detector:
    if provider.lower() not in ("cpu", "cpuexecutionprovider"):
        raise InputError(f"ACF and HOG run on the CPU alone, so they cannot use '{provider}'")
    # Imported here, since Numba is slow to load and large, and the CNN has no use for it.
    from detectors.acf.files import load_window_detector

    with as_input_error(ModelError):
        return load_window_detector(path)


def _load_onnx(path: Path, threads: int, provider: str) -> Detector:
    with as_input_error(ModelError):
        session = open_session(path, threads, provider)
    try:
        return CnnDetector(session) if CnnDetector.fits(session) else YoloDetector(session)
    except ModelError as error:
        raise InputError(f"{path} cannot be used: {error}") from None
