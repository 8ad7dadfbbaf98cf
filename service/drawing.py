"""Pictures for people: snapshots, the live view and the annotated video's frames."""

from collections.abc import Collection, Iterable

import cv2
import numpy as np

from alarms.zones import Zone
from calibration.homography import Size
from detectors.layer import Layer, fit_within
from detectors.pixels import Pixels
from detectors.view import View
from service.config.site import SENSORS, Sensor
from service.pipeline import Analysis

SIDE_PX = 640
JPEG_QUALITY = 82
# Blue, green, red.
ZONE, PERSON, ALARMING, TEXT = (40, 190, 255), (170, 220, 60), (70, 60, 255), (255, 255, 255)


def panel_size(view: View) -> Size:
    width, height = fit_within(view.size_wh, SIDE_PX)
    return width + width % 2, height + height % 2  # H.264 needs even sides


def panel(view: View, layer: Layer | None) -> Pixels:
    """One sensor's picture of the whole view, as BGR."""
    size_wh = panel_size(view)
    if layer is None:
        blank = np.zeros((size_wh[1], size_wh[0], 3), np.uint8)
        _label(blank, "no picture", (10, 24), TEXT)
        return blank
    pixels = layer.crop((0, 0, *view.size_wh), size_wh)
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR if pixels.ndim == 3 else cv2.COLOR_GRAY2BGR)


def annotate(analysis: Analysis, sensors: Collection[Sensor], zones: Iterable[Zone]) -> Pixels:
    """The sensors side by side, with zones and tracks."""
    view, scene = analysis.view, analysis.scene
    size_wh = panel_size(view)
    panels = [panel(view, view.layers.get(sensor)) for sensor in SENSORS if sensor in sensors]
    outlines = {
        z.name: (np.array(z.corners) * np.subtract(size_wh, 1)).astype(np.int32) for z in zones
    }
    for picture in panels:
        for name, corners in outlines.items():
            cv2.polylines(picture, [corners], True, ZONE, 2, cv2.LINE_AA)
            _label(picture, name, (int(corners[0, 0]) + 6, int(corners[0, 1]) + 18), ZONE)
        for track in scene.tracks:
            box = (
                np.multiply(scene.normalised_box(track.box_xyxy), size_wh * 2).astype(int).tolist()
            )
            alarming = track.id in analysis.alarming
            colour = ALARMING if alarming else PERSON
            cv2.rectangle(picture, box[:2], box[2:], colour, 2 if alarming else 1)
            _label(picture, f"{track.id}{' !' * alarming}", (box[0], box[1] - 5), colour)
    return np.hstack(panels)


def jpeg(picture: Pixels) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def _label(picture: Pixels, text: str, at_xy: tuple[int, int], colour: tuple[int, ...]) -> None:
    x, y = at_xy[0], max(at_xy[1], 14)
    for offset, ink in ((1, (0, 0, 0)), (0, colour)):
        cv2.putText(picture, text, (x + offset, y + offset), cv2.FONT_HERSHEY_SIMPLEX, 0.5, ink)
