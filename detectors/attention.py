"""Decides where the detector looks in each frame, within a cap on its work."""

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np

from detectors.boxes import Box, Detections
from detectors.foreground.blobs import moving_boxes
from detectors.foreground.motion import MotionModel
from detectors.ground import GroundLearner
from detectors.pixels import Pixels
from detectors.regions import Region, add_region, sweep_scale
from detectors.sweep import Sweep
from detectors.tracking.tracker import START_SCORE
from detectors.tracking.tracks import Expectation, foot_of, normalised_box, size_of
from detectors.view import THUMBNAIL_PX, View, fit_within

# Network pixels for one frame, apart from the sweep: about sixteen people apart from each other.
WORK_CAP_PX = 90_000
MOTION_CAP_PX = 16_000
# Settled tracks are detected again this often, all together; the filter carries them in between.
RECHECK_S = 0.2
# Motion in which nobody was found is left alone for this long.
MOTION_REST_S = 0.25
# The least height of motion worth a look, in the sweep's pixels: most of a 16 px person.
LEAST_MOTION_PX = 12
# A sensor in which more than this share moves is looking at smoke or rain.
SWAMPED_SHARE = 0.2
# Extra margin, in person sizes: a moving patch or a cut box may be only part of someone.
MOTION_SLACK, LEAD_SLACK = 0.2, 0.35
# A candidate is seen from further back, so that a pair of legs turns out to be a whole person.
CANDIDATE_ZOOM_OUT, CANDIDATE_SLACK = 1.3, 0.15
# A lost track drifts from its prediction; a candidate, with no velocity yet, may walk anywhere.
SLACK_PER_UNSEEN_S, CANDIDATE_SLACK_PER_S = 0.3, 0.8
MOST_LEADS = 3
# A cut box further inside a whole one than this is the same person, and needs no second look.
SEEN_WHOLE_SHARE = 0.5


