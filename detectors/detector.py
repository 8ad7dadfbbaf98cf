"""What the pipeline and the still-picture commands ask of any detector."""

from collections.abc import Sequence
from typing import Protocol

from detectors.boxes import Detections
from detectors.regions import Region
from detectors.view import View

# Every detector's scores are calibrated so that this one threshold suits it, with any sensors.
DEFAULT_THRESHOLD = 0.5
# A search reports down to this score, so that a precision-recall curve reaches its end.
SEARCH_MINIMUM_SCORE = 0.03
MOST_BOXES = 100


class ModelError(Exception):
    """A model cannot be used; the message says why."""


class Detector(Protocol):
    """Holds no camera's state, so any number of cameras and threads may share one."""

    def detect(
        self, view: View, regions: Sequence[Region], minimum_score: float
    ) -> tuple[Detections, Detections]:
        """The people seen whole, and those cut by a region's edge, whose boxes are not exact."""

    def search(self, view: View) -> Detections:
        """People of any size, where no motion or track says where to look; best first."""
