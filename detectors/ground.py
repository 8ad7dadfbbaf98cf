"""Learns the ground from confident tracks, to prune impossible sizes and to give metres."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Generic, TypeVar

import numpy as np

from calibration.ground import GRID_SIDE, MINIMUM_SAMPLES, GroundPlane, cell_of, fit_ground_plane
from calibration.homography import Size
from calibration.pinhole import Pinhole
from calibration.placement import Placement, place
from calibration.strides import MINIMUM_STRIDES, Array, Stride, fit_camera
from detectors.boxes import Box, Detections
from detectors.tracking.tracks import Point, Scene, Track, foot_of, normalised, size_of

Sample = tuple[float, float, float]
Row = TypeVar("Row", Sample, Stride)

CONFIDENT_SCORE = 0.6
# As shares of a standing adult: a crouching child, and an adult with raised arms in a loose box.
SMALLEST_SHARE, LARGEST_SHARE = 0.28, 1.7
# A track gives a sample each time it has walked this far, in body heights, so that nothing which
# stands still can shape the plane.
SAMPLE_SPACING = 0.25
# A stride is long enough to outweigh a box's jitter, and short enough to be nearly straight.
# In simulation 1.5 s erred less than 1 s where everyone walks across the view.
SHORTEST_STRIDE_S, LONGEST_STRIDE_S = 1.5, 3.0
# In body heights: twice a box's jitter. Walking away from a low camera moves the feet little.
LEAST_STRIDE = 0.07
SAMPLES_PER_CELL, STRIDES_PER_CELL = 30, 8
# Fewer people than this could all be children.
MINIMUM_PEOPLE = 5
UPRIGHT_ASPECT = 1.6
# A box's foot bobs with each step, so its velocity is averaged over about that long.
STEP_S = 0.5
# Rows between fits grow to this, at which a busy view spends a few microseconds a frame on them.
LONGEST_WAIT_ROWS = 1000


class _Evidence(Generic[Row]):
    """The latest rows from each cell of the view. A fit is `due` when enough of them are new."""

    def __init__(self, rows: Iterable[Row], per_cell: int, first_fit: int, growth: float) -> None:
        self._cells: list[deque[Row]] = [deque(maxlen=per_cell) for _ in range(GRID_SIDE**2)]
        self._count, self._fit_at, self._growth, self.due = 0, first_fit, growth, False
        for row in rows:
            self.add(row)

    def add(self, row: Row) -> None:
        self._cells[cell_of(row[0], row[1])].append(row)
        self._count += 1
        self.due = self._count >= self._fit_at

    def rows(self) -> list[Row]:
        """A copy, which another thread may take while learning goes on."""
        return [row for cell in self._cells for row in cell.copy()]

    def take(self) -> Array:
        """The rows to fit. The more there have been, the longer it is until the next fit."""
        self._fit_at = self._count + int(min(self._growth * self._count, LONGEST_WAIT_ROWS))
        self.due, rows = False, self.rows()
        return np.fromiter(chain.from_iterable(rows), float).reshape(len(rows), -1)


@dataclass(slots=True)
class _Walker:
    """A track's steadied velocity, its last sample's place, and the start of its stride."""

    velocity_xy: Point
    sampled_xy: Point
    stepped_xy: Point
    stepped_s: float = -math.inf


class GroundLearner:
    """Keeps samples of (foot x, foot y, height) for the plane, and strides for the camera.

    `aspect` is the width over the height of the view in which the last stride was seen.
    """

    def __init__(
        self,
        samples: Iterable[Sample] = (),
        people: int = 0,
        strides: Iterable[Stride] = (),
        aspect: float = 1.0,
    ) -> None:
        # The plane is cheap to fit, and each fit adds the cells that have been walked since.
        self._samples = _Evidence(samples, SAMPLES_PER_CELL, MINIMUM_SAMPLES, growth=0.5)
        self._strides = _Evidence(strides, STRIDES_PER_CELL, MINIMUM_STRIDES, growth=1.0)
        self.people, self.aspect = people, aspect
        self.plane: GroundPlane | None = None
        self._camera: Pinhole[float] | None = None
        self._walkers: dict[int, _Walker] = {}
        self._newest_counted, self._time_s = 0, -math.inf
        self._refit_plane()

    @property
    def samples(self) -> list[Sample]:
        return self._samples.rows()

    @property
    def strides(self) -> list[Stride]:
        return self._strides.rows()

    @property
    def camera(self) -> Pinhole[float] | None:
        """It is fitted when asked for, on the asker's thread, so that frames do not pay for it."""
        if self._strides.due and self.plane:
            self._camera = fit_camera(self._strides.take(), self.aspect, self.people)
        return self._camera

    def learn(self, scene: Scene) -> None:
        if not scene.tracks and not self._walkers:
            return
        kept, self._time_s = math.exp(-abs(scene.time_s - self._time_s) / STEP_S), scene.time_s
        for track in scene.tracks:
            if (walker := self._walkers.get(track.id)) is None:
                walker = _Walker(track.velocity_xy, track.foot_xy, track.foot_xy)
                self._walkers[track.id] = walker
            (old_x, old_y), (x, y) = walker.velocity_xy, track.velocity_xy
            walker.velocity_xy = x + kept * (old_x - x), y + kept * (old_y - y)
            if track.unseen_s == 0 and track.score >= CONFIDENT_SCORE:
                self._observe(track, walker, scene)
        if len(self._walkers) > len(scene.tracks):
            self._walkers = {track.id: self._walkers[track.id] for track in scene.tracks}
        self._refit_plane()

    def height_px(self, foot_xy: Point, view_wh: Size) -> float | None:
        """The height of an adult standing here, if people have walked here."""
        share = self.plane and self.plane.height_at(*normalised(foot_xy, view_wh))
        return share * view_wh[1] if share else None

    def placement(self, track: Track, scene: Scene) -> Placement | None:
        """A track in metres, if its feet are in view on or beside ground that has been walked."""
        plane, camera = self.plane, self.camera
        if not plane or not camera or _hides_feet(track.box_xyxy, scene.size_wh):
            return None
        foot_xy = scene.normalised(track.foot_xy)
        if cell_of(*foot_xy) not in plane.nearby_cells:
            return None
        top_y = track.box_xyxy[1] / scene.size_wh[1]
        velocity_xy = self._walkers.get(track.id, track).velocity_xy
        return place(camera, foot_xy, top_y, scene.normalised(velocity_xy))

    def prune(self, detections: Detections, view_wh: Size) -> Detections:
        """Drop the doubtful detections that nobody in that place could be."""
        scores = detections.scores.tolist() if self.plane else ()
        if not scores or min(scores) >= CONFIDENT_SCORE:
            return detections
        kept = [
            score >= CONFIDENT_SCORE or self._is_possible(box, view_wh)
            for score, box in zip(scores, detections.boxes_xyxy.tolist(), strict=True)
        ]
        return detections if all(kept) else detections[np.array(kept)]

    def _is_possible(self, box_xyxy: Box, view_wh: Size) -> bool:
        adult_px = self.height_px(foot_of(box_xyxy), view_wh)
        if not adult_px or _hides_feet(box_xyxy, view_wh):
            return True
        return SMALLEST_SHARE < size_of(box_xyxy) / adult_px < LARGEST_SHARE

    def _observe(self, track: Track, walker: _Walker, scene: Scene) -> None:
        """Take a sample and a stride, where they are due, from someone whole and upright."""
        (width, height), (left, top, right, bottom) = scene.size_wh, track.box_xyxy
        whole = left > 1 and top > 1 and right < width - 1 and bottom < height - 1
        tall_px = bottom - top
        if not whole or tall_px <= UPRIGHT_ASPECT * (right - left):
            return
        foot_xy = track.foot_xy
        sample = foot_xy[0] / width, bottom / height, tall_px / height
        if math.dist(foot_xy, walker.sampled_xy) > SAMPLE_SPACING * tall_px:
            walker.sampled_xy = foot_xy
            self._samples.add(sample)
            if track.id > self._newest_counted:
                self.people, self._newest_counted = self.people + 1, track.id
        if (duration_s := scene.time_s - walker.stepped_s) >= SHORTEST_STRIDE_S:
            walked = math.dist(foot_xy, walker.stepped_xy) > LEAST_STRIDE * tall_px
            if walked and duration_s <= LONGEST_STRIDE_S:
                self.aspect = width / height
                self._strides.add((*scene.normalised(walker.stepped_xy), *sample, duration_s))
            walker.stepped_xy, walker.stepped_s = foot_xy, scene.time_s

    def _refit_plane(self) -> None:
        if self._samples.due and self.people >= MINIMUM_PEOPLE:
            self.plane = fit_ground_plane(self._samples.take())


def _hides_feet(box_xyxy: Box, view_wh: Size) -> bool:
    """Someone whose feet are below the picture stands nearer than their box says."""
    return box_xyxy[3] >= view_wh[1] - 1
