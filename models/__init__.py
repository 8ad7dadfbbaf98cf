"""The shipped weights, and the data readers, training and scoring behind them."""

from pathlib import Path

_WEIGHTS = Path(__file__).parent / "weights"

PERSON_CNN = _WEIGHTS / "person-cnn.onnx"
PERSON_ACF = _WEIGHTS / "person-acf.npz"
PERSON_HOG = _WEIGHTS / "person-hog.npz"
