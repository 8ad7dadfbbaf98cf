"""Slides ACF's or HOG's window over regions of a view."""

import math
from collections.abc import Iterator, Mapping, Sequence

import cv2
import numpy as np

from detectors.acf.model import Sensors, WindowModel
from detectors.acf.pyramid import LEVEL_STEP, WINDOW_PERSON_PX
from detectors.boxes import Detections
from detectors.detector import SEARCH_MINIMUM_SCORE
from detectors.layer import Layer
from detectors.pixels import Pixels
from detectors.regions import LARGEST_PERSON_PX, Region, to_view
from detectors.suppression import fade_overlaps, suppress
from detectors.view import View

# In a region's pixels. With the largest, this spans the sweep's step and a wrong guess at size.
SMALLEST_PERSON_PX = 34
# A search finds people from this height, unless that would enlarge the picture beyond the side.
SEARCH_PERSON_PX = 19
SEARCH_SIDE_PX = 1600


class WindowDetector:
    """Uses the model that matches the sensors present, or else the nearest that it has."""

    def __init__(self, models: Mapping[Sensors, WindowModel]) -> None:
        self.models = models

    def detect(
        self, view: View, regions: Sequence[Region], minimum_score: float
    ) -> tuple[Detections, Detections]:
        """The people seen whole, and those cut by a region's edge, whose boxes are not exact."""
        found: list[tuple[Detections, Detections]] = []
        for region in regions:
            scale = region.scale * WINDOW_PERSON_PX / SMALLEST_PERSON_PX
            largest_px = LARGEST_PERSON_PX / region.scale
            found += self._scan(view, Region(region.box_xyxy, scale), largest_px, False)
        whole, cut = (Detections.join([parts[side] for parts in found]) for side in (0, 1))
        return (
            suppress(whole[whole.scores >= minimum_score]),
            suppress(cut[cut.scores >= minimum_score]),
        )

    def search(self, view: View, smallest_px: float = SEARCH_PERSON_PX) -> Detections:
        """People from `smallest_px` tall to those who fill the view; best first."""
        scale = min(WINDOW_PERSON_PX / smallest_px, SEARCH_SIDE_PX / max(view.size_wh))
        found = self._scan(view, Region((0, 0, *view.size_wh), scale), view.size_wh[1], True)
        people = Detections.join([whole for whole, _ in found])
        return fade_overlaps(people[people.scores >= SEARCH_MINIMUM_SCORE])

    def _scan(
        self, view: View, region: Region, largest_px: float, mirrored_too: bool
    ) -> Iterator[tuple[Detections, Detections]]:
        """Each pass's whole and cut boxes, from the window's size to `largest_px` in the view."""
        span = largest_px * region.scale / WINDOW_PERSON_PX
        levels = 1 + max(round(math.log(span, LEVEL_STEP)), 0)
        for layers in view.passes:
            for model, pictures in self._inputs(region, *layers):
                found = model.find(pictures, levels, region.scale, mirrored_too=mirrored_too)
                boxes, is_cut = to_view(
                    found.boxes_xyxy,
                    np.array([region.size_wh * 2], float),
                    np.array([region.box_xyxy], float),
                    view.size_wh,
                )
                found = Detections(boxes, found.scores)
                yield found[~is_cut], found[is_cut]

    def _inputs(
        self, region: Region, *layers: Layer | None
    ) -> Iterator[tuple[WindowModel, list[Pixels]]]:
        """The models to run on a colour and a thermal layer, each with its pictures."""
        rgb, thermal = (
            layer.crop(region.box_xyxy, region.size_wh) if layer else None for layer in layers
        )
        if rgb is not None and thermal is not None and not thermal.any():
            thermal = None  # The region lies outside the thermal camera's view.
        if rgb is not None and thermal is not None and "both" in self.models:
            yield self.models["both"], [rgb, thermal]
            return
        if rgb is not None:
            if "rgb" in self.models:
                yield self.models["rgb"], [rgb]
            elif thermal is None:
                yield self.models["thermal"], [cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)]
        if thermal is not None:
            if "thermal" in self.models:
                yield self.models["thermal"], [thermal]
            elif rgb is None:
                yield self.models["rgb"], [cv2.cvtColor(thermal, cv2.COLOR_GRAY2RGB)]
