"""Runs the person network on regions of a view."""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from calibration.homography import Size
from detectors.boxes import Detections, Floats, lengths
from detectors.cnn.packing import pack
from detectors.regions import CELL_PX, Region
from detectors.suppression import suppress
from detectors.view import Alignment, Layer, View

# A box that comes this close to a region's edge, in network pixels, may go on beyond it.
EDGE_PX = 2.0
# Larger batches of regions are run in parts, which bounds memory and stays in the cache.
INPUT_LIMIT_PX = 64_000
# Scores are scaled down towards the ends of the range of sizes that the network was trained on.
TRUST_BY_SIZE_PX = ((8, 14, 24, 120, 190), (0.5, 0.85, 1.0, 1.0, 0.6))

_Tile = tuple[Region, Layer | None, Layer | None]


class ModelError(Exception):
    """A model file cannot be used; the message says why."""


class CnnDetector:
    """One ONNX Runtime session, which any number of cameras may share."""

    def __init__(self, model: Path, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # it would keep a plan for every input shape
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise ModelError(f"{model} is not an ONNX model that can be loaded") from error
        nodes = self._session.get_inputs() + self._session.get_outputs()
        if [node.name for node in nodes] != ["pixels", "logits", "distances"]:
            found = ", ".join(f"{node.name} {node.shape}" for node in nodes)
            raise ModelError(f"{model} was not made by `duskwatch train`: it has {found}")

    def detect(
        self, view: View, regions: Sequence[Region], minimum_score: float
    ) -> tuple[Detections, Detections]:
        """The people seen whole, and those cut by a region's edge, whose boxes are not exact."""
        tiles: list[_Tile] = [(region, view.rgb, view.thermal) for region in regions]
        if view.alignment is Alignment.UNALIGNED and view.rgb and view.thermal:
            tiles = [(r, view.rgb, None) for r in regions] + [
                (r, None, view.thermal) for r in regions
            ]
        batches: list[list[_Tile]] = []
        used_px = math.inf
        for tile in tiles:
            used_px += tile[0].cost_px
            if used_px > INPUT_LIMIT_PX:
                batches.append([])
                used_px = tile[0].cost_px
            batches[-1].append(tile)
        found = [self._run(batch, view.size_wh, minimum_score) for batch in batches]
        whole, cut = (Detections.join([parts[side] for parts in found]) for side in (0, 1))
        return suppress(whole), suppress(cut)

    def _run(
        self, tiles: list[_Tile], view_wh: Size, minimum_score: float
    ) -> tuple[Detections, Detections]:
        sizes = [region.size_wh for region, _, _ in tiles]
        (width, height), corners = pack(sizes)
        pixels = np.zeros((height, width, 4), np.uint8)
        owners = np.full((height // CELL_PX, width // CELL_PX), -1)
        for index, (region, rgb, thermal) in enumerate(tiles):
            (x, y), (w, h) = corners[index], sizes[index]
            owners[y // CELL_PX : (y + h) // CELL_PX, x // CELL_PX : (x + w) // CELL_PX] = index
            target = pixels[y : y + h, x : x + w]
            if rgb:
                cv2.mixChannels([rgb.crop(region.box_xyxy, (w, h))], [target], [0, 0, 1, 1, 2, 2])
            if thermal:
                target[..., 3] = thermal.crop(region.box_xyxy, (w, h))
        logits, distances = self._session.run(None, {"pixels": pixels[None]})

        least_logit = math.log(minimum_score / (1 - minimum_score))
        rows, columns = np.nonzero((logits[0, 0] > least_logit) & (owners >= 0))
        centres = (np.stack([columns, rows, columns, rows], 1) + 0.5) * CELL_PX
        boxes = centres + distances[0, :, rows, columns] * (-1, -1, 1, 1)
        scores = np.interp(lengths(boxes), *TRUST_BY_SIZE_PX) / (
            1 + np.exp(-logits[0, 0, rows, columns])
        )
        owner = owners[rows, columns]
        boxes, is_cut = _to_view(
            boxes - np.array([corner * 2 for corner in corners])[owner],
            np.array([size * 2 for size in sizes])[owner],
            np.array([region.box_xyxy for region, _, _ in tiles], float)[owner],
            view_wh,
        )
        found, kept = Detections(boxes, scores), scores >= minimum_score
        return found[kept & ~is_cut], found[kept & is_cut]


def _to_view(
    boxes: Floats, tiles_whwh: Floats, regions_xyxy: Floats, view_wh: Size
) -> tuple[Floats, np.typing.NDArray[np.bool_]]:
    """Take boxes from their tiles to the view, and mark those on an edge that the view has not."""
    at_edge = np.hstack([boxes[:, :2], (tiles_whwh - boxes)[:, 2:]]) < EDGE_PX
    inner_edge = np.abs(regions_xyxy - (0, 0, *view_wh)) > 1
    starts, ends = regions_xyxy[:, [0, 1, 0, 1]], regions_xyxy[:, [2, 3, 2, 3]]
    in_view = starts + (boxes / tiles_whwh).clip(0, 1) * (ends - starts)
    return in_view, np.any(at_edge & inner_edge, axis=1)
