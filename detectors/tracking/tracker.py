"""Follows people from frame to frame: association, confirmation and a time to live."""

import math
from dataclasses import dataclass
from itertools import compress, count

import numpy as np
from scipy.optimize import linear_sum_assignment

from calibration.homography import Size
from detectors.boxes import Box, Detections, Floats, iou, lengths, share_inside
from detectors.tracking.kalman import BoxFilter
from detectors.tracking.tracks import Expectation, Point, Scene, Track, foot_of, size_of

# Scores. A weak detection can carry a track on, but cannot start one.
WEAK_SCORE = 0.22
START_SCORE = 0.36
CONFIRM_MOVING_SCORE = 0.45
# Lamps and signs score as high as faint people do, and small ones most of all, so what has never
# moved must score higher: (sizes in pixels, scores), from labelled stills replayed as video.
CONFIRM_STILL_SCORE = ((24, 56), (0.66, 0.52))
CONFIRM_HITS, CONFIRM_S = 3, 0.18
SETTLED_HITS = 4
MOVED_BODY_SIZES = 0.3
# A track whose detections average less than this has stuck to the background.
KEEP_SCORE = 0.38
SCORE_MEMORY_HITS = 10

TIME_TO_LIVE_S = 2.0
CANDIDATE_TIME_TO_LIVE_S = 0.25
CANDIDATE_TRIAL_S = 1.5
# A prediction older than this is kept for association but no longer reported.
REPORTED_UNSEEN_S = 0.45

# Someone predicted to be less in view than this has left, and must not capture whoever enters.
LEFT_VIEW_SHARE = 0.5

MATCH_IOU = 0.25
# A strong detection that overlaps no track may still be one that jumped this far, in body sizes.
REACH, REACH_PER_S, CANDIDATE_REACH_PER_S = 0.45, 0.5, 1.2
SIZE_RATIO = 1.6
PART_SHARE = 0.75


@dataclass
class _Followed:
    filter: BoxFilter
    score: float
    started_s: float
    seen_s: float
    came_from_xy: Point
    hits: int = 1
    id: int | None = None

    def take(self, box_xyxy: Box, score: float, time_s: float) -> None:
        self.filter.update(box_xyxy, score)
        self.hits += 1
        self.score += (score - self.score) / min(self.hits, SCORE_MEMORY_HITS)
        self.seen_s = time_s

    def is_proven(self) -> bool:
        box = self.filter.box_xyxy
        moved = math.dist(foot_of(box), self.came_from_xy) > MOVED_BODY_SIZES * size_of(box)
        needed = (
            CONFIRM_MOVING_SCORE if moved else float(np.interp(size_of(box), *CONFIRM_STILL_SCORE))
        )
        lasted = self.hits >= CONFIRM_HITS and self.seen_s - self.started_s >= CONFIRM_S
        return lasted and self.score >= needed

    def is_alive(self, time_s: float) -> bool:
        unseen_s = time_s - self.seen_s
        if self.id is None:
            on_trial = time_s - self.started_s <= CANDIDATE_TRIAL_S or self.hits <= CONFIRM_HITS
            return on_trial and unseen_s <= CANDIDATE_TIME_TO_LIVE_S
        return unseen_s <= TIME_TO_LIVE_S and self.score >= KEEP_SCORE


