"""All that moves in a view: the camera itself, and then what moves before it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from calibration.homography import Matrix
from detectors.foreground.camera import CameraMotion
from detectors.foreground.motion import MotionModel, unswamped
from detectors.layer import THUMBNAIL_PX
from detectors.pixels import Pixels
from detectors.view import View

# Before a steady camera, motion is measured and people are detected this often, all together.
BEAT_S = 0.2
# A sensor in which more than this share moves is looking at smoke or rain.
SWAMPED_SHARE = 0.2


@dataclass(frozen=True)
class Movement:
    """`masks` are thumbnails of what moved at the latest beat, in each sensor that is not swamped.

    `dulled_share` is how much of the best sensor is too restless to show a faint person moving.
    `camera` is the picture's motion (2, 3) since it was last measured, in view pixels.
    """

    on_the_beat: bool
    masks: Mapping[str, Pixels]
    dulled_share: float = 0.0
    camera: Matrix | None = None
    travelling: bool = False


class MovementWatch:
    """For views of one size. A camera that is `always_moving` travels even while it waits."""

    def __init__(self, always_moving: bool) -> None:
        self._always_moving = always_moving
        self._models: dict[str, MotionModel] = {}
        self._camera: tuple[str, CameraMotion] | None = None
        self._beat: int | None = None
        self._between_beats = Movement(False, {})

    def update(self, view: View) -> Movement:
        beat = math.floor(view.time_s / BEAT_S + 0.01)
        on_the_beat, self._beat = beat != self._beat, beat
        unsteady = self._always_moving or (self._camera and self._camera[1].is_unsteady)
        if not (on_the_beat or unsteady):
            return self._between_beats
        motion, travelling = self._camera_motion(view)
        if motion is not None:
            for sensor, model in self._models.items():
                layer = view.layers.get(sensor)
                model.follow_camera(motion, layer.thumbnail if layer else None)
            motion = _in_view_pixels(motion, max(view.size_wh) / THUMBNAIL_PX)
        if on_the_beat:
            self._between_beats = self._measure(view)
        return replace(
            self._between_beats,
            on_the_beat=on_the_beat,
            camera=motion,
            travelling=travelling or self._always_moving,
        )

    def _camera_motion(self, view: View) -> tuple[Matrix | None, bool]:
        """Measured in thermal if it can be, since smoke drifts across colour as if it moved."""
        rgb, thermal = view.passes[-1]
        sensor, layer = ("thermal", thermal) if thermal else ("rgb", rgb)
        assert layer
        if self._camera is None or self._camera[0] != sensor:
            self._camera = sensor, CameraMotion(layer.thumbnail, view.time_s)
        camera = self._camera[1]
        return camera.update(layer.thumbnail, view.time_s), camera.is_travelling

    def _measure(self, view: View) -> Movement:
        masks, dulled = {}, 1.0
        for sensor, layer in view.layers.items():
            if sensor not in self._models:
                self._models[sensor] = MotionModel(layer.thumbnail, view.time_s)
            model = self._models[sensor]
            masks[sensor] = model.update(layer.thumbnail, layer.levels.gain, view.time_s)
            dulled = min(dulled, model.dulled_share)
        return Movement(False, unswamped(masks, SWAMPED_SHARE), dulled)


def _in_view_pixels(motion: Matrix, grow: float) -> Matrix:
    grown = motion.copy()
    grown[:, 2] = (motion[:, 2] + 0.5 - motion[:, :2].sum(1) / 2) * grow  # centres to edges too
    return grown
