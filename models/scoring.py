"""Average precision of detections against labels."""

from models.evaluation.metrics import average_precision

__all__ = ["average_precision"]