class Tracker:
    """Call `predict`, look where it says, then call `update`. Ids start at 1 and never recur."""

    def __init__(self) -> None:
        self._followed: list[_Followed] = []
        self._ids = count(1)
        self._time_s = -math.inf
        self._size_wh = (0, 0)

    def predict(self, time_s: float, size_wh: Size) -> list[Expectation]:
        """Where each track and candidate should now be."""
        elapsed_s = time_s - self._time_s
        if size_wh != self._size_wh or elapsed_s > 2 * TIME_TO_LIVE_S:
            self._followed = []
        self._time_s, self._size_wh = time_s, size_wh
        for followed in self._followed:
            followed.filter.predict(elapsed_s)
        if self._followed:
            in_view = share_inside(self._boxes(), np.array([(0, 0, *size_wh)]))[:, 0]
            self._followed = list(compress(self._followed, in_view >= LEFT_VIEW_SHARE))
        return [
            Expectation(f.filter.box_xyxy, time_s - f.seen_s, f.hits >= SETTLED_HITS)
            for f in self._followed
        ]

    def update(self, detections: Detections) -> Scene:
        """Take in this frame's detections, and report the confirmed tracks."""
        if len(detections):
            self._start(self._associate(detections))
        self._followed = [f for f in self._followed if f.is_alive(self._time_s)]
        tracks = []
        for followed in self._followed:
            if followed.id is None and followed.is_proven():
                followed.id = next(self._ids)
            unseen_s = self._time_s - followed.seen_s
            if followed.id is not None and unseen_s <= REPORTED_UNSEEN_S:
                box = self._clipped(followed)
                tracks.append(
                    Track(
                        followed.id,
                        box,
                        followed.score,
                        unseen_s,
                        followed.came_from_xy,
                        followed.filter.foot_velocity_xy,
                    )
                )
                if unseen_s == 0:
                    followed.came_from_xy = foot_of(box)
        return Scene(self._time_s, self._size_wh, tuple(tracks))

    def _associate(self, detections: Detections) -> Detections:
        """Give detections to tracks, and return the strong ones that are left over."""
        strong = detections.scores >= START_SCORE
        if not self._followed:
            return detections[strong]
        boxes, predicted = detections.boxes_xyxy, self._boxes()
        unseen_s = np.array([self._time_s - f.seen_s for f in self._followed])[:, None]
        confirmed = np.array([f.id is not None for f in self._followed])[:, None]
        reach = REACH + np.where(confirmed, REACH_PER_S, CANDIDATE_REACH_PER_S) * unseen_s
        overlap = iou(predicted, boxes)
        # One assignment, in which overlap outranks nearness, confirmed tracks outrank candidates,
        # and strong detections outrank weak ones.
        affinity = np.where(
            overlap >= MATCH_IOU,
            overlap,
            MATCH_IOU * strong * _nearness(predicted, boxes, reach),
        )
        affinity *= np.where(confirmed, 1.0, 0.5) * np.sqrt(detections.scores) / (1 + unseen_s / 2)
        for row, column in zip(*linear_sum_assignment(affinity, maximize=True), strict=True):
            if affinity[row, column] > 0:
                box, score = tuple(boxes[column].tolist()), float(detections.scores[column])
                self._followed[row].take(box, score, self._time_s)
                strong[column] = False
        return detections[strong]

    def _start(self, detections: Detections) -> None:
        """Start candidates, except on a part of someone who is being followed."""
        seen = [f.filter.box_xyxy for f in self._followed if f.id and f.seen_s == self._time_s]
        fresh, now = detections.outside(np.array(seen), PART_SHARE), self._time_s
        for box, score in zip(
            map(tuple, fresh.boxes_xyxy.tolist()), fresh.scores.tolist(), strict=True
        ):
            self._followed.append(_Followed(BoxFilter(box), score, now, now, foot_of(box)))

    def _boxes(self) -> Floats:
        return np.array([followed.filter.box_xyxy for followed in self._followed])

    def _clipped(self, followed: _Followed) -> Box:
        left, top, right, bottom = followed.filter.box_xyxy
        width, height = self._size_wh
        return max(left, 0.0), max(top, 0.0), min(right, width), min(bottom, height)


def _nearness(predicted: Floats, boxes: Floats, reach: Floats) -> Floats:
    """From 1 at the same centre to 0 out of reach; 0 for boxes of unlike size."""
    sizes, centres = lengths(predicted)[:, None], (predicted[:, :2] + predicted[:, 2:]) / 2
    offsets = centres[:, None] - (boxes[:, :2] + boxes[:, 2:]) / 2
    distance = np.hypot(offsets[..., 0], offsets[..., 1]) / sizes
    ratio = lengths(boxes) / sizes
    alike = (ratio < SIZE_RATIO) & (ratio > 1 / SIZE_RATIO)
    nearness: Floats = np.maximum(1 - distance / reach, 0) * alike
    return nearness
