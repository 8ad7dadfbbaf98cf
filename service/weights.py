"""Finds the detector that the user named."""

from pathlib import Path

import cv2

from detectors.cnn.detector import CnnDetector
from detectors.cnn.runtime import open_session
from detectors.detector import Detector, ModelError
from detectors.yolo.detector import YoloDetector
from models import PERSON_CNN
from service.errors import InputError, as_input_error


def load_detector(name: str = "cnn", threads: int = 1, provider: str = "cpu") -> Detector:
    """The shipped network, or a model file. OpenCV is held to the same number of threads."""
    path = PERSON_CNN if name == "cnn" else Path(name)
    if not path.is_file():
        raise InputError(f"there is no detector '{name}': give `cnn` or an ONNX model file")
    cv2.setNumThreads(threads)
    return _load_onnx(path, threads, provider)


def _load_onnx(path: Path, threads: int, provider: str) -> Detector:
    with as_input_error(ModelError):
        session = open_session(path, threads, provider)
    try:
        return CnnDetector(session) if CnnDetector.fits(session) else YoloDetector(session)
    except ModelError as error:
        raise InputError(f"{path} cannot be used: {error}") from None