class Attention:
    """Proposes regions for a view of one size.

    `is_armed` says whether a normalised box touches an armed zone. `motion_masks` shows what moved
    in the latest view, in each sensor that is not swamped.
    """

    def __init__(self, view: View, ground: GroundLearner, is_armed: Callable[[Box], bool]) -> None:
        self.size_wh = view.size_wh
        self.motion_masks: list[Pixels] = []
        self._ground, self._is_armed = ground, is_armed
        self._sweep = Sweep(view.size_wh, view.time_s)
        self._motion: dict[str, MotionModel] = {}
        thumbnail_wh = fit_within(view.size_wh, THUMBNAIL_PX)
        self._shrink = THUMBNAIL_PX / max(view.size_wh)
        self._least_blob = LEAST_MOTION_PX / sweep_scale(view.size_wh) * self._shrink
        self._looked_s = np.full(thumbnail_wh[::-1], -np.inf)
        self._leads: list[Box] = []
        self._beat: int | None = None

    def propose(self, view: View, expected: Sequence[Expectation]) -> list[Region]:
        """Regions for motion in armed zones, then tracks, then the rest, and the sweep's tiles."""
        beat = math.floor(view.time_s / RECHECK_S + 0.01)
        on_the_beat, self._beat = beat != self._beat, beat
        tracks = [
            self._region_for_track(e)
            for e in sorted(expected, key=lambda e: -e.unseen_s)
            if on_the_beat or not e.settled
        ]
        leads = [Region.around(box, size_of(box), self.size_wh, LEAD_SLACK) for box in self._leads]
        self.motion_masks = self._masks(view)
        armed, elsewhere = self._motion_regions(view, [e.box_xyxy for e in expected])
        chosen: list[Region] = []
        for region in armed + tracks + leads:
            _add_within_cap(chosen, region)
        looked_at = armed + [region for region in elsewhere if _add_within_cap(chosen, region)]
        for region in looked_at:
            self._looked_s[self._cells(region.box_xyxy)] = view.time_s
        return chosen + self._sweep.due(view.time_s) if on_the_beat else chosen

    def follow_up(self, cut: Detections, whole: Detections) -> None:
        """Next frame, look again at whoever was cut by a region's edge and not seen whole."""
        cut = cut[cut.scores >= START_SCORE].outside(whole.boxes_xyxy, SEEN_WHOLE_SHARE)
        self._leads = [tuple(box) for box in cut.boxes_xyxy[:MOST_LEADS].tolist()]

    def _motion_regions(self, view: View, tracked: list[Box]) -> tuple[list[Region], list[Region]]:
        """Regions on untracked motion, inside and outside armed zones, longest waiting first."""
        ranked = []
        for box in self._moving_boxes(tracked):
            rows, columns = self._cells(box)
            middle = (rows.start + rows.stop - 1) // 2, (columns.start + columns.stop - 1) // 2
            looked_s = float(self._looked_s[middle])
            if view.time_s - looked_s >= MOTION_REST_S:
                armed = self._is_armed(normalised_box(box, self.size_wh))
                ranked.append((not armed, looked_s, box[1] - box[3], box))
        groups: tuple[list[Region], list[Region]] = [], []
        spent_px = 0.0
        for unarmed, _, _, box in sorted(ranked):
            if spent_px >= MOTION_CAP_PX:
                break
            spent_px += add_region(groups[unarmed], self._region_for_motion(box))
        return groups

    def _region_for_track(self, expected: Expectation) -> Region:
        box = expected.box_xyxy
        overdue_s = max(expected.unseen_s - RECHECK_S, 0)
        if expected.settled:
            return Region.around(box, size_of(box), self.size_wh, SLACK_PER_UNSEEN_S * overdue_s)
        slack = CANDIDATE_SLACK + CANDIDATE_SLACK_PER_S * overdue_s
        return Region.around(box, size_of(box) * CANDIDATE_ZOOM_OUT, self.size_wh, slack)

    def _region_for_motion(self, box: Box) -> Region:
        """Scale a moving patch by the ground plane where it is known, and else by its height."""
        left, top, right, bottom = box
        if adult_px := self._ground.height_px(foot_of(box), self.size_wh):
            missing = max(1 - (bottom - top) / adult_px, 0.0)
            region = Region.around(box, adult_px, self.size_wh, max(MOTION_SLACK, missing / 2))
            if region.cost_px <= 2 * MOTION_CAP_PX:
                return region
        person_px = max((bottom - top) * 1.15, (right - left) / 3)
        return Region.around(box, person_px, self.size_wh, MOTION_SLACK)

    def _moving_boxes(self, tracked: list[Box]) -> list[Box]:
        boxes, grow = [], 1 / self._shrink
        for mask in [mask.copy() for mask in self.motion_masks if cv2.hasNonZero(mask)]:
            for left, top, right, bottom in tracked:
                reach = 0.2 * (bottom - top)
                mask[
                    self._cells((left - reach, top - reach / 2, right + reach, bottom + reach / 2))
                ] = 0
            boxes += [
                (left * grow, top * grow, right * grow, bottom * grow)
                for left, top, right, bottom in moving_boxes(mask, self._least_blob)
            ]
        return boxes

    def _masks(self, view: View) -> list[Pixels]:
        masks = []
        for sensor, layer in (("rgb", view.rgb), ("thermal", view.thermal)):
            if layer:
                thumbnail = layer.thumbnail()
                if sensor not in self._motion:
                    self._motion[sensor] = MotionModel(thumbnail, view.time_s)
                masks.append(self._motion[sensor].update(thumbnail, layer.levels.gain, view.time_s))
        moving = [cv2.countNonZero(mask) for mask in masks]
        swamped = max(min(moving), SWAMPED_SHARE * self._looked_s.size)
        return [mask for mask, area in zip(masks, moving, strict=True) if area <= swamped]

    def _cells(self, box: Box) -> tuple[slice, slice]:
        """The rows and columns of the thumbnail that a box covers."""
        left, top, right, bottom = (max(round(edge * self._shrink), 0) for edge in box)
        return slice(top, bottom), slice(left, right)


def _add_within_cap(regions: list[Region], region: Region) -> bool:
    """Add a region unless the cap has been reached; only the last one added can overshoot it."""
    if sum(other.cost_px for other in regions) >= WORK_CAP_PX:
        return False
    add_region(regions, region)
    return True
