"""Which pictures and people each sensor's model learns from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from detectors.acf.model import Sensors
from detectors.boxes import heights
from detectors.view import View, ViewMapper
from models.datasets import Still, read_image, read_pair

# Width over height. A wider box holds someone seated or lying, or only a part of them.
ASPECTS, LEAST_HEIGHT_PX = (0.2, 0.75), 18
# Photographs have far more such boxes, and their small people are too faint to learn from.
COLOUR_ASPECTS, COLOUR_LEAST_HEIGHT_PX = (0.22, 0.55), 32
# In a pair whose colour picture has a lower mean than this, people were labelled by their heat.
LIT_LEVEL = 50


def is_learnable(still: Still, sensors: Sensors) -> NDArray[np.bool_]:
    """Which of a still's people have a shape and a size that suit the window."""
    low, high = COLOUR_ASPECTS if sensors == "rgb" else ASPECTS
    least_px = COLOUR_LEAST_HEIGHT_PX if sensors == "rgb" else LEAST_HEIGHT_PX
    boxes = still.people_xyxy
    widths, tall = boxes[:, 2] - boxes[:, 0], heights(boxes)
    return (tall >= least_px) & (widths >= low * tall) & (widths <= high * tall)


def showing_people(stills: Sequence[Still], sensors: Sensors) -> list[Still]:
    """The stills whose labelled people these sensors can see."""
    if sensors == "rgb":
        return [s for s in stills if s.rgb and (not s.thermal or _is_lit(s))]
    return [s for s in stills if s.thermal and (sensors == "thermal" or s.rgb)]


def read_view(still: Still, sensors: Sensors) -> View:
    """A still as the detector sees it, in its labels' pixels, without a sensor that is not wanted.

    A still with no thermal picture keeps its colour one, which can pass for thermal background.
    """
    view = ViewMapper().map(read_pair(still))
    if sensors == "rgb":
        return replace(view, thermal=None)
    return replace(view, rgb=None) if sensors == "thermal" and view.thermal else view


def _is_lit(still: Still) -> bool:
    return bool(read_image(still.reference, colour=False).mean() >= LIT_LEVEL)
