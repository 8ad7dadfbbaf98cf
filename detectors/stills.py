"""Detection in a single picture, where there is no motion or track to say where to look."""

from detectors.boxes import Detections
from detectors.cnn.detector import CnnDetector
from detectors.regions import MAXIMUM_SCALE, whole_view
from detectors.view import View

# Enough to enlarge a 640 px picture, so that people of 16 px are found.
FINEST_SIDE_PX = 1024
STEP = 1.8
MINIMUM_SCORE = 0.03
MOST_BOXES = 100


def detect_everywhere(detector: CnnDetector, view: View) -> Detections:
    """People of any size, down to a low score, best first."""
    longest = max(view.size_wh)
    finest = min(
        max(FINEST_SIDE_PX / longest, min(1.0, 2 * FINEST_SIDE_PX / longest)), MAXIMUM_SCALE
    )
    whole, _ = detector.detect(view, whole_view(view.size_wh, finest, STEP), MINIMUM_SCORE)
    return whole[:MOST_BOXES]
