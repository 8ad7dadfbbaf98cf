"""Learns the ground plane from confident tracks, and prunes detections of an impossible size."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable

import numpy as np

from calibration.ground import GroundPlane, cell_of, fit_ground_plane
from calibration.homography import Size
from detectors.boxes import Detections
from detectors.tracking.tracks import Point, Scene, foot_of, normalised, size_of

Sample = tuple[float, float, float]

CONFIDENT_SCORE = 0.6
# As shares of a standing adult: a crouching child, and an adult with raised arms in a loose box.
SMALLEST_SHARE, LARGEST_SHARE = 0.28, 1.7
# A track gives a sample each time it has walked this far, in body heights, so that nothing which
# stands still can shape the plane.
SAMPLE_SPACING = 0.25
SAMPLES_PER_CELL = 30
# Fewer people than this could all be children.
MINIMUM_PEOPLE = 5
REFIT_AFTER_SAMPLES = 20
UPRIGHT_ASPECT = 1.6


class GroundLearner:
    """Keeps the latest samples of (foot x, foot y, height) in each cell, and their plane."""

    def __init__(self, samples: Iterable[Sample] = (), people: int = 0) -> None:
        self._cells: dict[int, deque[Sample]] = defaultdict(lambda: deque(maxlen=SAMPLES_PER_CELL))
        for sample in samples:
            self._cells[cell_of(*sample[:2])].append(sample)
        self.people = people
        self._last_feet: dict[int, Point] = {}
        self._newest_counted = self._unfitted = 0
        self.plane = self._fit()

    @property
    def samples(self) -> list[Sample]:
        """A copy, which another thread may take while learning goes on."""
        return [sample for cell in list(self._cells.values()) for sample in list(cell)]

    def learn(self, scene: Scene) -> None:
        width, height = scene.size_wh
        self._last_feet = {t.id: self._last_feet.get(t.id, t.foot_xy) for t in scene.tracks}
        for track in scene.seen:
            left, top, right, bottom = track.box_xyxy
            whole = left > 1 and top > 1 and right < width - 1 and bottom < height - 1
            upright = bottom - top > UPRIGHT_ASPECT * (right - left)
            walked = math.dist(track.foot_xy, self._last_feet[track.id]) / track.size_px
            if whole and upright and walked > SAMPLE_SPACING and track.score >= CONFIDENT_SCORE:
                self._last_feet[track.id] = track.foot_xy
                x, y = scene.normalised(track.foot_xy)
                self._cells[cell_of(x, y)].append((x, y, (bottom - top) / height))
                self._unfitted += 1
                self.people += track.id > self._newest_counted
                self._newest_counted = max(self._newest_counted, track.id)
        if self._unfitted >= REFIT_AFTER_SAMPLES:
            self.plane, self._unfitted = self._fit(), 0

    def height_px(self, foot_xy: Point, view_wh: Size) -> float | None:
        """The height of an adult standing here, if people have walked here."""
        share = self.plane and self.plane.height_at(*normalised(foot_xy, view_wh))
        return share * view_wh[1] if share else None

    def prune(self, detections: Detections, view_wh: Size) -> Detections:
        """Drop the doubtful detections that nobody in that place could be."""
        if not self.plane:
            return detections
        kept = detections.scores >= CONFIDENT_SCORE
        for index in np.flatnonzero(~kept):
            box = tuple(detections.boxes_xyxy[index].tolist())
            adult_px = self.height_px(foot_of(box), view_wh)
            # Someone whose feet are below the picture stands nearer than their box says.
            feet_hidden = box[3] >= view_wh[1] - 1
            kept[index] = (
                not adult_px
                or feet_hidden
                or SMALLEST_SHARE < size_of(box) / adult_px < LARGEST_SHARE
            )
        return detections[kept]

    def _fit(self) -> GroundPlane | None:
        return fit_ground_plane(np.array(self.samples)) if self.people >= MINIMUM_PEOPLE else None
