"""The shipped weights, and the data readers, training and scoring behind them."""

from pathlib import Path

PERSON_CNN = Path(__file__).parent / "weights" / "person-cnn.onnx"
