"""Finds the detector that the user named."""

from pathlib import Path

import cv2

from detectors.cnn.detector import CnnDetector
from detectors.detector import Detector, ModelError
from models import PERSON_CNN
from service.errors import InputError, as_input_error


def load_detector(name: str = "cnn", threads: int = 1) -> Detector:
    """The shipped network, or a model file. OpenCV is held to the same number of threads."""
    path = PERSON_CNN if name == "cnn" else Path(name)
    if not path.is_file():
        raise InputError(f"there is no detector '{name}': give `cnn` or an ONNX model file")
    cv2.setNumThreads(threads)
    with as_input_error(ModelError):
        return CnnDetector(path, threads)
