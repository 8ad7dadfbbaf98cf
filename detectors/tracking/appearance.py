"""What someone looks like in each sensor: histograms of four bands, from head to feet."""

import cv2
import numpy as np

from detectors.boxes import Box, Floats
from detectors.view import View

# A unit vector for each sensor that saw them.
Look = dict[str, Floats]

# On the labelled clips, histograms told people apart better than templates or mean colours did.
BANDS, PATCH_WH, COLOUR_BINS, GREY_BINS = 4, (8, 24), 6, 8
# The sides of a box are mostly background.
SIDE_MARGIN = 0.15
# The weight of the latest look in a track's own.
NEW_LOOK_SHARE = 0.25
# By sensor, the distance at which two looks are as likely one person as two, and the log odds
# that each unit of distance costs.
EVEN_DISTANCE = {"rgb": 0.3, "thermal": 0.09}
LOG_ODDS_PER_DISTANCE = {"rgb": 14.0, "thermal": 20.0}
MOST_LOG_ODDS = 4.0

_BAND_OF_PIXEL = np.arange(PATCH_WH[0] * PATCH_WH[1]) * BANDS // (PATCH_WH[0] * PATCH_WH[1])
_COLOUR_BIN, _GREY_BIN = (
    (np.arange(256) * bins // 256).astype(np.uint8) for bins in (COLOUR_BINS, GREY_BINS)
)
_PLACE_VALUES = np.array([[1.0, COLOUR_BINS, COLOUR_BINS**2]])


def look_of(view: View, box_xyxy: Box) -> Look:
    left, top, right, bottom = box_xyxy
    margin, look = SIDE_MARGIN * (right - left), {}
    for sensor, layer in view.layers.items():
        patch = layer.crop((left + margin, top, right - margin, bottom), PATCH_WH, smooth=False)
        if patch.ndim == 3:
            bins, chosen = COLOUR_BINS**3, cv2.transform(cv2.LUT(patch, _COLOUR_BIN), _PLACE_VALUES)
        else:
            bins, chosen = GREY_BINS, cv2.LUT(patch, _GREY_BIN)
        counts = np.bincount(_BAND_OF_PIXEL * bins + chosen.ravel(), minlength=BANDS * bins)
        look[sensor] = np.sqrt(counts / chosen.size)
    return look


def likeness(first: Look, second: Look) -> float:
    """The log odds that two looks are of one person, by the sensors they share; 0 if none."""
    log_odds = sum(
        (EVEN_DISTANCE[sensor] - 1 + float(first[sensor] @ second[sensor]))
        * LOG_ODDS_PER_DISTANCE[sensor]
        for sensor in first
        if sensor in second
    )
    return min(max(log_odds, -MOST_LOG_ODDS), MOST_LOG_ODDS)


def blended(known: Look, latest: Look) -> Look:
    mixed = {
        sensor: np.sqrt((1 - NEW_LOOK_SHARE) * known[sensor] ** 2 + NEW_LOOK_SHARE * vector**2)
        for sensor, vector in latest.items()
        if sensor in known
    }
    return known | latest | mixed
