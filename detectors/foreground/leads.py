"""Turns motion that no track explains into regions for the detector."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

import cv2

from calibration.homography import Size
from detectors.boxes import Box
from detectors.foreground.blobs import moving_boxes
from detectors.ground import GroundLearner
from detectors.layer import THUMBNAIL_PX, thumbnail_cells
from detectors.pixels import Pixels
from detectors.regions import Region, add_region, sweep_scale
from detectors.tracking.tracks import foot_of, normalised_box

# Network pixels for motion in one frame.
MOTION_CAP_PX = 16_000
# Motion in which this many looks have found nobody is then left alone for this long each time.
EAGER_LOOKS, MOTION_REST_S = 2, 0.5
# It is the same motion while it shifts by less than this many heights, and grows by less than
# this ratio. Someone who steps into the picture grows, and so is looked at again at once.
REMEMBERED_S, SAME_SHIFT, SAME_RATIO = 1.5, 0.5, 1.5
# The least height of motion worth a look, in the sweep's pixels: most of a 16 px person.
LEAST_MOTION_PX = 12
# Extra margin, in person sizes: a moving patch may be only part of someone.
MOTION_SLACK = 0.2
# A track explains the motion this far to each side of it, in its heights.
TRACK_REACH = 0.1
# Motion in colour with none in thermal is mostly smoke, water or leaves. It is looked at in its
# turn, out of an allowance of network pixels.
COLD_PX_PER_S, COLD_BURST_PX = 12_000, 30_000


class MotionLeads:
    """`is_armed` says whether a normalised box touches an armed zone."""

    def __init__(
        self, view_wh: Size, ground: GroundLearner, is_armed: Callable[[Box], bool]
    ) -> None:
        self._view_wh, self._ground, self._is_armed = view_wh, ground, is_armed
        self._grow = max(view_wh) / THUMBNAIL_PX
        self._least_blob = LEAST_MOTION_PX / sweep_scale(view_wh) / self._grow
        self._looked: list[tuple[float, Box]] = []
        self._cold_credit_px, self._time_s = 0.0, -math.inf

    def regions(
        self, masks: Mapping[str, Pixels], tracked: Sequence[Box], time_s: float
    ) -> tuple[list[Region], list[Region]]:
        """Regions inside and outside armed zones, longest waiting first."""
        self._looked = [look for look in self._looked if time_s - look[0] < REMEMBERED_S]
        earned_px, self._time_s = (time_s - self._time_s) * COLD_PX_PER_S, time_s
        self._cold_credit_px = min(self._cold_credit_px + earned_px, COLD_BURST_PX)
        ranked = []
        for sensor, box in self._untracked(masks, tracked):
            cold = sensor == "rgb" and self._is_cold(box, masks)
            if cold and self._cold_credit_px <= 0:
                continue
            looks_s = [at_s for at_s, old in self._looked if _is_same(old, box)]
            looked_s = looks_s[-1] if looks_s else -math.inf
            if len(looks_s) < EAGER_LOOKS or time_s - looked_s >= MOTION_REST_S:
                armed = self._is_armed(normalised_box(box, self._view_wh))
                ranked.append((not armed, cold, looked_s, box[1] - box[3], box))
        groups: tuple[list[Region], list[Region]] = [], []
        spent_px = 0.0
        for unarmed, cold, _, _, box in sorted(ranked):
            if spent_px < MOTION_CAP_PX and not (cold and self._cold_credit_px <= 0):
                cost_px = add_region(groups[unarmed], self._region(box))
                spent_px += cost_px
                self._cold_credit_px -= cold * cost_px
                self._looked.append((time_s, box))
        return groups

    def _is_cold(self, box: Box, masks: Mapping[str, Pixels]) -> bool:
        thermal = masks.get("thermal")
        return thermal is not None and not thermal[thumbnail_cells(box, self._view_wh)].any()

    def _region(self, box: Box) -> Region:
        """Scale a moving patch by the ground plane where it is known, and else by its height."""
        left, top, right, bottom = box
        if adult_px := self._ground.height_px(foot_of(box), self._view_wh):
            missing = max(1 - (bottom - top) / adult_px, 0.0)
            region = Region.around(box, adult_px, self._view_wh, max(MOTION_SLACK, missing / 2))
            if region.cost_px <= 2 * MOTION_CAP_PX:
                return region
        person_px = max((bottom - top) * 1.15, (right - left) / 3)
        return Region.around(box, person_px, self._view_wh, MOTION_SLACK)

    def _untracked(
        self, masks: Mapping[str, Pixels], tracked: Sequence[Box]
    ) -> Iterator[tuple[str, Box]]:
        moving = {sensor: mask.copy() for sensor, mask in masks.items() if cv2.hasNonZero(mask)}
        for left, top, right, bottom in tracked if moving else ():
            reach = TRACK_REACH * (bottom - top)
            around = left - reach, top - reach / 2, right + reach, bottom + reach / 2
            cells = thumbnail_cells(around, self._view_wh)
            for mask in moving.values():
                mask[cells] = 0
        grow = self._grow
        for sensor, mask in moving.items():
            for left, top, right, bottom in moving_boxes(mask, self._least_blob):
                yield sensor, (left * grow, top * grow, right * grow, bottom * grow)


def _is_same(old: Box, new: Box) -> bool:
    height = old[3] - old[1]
    shift = (abs(new[0] + new[2] - old[0] - old[2]) + abs(new[1] + new[3] - old[1] - old[3])) / 2
    return (
        shift < SAME_SHIFT * height
        and height / SAME_RATIO < new[3] - new[1] < height * SAME_RATIO
        and new[2] - new[0] < (old[2] - old[0]) * SAME_RATIO
    )
