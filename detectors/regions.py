"""Regions: the parts of a view that the detector is shown, each at its own scale."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from calibration.homography import Size
from detectors.boxes import Box, Floats

# The size that a person is scaled to. Larger gains little accuracy and costs its square.
PERSON_PX = 56
# The network saw nobody enlarged much beyond this in training.
MAXIMUM_SCALE = 2.5
# Regions are whole cells of the network's output.
CELL_PX = 8
# One scale can stand in for another within this ratio.
SCALE_TOLERANCE = 1.45
# A box that comes this close to a region's edge, in the detector's pixels, may go on beyond it.
EDGE_PX = 2.0

SWEEP_SIDE_PX = 640
SWEEP_MAXIMUM_SCALE = 1.5
SWEEP_STEP = 2.5
SWEEP_TILE_WH = (336, 256)
SWEEP_OVERLAP_WH = (16, 32)
# The network is sure of people up to this size, so the coarsest scale fits the view within it.
LARGEST_PERSON_PX = 130

_IS_START, _STARTS = np.array([True, True, False, False]), np.array([0, 1, 0, 1])


@dataclass(frozen=True, slots=True)
class Region:
    """A box in view pixels, and the number of network pixels to each of them."""

    box_xyxy: Box
    scale: float

    @classmethod
    def around(cls, box_xyxy: Box, person_px: float, view_wh: Size, slack: float = 0.0) -> Self:
        """The region for a person of size `person_px` in or near a box.

        `slack` widens the margin, in person sizes, when their place is uncertain.
        """
        scale = min(PERSON_PX / max(person_px, 1.0), MAXIMUM_SCALE)
        margin = (0.3 + slack) * PERSON_PX / scale
        spans = []
        for low, high, limit in zip(box_xyxy[:2], box_xyxy[2:], view_wh, strict=True):
            cells = max(round((high - low + 2 * margin) * scale / CELL_PX), 1)
            span = min(cells * CELL_PX / scale, limit)
            start = min(max((low + high - span) / 2, 0), limit - span)
            spans.append((start, start + span))
        (left, right), (top, bottom) = spans
        return cls((left, top, right, bottom), scale)

    @property
    def size_wh(self) -> Size:
        """The region's size in the network's input."""
        left, top, right, bottom = self.box_xyxy
        cells = self.scale / CELL_PX
        return (
            max(round((right - left) * cells), 1) * CELL_PX,
            max(round((bottom - top) * cells), 1) * CELL_PX,
        )

    @property
    def cost_px(self) -> float:
        left, top, right, bottom = self.box_xyxy
        return (right - left) * (bottom - top) * self.scale**2

    def touches(self, box_xyxy: Box) -> bool:
        (l1, t1, r1, b1), (l2, t2, r2, b2) = self.box_xyxy, box_xyxy
        return l1 < r2 and l2 < r1 and t1 < b2 and t2 < b1

    def joined(self, other: Self) -> Self | None:
        """One region that does the work of both for no more than their cost, if there is one."""
        low, high = sorted((self.scale, other.scale))
        if high > low * SCALE_TOLERANCE:
            return None
        (l1, t1, r1, b1), (l2, t2, r2, b2) = self.box_xyxy, other.box_xyxy
        union = type(self)(
            (min(l1, l2), min(t1, t2), max(r1, r2), max(b1, b2)), math.sqrt(low * high)
        )
        return union if union.cost_px <= self.cost_px + other.cost_px else None


def cost_px(regions: Iterable[Region]) -> float:
    return sum([region.cost_px for region in regions])


def add_region(regions: list[Region], region: Region) -> float:
    """Add a region, joined to a neighbour if that is cheaper, and return the added cost."""
    for index, other in enumerate(regions):
        if joined := other.joined(region):
            regions[index] = joined
            return joined.cost_px - other.cost_px
    regions.append(region)
    return region.cost_px


def sweep_scale(view_wh: Size) -> float:
    """The scale at which the smallest people are looked for."""
    return min(SWEEP_SIDE_PX / max(view_wh), SWEEP_MAXIMUM_SCALE)


def whole_view(
    view_wh: Size,
    finest_scale: float,
    step: float = SWEEP_STEP,
    coarsest_px: int = LARGEST_PERSON_PX,
) -> list[Region]:
    """The whole view at every scale, down to the one where a person who fills it is found."""
    scales = [finest_scale]
    while min(view_wh) * scales[-1] > coarsest_px:
        scales.append(scales[-1] / step)
    return [Region((0, 0, *view_wh), scale) for scale in scales]


def sweep_tiles(view_wh: Size) -> list[Region]:
    """The whole view at every scale, in overlapping tiles small enough to take one at a time."""
    tiles = []
    for level in whole_view(view_wh, sweep_scale(view_wh)):
        axes = []
        for length, tile, overlap in zip(view_wh, SWEEP_TILE_WH, SWEEP_OVERLAP_WH, strict=True):
            shared = overlap / level.scale
            count = max(math.ceil((length - shared) * level.scale / (tile - overlap) - 1e-6), 1)
            pitch = (length - shared) / count
            axes.append([(i * pitch, (i + 1) * pitch + shared) for i in range(count)])
        tiles += [Region((x[0], y[0], x[1], y[1]), level.scale) for x, y in product(*axes)]
    return tiles


def to_view(
    boxes: Floats, tiles_whwh: Floats, regions_xyxy: Floats, view_wh: Size
) -> tuple[Floats, np.typing.NDArray[np.bool_]]:
    """Take boxes from their tiles to the view, and mark those on an edge that the view has not."""
    at_edge = np.where(_IS_START, boxes, tiles_whwh - boxes) < EDGE_PX
    inner_edge = np.abs(regions_xyxy - (0, 0, *view_wh)) > 1
    starts, ends = regions_xyxy.take(_STARTS, 1), regions_xyxy.take(_STARTS + 2, 1)
    in_view = starts + (boxes / tiles_whwh).clip(0, 1) * (ends - starts)
    return in_view, (at_edge & inner_edge).any(1)
