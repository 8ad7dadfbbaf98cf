"""Cuts the worst errors out of their pictures."""

import cv2
import numpy as np

from detectors.boxes import Floats
from detectors.pixels import Pixels
from detectors.view import View
from models.evaluation.mistakes import Mistake
from service.evaluation.report import Exhibit

CROP_WH = (132, 176)
# A crop is this many times the size of its box, to show what is around it.
CONTEXT = 1.7
LEAST_CROP_HEIGHT_PX = 56
JPEG_QUALITY = 80
COLOURS_BGR = {"false box": (87, 77, 255), "miss": (40, 190, 255)}
LABEL_BGR = (170, 220, 60)


def exhibit(mistake: Mistake, picture: str, view: View | None, people_xyxy: Floats) -> Exhibit:
    """A mistake, with a crop from each of the view's sensors if there is a view."""
    jpeg = None
    if view:
        crops = _crops(mistake, view, people_xyxy)
        jpeg = cv2.imencode(".jpg", crops, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
    box = tuple(np.round(mistake.box_xyxy, 2).tolist())
    return Exhibit(kind=mistake.kind, picture=picture, box_xyxy=box, score=mistake.score, jpeg=jpeg)


def _crops(mistake: Mistake, view: View, people_xyxy: Floats) -> Pixels:
    """The sensors side by side. Boxes are in the source's pixels, which the view may shrink."""
    box = np.reshape(mistake.box_xyxy, (2, 2))
    shrink = max(*(CONTEXT * (box[1] - box[0]) / CROP_WH), LEAST_CROP_HEIGHT_PX / CROP_WH[1])
    span, source_wh = shrink * np.array(CROP_WH), np.array(view.source_size_wh)
    spare = source_wh - span
    start = np.clip(box.mean(0) - span / 2, np.minimum(spare, 0), np.maximum(spare, 0))
    in_view = tuple((np.array([start, start + span]) / source_wh * view.size_wh).ravel().tolist())
    outlines = [(person, LABEL_BGR, 1) for person in people_xyxy.reshape(-1, 2, 2)]
    outlines.append((box, COLOURS_BGR[mistake.kind], 2))
    crops = []
    for layer, to_bgr in ((view.rgb, cv2.COLOR_RGB2BGR), (view.thermal, cv2.COLOR_GRAY2BGR)):
        if layer:
            crops.append(cv2.cvtColor(layer.crop(in_view, CROP_WH), to_bgr))
            for corners, colour, thickness in outlines:
                first, last = ((corners - start) / shrink).round().astype(int).tolist()
                cv2.rectangle(crops[-1], first, last, colour, thickness)
    return np.hstack(crops)
