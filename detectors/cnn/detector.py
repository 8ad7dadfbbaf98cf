"""Runs the person network on regions of a view."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from onnxruntime import InferenceSession

from calibration.homography import Size
from detectors.boxes import NOBODY, Detections, Floats, lengths
from detectors.cnn.packing import pack
from detectors.cnn.search import search
from detectors.detector import SEARCH_MINIMUM_SCORE
from detectors.layer import Layer
from detectors.pixels import Pixels
from detectors.regions import CELL_PX, Region, to_view
from detectors.suppression import suppress
from detectors.view import View

# Larger batches of regions are run in parts, which bounds memory and stays in the cache.
INPUT_LIMIT_PX = 64_000
# Both sides of the input are a multiple of what the model states under this key, or of this.
INPUT_STEP_KEY, COARSEST_STRIDE_PX = "input_step_px", 32
# Scores are scaled down towards the ends of the range of sizes that the network was trained on.
TRUST_BY_SIZE_PX = ((8, 14, 24, 120, 190), (0.5, 0.85, 1.0, 1.0, 0.6))
# Multiplies a box's odds, by its size in the view. Enlarged, a lamp looks as sure as a far person,
# and on the evaluation sets small boxes were less often right than large ones of the same score.
ODDS_BY_SIZE_PX = ((16, 40), (0.55, 1.0))
# The network is too unsure of people whom only colour shows by night. This is added to its logits,
# by the gamma that lifted the picture; it was chosen on LLVIP.
BIAS_BY_GAMMA = ((0.55, 0.9), (0.8, 0.0))

_OUTWARDS = np.array([-1.0, -1, 1, 1])
_Tile = tuple[Region, Layer | None, Layer | None]


class CnnDetector:
    """One ONNX Runtime session, which any number of cameras may share."""

    def __init__(self, session: InferenceSession) -> None:
        self._session = session
        stated = session.get_modelmeta().custom_metadata_map
        self._step_px = int(stated.get(INPUT_STEP_KEY, COARSEST_STRIDE_PX))

    @staticmethod
    def fits(session: InferenceSession) -> bool:
        """Whether a model was made by `duskwatch train`."""
        nodes = session.get_inputs() + session.get_outputs()
        return [node.name for node in nodes] == ["pixels", "logits", "distances"]

    def detect(
        self, view: View, regions: Sequence[Region], minimum_score: float
    ) -> tuple[Detections, Detections]:
        """The people seen whole, and those cut by a region's edge, whose boxes are not exact."""
        whole, cut = self._look(view, regions, minimum_score, False, self._step_px)
        return suppress(whole), suppress(cut)

    def search(self, view: View) -> Detections:
        """Its large inputs lose little to padding, so they keep the step that training had."""
        return search(
            view.size_wh,
            lambda regions, mirrored: self._look(
                view, regions, SEARCH_MINIMUM_SCORE, mirrored, COARSEST_STRIDE_PX
            )[0],
        )

    def _look(
        self,
        view: View,
        regions: Sequence[Region],
        minimum_score: float,
        mirrored: bool,
        step_px: int,
    ) -> tuple[Detections, Detections]:
        tiles = [(region, *layers) for layers in view.passes for region in regions]
        batches: list[list[_Tile]] = []
        used_px = math.inf
        for tile in tiles:
            used_px += tile[0].cost_px
            if used_px > INPUT_LIMIT_PX:
                batches.append([])
                used_px = tile[0].cost_px
            batches[-1].append(tile)
        found = [
            self._run(batch, view.size_wh, minimum_score, mirrored, step_px) for batch in batches
        ]
        whole, cut = (Detections.join([parts[side] for parts in found]) for side in (0, 1))
        return whole, cut

    def _infer(self, pixels: Pixels, mirrored: bool) -> tuple[Floats, Floats]:
        """Each cell's logit (rows, columns), and its box's distances (4, rows, columns)."""
        shown = cv2.flip(pixels, 1) if mirrored else pixels
        logits, distances = self._session.run(None, {"pixels": shown[None]})
        if mirrored:
            return logits[0, 0, :, ::-1], distances[0, [2, 1, 0, 3], :, ::-1]
        return logits[0, 0], distances[0]

    def _run(
        self, tiles: list[_Tile], view_wh: Size, minimum_score: float, mirrored: bool, step_px: int
    ) -> tuple[Detections, Detections]:
        sizes = [region.size_wh for region, _, _ in tiles]
        (width, height), corners = pack(sizes, step_px)
        pixels = np.zeros((height, width, 4), np.uint8)
        owners = np.full((height // CELL_PX, width // CELL_PX), -1)
        facts = []
        for index, (region, rgb, thermal) in enumerate(tiles):
            (x, y), (w, h) = corners[index], sizes[index]
            owners[y // CELL_PX : (y + h) // CELL_PX, x // CELL_PX : (x + w) // CELL_PX] = index
            target = pixels[y : y + h, x : x + w]
            if rgb:
                cv2.mixChannels([rgb.crop(region.box_xyxy, (w, h))], [target], [0, 0, 1, 1, 2, 2])
            if thermal:
                target[..., 3] = thermal.crop(region.box_xyxy, (w, h))
            facts.append((x, y, x, y, w, h, w, h, *region.box_xyxy, _night_bias(rgb, thermal)))
        logits, distances = self._infer(pixels, mirrored)

        by_tile = np.array([*facts, (-math.inf,) * 13])  # the last row owns the padding
        logits = logits + by_tile[owners, 12]
        rows, columns = (logits > math.log(minimum_score / (1 - minimum_score))).nonzero()
        if not len(rows):
            return NOBODY, NOBODY
        own = by_tile[owners[rows, columns]]
        centres = (np.array([columns, rows, columns, rows]).T + 0.5) * CELL_PX
        boxes = centres + distances[:, rows, columns].T * _OUTWARDS
        scores = np.interp(lengths(boxes), *TRUST_BY_SIZE_PX) / (1 + np.exp(-logits[rows, columns]))
        boxes, is_cut = to_view(boxes - own[:, :4], own[:, 4:8], own[:, 8:12], view_wh)
        found = Detections(boxes, scores).favoured(np.interp(lengths(boxes), *ODDS_BY_SIZE_PX))
        kept = found.scores >= minimum_score
        return found[kept & ~is_cut], found[kept & is_cut]


def _night_bias(rgb: Layer | None, thermal: Layer | None) -> float:
    return float(np.interp(rgb.levels.gamma, *BIAS_BY_GAMMA)) if rgb and not thermal else 0.0
