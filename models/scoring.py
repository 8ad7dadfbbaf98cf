"""One figure for a set's detections, for those who need no report."""

from collections.abc import Iterable

from detectors.boxes import Detections
from models.datasets import Still
from models.evaluation.matching import match
from models.evaluation.metrics import ap50


def average_precision(results: Iterable[tuple[Still, Detections]]) -> float:
    """AP50 from 0 to 1; 0 if nobody is owed."""
    return ap50(match(results)) or 0.0
