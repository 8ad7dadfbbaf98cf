"""Carries a box from one frame to the next by its pixels, where the detector has not found it."""

from collections.abc import Callable

import cv2
import numpy as np

from detectors.boxes import Box, Floats
from detectors.layer import Layer
from detectors.pixels import Pixels
from detectors.tracking.tracks import Carry, size_of

# Both methods work on a patch in which the person is this size, with this much around them.
PERSON_PX, MARGIN_PX = 40, 10
FEATURES, LEAST_FEATURES, WINDOW_PX = 10, 3, 9
# Features that differ from their median by more than this were not all on one person.
LARGEST_SPREAD_PX = 1.5
HISTOGRAM_BINS = 16
# The least mean weight of the pixels in a box that is still on its person, out of 255.
LEAST_WEIGHT = 100
_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.1)
_BODY = (slice(MARGIN_PX, -MARGIN_PX),) * 2

# Takes the patches around the old and the predicted box, and gives the prediction's error in them.
Method = Callable[[Pixels, Pixels], Floats | None]


def carried(method: Method, before: Layer, was: Box, now: Layer, predicted: Box) -> Box | None:
    """The predicted box, moved to where the pixels of the box that `was` have gone."""
    scale = PERSON_PX / size_of(was)
    width, height = (max(round((was[i + 2] - was[i]) * scale), 4) + 2 * MARGIN_PX for i in (0, 1))
    patches = []
    for layer, (left, top, right, bottom) in ((before, was), (now, predicted)):
        x, y = (left + right - width / scale) / 2, (top + bottom - height / scale) / 2
        patches.append(layer.grey((x, y, x + width / scale, y + height / scale), (width, height)))
    if (error := method(*patches)) is None:
        return None
    x, y = (error / scale).tolist()
    return predicted[0] + x, predicted[1] + y, predicted[2] + x, predicted[3] + y


def klt(before: Pixels, now: Pixels) -> Floats | None:
    """The median flow of the corners on the head and trunk (Lucas, Kanade and Tomasi)."""
    body = before[_BODY]
    side = body.shape[1] // 5
    trunk = body[: len(body) * 2 // 3, side : body.shape[1] - side]
    corners = cv2.goodFeaturesToTrack(trunk, FEATURES, 0.05, 2)
    if corners is None or len(corners) < LEAST_FEATURES:
        return None
    starts = corners + np.array([MARGIN_PX + side, MARGIN_PX], np.float32)
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        before, now, starts, starts.copy(), winSize=(WINDOW_PX,) * 2, maxLevel=1, criteria=_UNTIL
    )
    flows = (ends - starts).reshape(-1, 2)[found.ravel() > 0]
    if len(flows) < LEAST_FEATURES:
        return None
    flow: Floats = np.median(flows, 0)
    return flow if np.median(np.abs(flows - flow).sum(1)) < LARGEST_SPREAD_PX else None


def mean_shift(before: Pixels, now: Pixels) -> Floats | None:
    """Climb to the levels that were commoner in the box than around it (Comaniciu and Meer)."""
    inside, whole = (
        cv2.calcHist([pixels], [0], None, [HISTOGRAM_BINS], [0, 256])
        for pixels in (before[_BODY], before)
    )
    table = np.repeat(255 * inside / np.maximum(whole, 1), 256 // HISTOGRAM_BINS).astype(np.uint8)
    window = MARGIN_PX, MARGIN_PX, *before[_BODY].shape[::-1]
    centres = []
    for patch in (before, now):  # the mode in the old patch is not quite its centre either
        weights = cv2.LUT(patch, table)
        x, y, width, height = cv2.meanShift(weights, window, _UNTIL)[1]
        moments = cv2.moments(weights[y : y + height, x : x + width])
        if moments["m00"] < LEAST_WEIGHT * width * height:
            return None
        centres.append((x + moments["m10"] / moments["m00"], y + moments["m01"] / moments["m00"]))
    return np.subtract(centres[1], centres[0])


METHODS: dict[Carry, Method | None] = {"kalman": None, "klt": klt, "meanshift": mean_shift}
