"""Adds the pipeline's stages to a detector one by one, to show what each is worth."""

from enum import StrEnum

import numpy as np

from calibration.homography import Size
from detectors.boxes import Detections
from detectors.detector import DEFAULT_THRESHOLD, Detector
from detectors.foreground.weighting import favour_moving
from detectors.picture import FramePair
from detectors.tracking.tracker import WEAK_SCORE, Tracker
from detectors.tracking.tracks import Scene
from service.config.site import CameraSettings
from service.pipeline import Analysis, Pipeline


class Step(StrEnum):
    """The first four search all of every frame; the live pipeline looks only where it must.

    Foreground re-weighting is off by default, so tracking follows on from the ground plane.
    """

    DETECTOR = "detector alone"
    GROUND = "+ ground plane"
    FOREGROUND = "+ foreground (optional)"
    TRACKING = "+ tracking"
    LIVE = "live"
    LIVE_FOREGROUND = "live + foreground"

    @property
    def threshold(self) -> float:
        """Any track that is reported can raise an alarm, whatever its score."""
        return DEFAULT_THRESHOLD if self in (Step.DETECTOR, Step.GROUND, Step.FOREGROUND) else 0.0


class Ladder:
    """One clip's state. The ground plane and the motion are those of the live pipeline."""

    def __init__(self, settings: CameraSettings, detector: Detector, live: Pipeline) -> None:
        self._detector = detector
        self._tracker = Tracker(settings.carry)
        self._live = live
        self._live_foreground = Pipeline(
            settings.model_copy(update={"foreground": True, "behaviour": False}), detector
        )

    def climb(self, pair: FramePair, live: Analysis, size_wh: Size) -> dict[Step, Detections]:
        """What each step reports, in a picture of the given size, once `live` has seen the pair."""
        view = live.view
        found = self._detector.search(view)
        plausible = self._live.ground.prune(found, view.size_wh)
        self._tracker.predict(view.time_s, view.size_wh, live.movement.camera)
        tracked = self._tracker.update(plausible[plausible.scores >= WEAK_SCORE], view)
        steps = {
            Step.DETECTOR: found,
            Step.GROUND: plausible,
            Step.FOREGROUND: favour_moving(plausible, live.movement.masks.values(), view.size_wh),
            Step.TRACKING: _boxes_of(tracked),
            Step.LIVE: _boxes_of(live.scene),
            Step.LIVE_FOREGROUND: _boxes_of(self._live_foreground.step(pair).scene),
        }
        grow = np.tile(np.divide(size_wh, view.size_wh), 2)
        return {step: Detections(own.boxes_xyxy * grow, own.scores) for step, own in steps.items()}


def _boxes_of(scene: Scene) -> Detections:
    return Detections(scene.boxes_xyxy, np.array([track.score for track in scene.tracks]))
