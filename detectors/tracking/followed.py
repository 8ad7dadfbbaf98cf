"""One person as the tracker knows them, from candidate to confirmed track to lost one."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from calibration.homography import Matrix
from detectors.boxes import Box
from detectors.tracking.appearance import Look
from detectors.tracking.kalman import BoxFilter
from detectors.tracking.stillness import (
    STILL_SPEED,
    SURE_UNMOVED_SCORE,
    SURE_WALKED_SCORE,
    VOUCHES_FOR_S,
    Portrait,
)
from detectors.tracking.tracks import TIME_TO_LIVE_S, Point, foot_of
from detectors.view import View

CONFIRM_HITS, CONFIRM_S = 3, 0.18
CONFIRM_MOVING_SCORE, MOVED_BODY_SIZES = 0.45, 0.3
# Lamps and signs score as high as faint people do, and small ones most of all, so what has never
# moved must score higher: (sizes in pixels, scores), from labelled stills replayed as video.
CONFIRM_STILL_SCORE = ((24, 56), (0.66, 0.52))
# Two detections are enough if they score this well, at no more than a brisk walk.
PLAIN_SCORE, PLAIN_HITS, PLAIN_S = 0.75, 2, 0.03
# In body sizes a second. A sprinter reaches the second; an insect near the lens seems faster.
BRISK_SPEED, FASTEST_SPEED = 1.2, 6.0
# A track whose detections average less than this has stuck to the background.
KEEP_SCORE = 0.38
SCORE_MEMORY_HITS = 10

CANDIDATE_TIME_TO_LIVE_S = 0.25
CANDIDATE_TRIAL_S = 1.5


@dataclass(slots=True)
class Identity:
    """Who a track is. It can pass to another, when their looks show that they were mixed up."""

    id: int | None = None
    look: Look = field(default_factory=dict)
    looked_s: float = -math.inf


class Followed:
    """`missed_s` is when the detector began to look for them in vain; infinite while it has not.

    `covered_share` is how far their box lies inside that of someone who is seen, and `met_s` is
    when they last touched each other track, by its `serial`.
    """

    def __init__(self, serial: int, box_xyxy: Box, score: float, time_s: float) -> None:
        self.serial, self.identity = serial, Identity()
        self.filter = BoxFilter(box_xyxy, time_s)
        self.box_xyxy = self.last_box_xyxy = box_xyxy
        self.score, self.hits = score, 1
        self.started_s = self.seen_s = time_s
        self.missed_s = math.inf
        self.came_from_xy: Point = foot_of(box_xyxy)
        self.covered_share = 0.0
        self._origin_xy, self._has_walked = self.came_from_xy, False
        self._detected_s, self._last_score = time_s, score
        self._portrait: Portrait | None = None
        self.met_s: dict[int, float] = {}

    @property
    def is_lost(self) -> bool:
        return self.missed_s < math.inf

    @property
    def speed(self) -> float:
        """In body sizes a second."""
        return math.hypot(*self.filter.foot_velocity_xy) / self.filter.size_px

    def predict(self, time_s: float, camera: Matrix | None) -> None:
        if camera is not None:
            self.filter.follow_camera(camera)
            self.came_from_xy = _moved(self.came_from_xy, camera)
            self._origin_xy = _moved(self._origin_xy, camera)
            if portrait := self._portrait:
                box = portrait.box_xyxy
                moved = (*_moved(box[:2], camera), *_moved(box[2:], camera))
                self._portrait = replace(portrait, box_xyxy=moved)
        self.last_box_xyxy, self.box_xyxy = self.box_xyxy, self.filter.box_at(time_s)

    def take(self, box_xyxy: Box, score: float, time_s: float) -> None:
        """Take in a detection, trusting it less if it is weak or overlaps someone else."""
        doubt = (1.6 - score) * (1 + self.covered_share)
        if not self.covered_share:
            self.filter.allow_for(box_xyxy)
        self.correct(box_xyxy, doubt, time_s)
        self.hits += 1
        self._has_walked |= math.dist(foot_of(self.box_xyxy), self._origin_xy) > self.filter.size_px
        self._detected_s, self._last_score = time_s, score
        self.score += (score - self.score) / min(self.hits, SCORE_MEMORY_HITS)
        self.seen_s, self.missed_s = time_s, math.inf

    def hold_if_unchanged(self, view: View) -> None:
        """After a look for them: renew the portrait of someone still, or let it vouch for them."""
        now, portrait = view.time_s, self._portrait
        sure_score = SURE_WALKED_SCORE if self._has_walked else SURE_UNMOVED_SCORE
        if self.seen_s == now and self._last_score >= sure_score:
            if self.speed < STILL_SPEED:
                self._portrait = Portrait.of(view, self.box_xyxy)
            elif portrait and not portrait.is_near(self.box_xyxy):
                self._portrait = None
        elif portrait and now - self._detected_s < VOUCHES_FOR_S and portrait.is_unchanged(view):
            self.filter = BoxFilter(portrait.box_xyxy, now)
            self.box_xyxy, self.score = portrait.box_xyxy, max(self.score, SURE_WALKED_SCORE)
            self.seen_s, self.missed_s = now, math.inf

    def correct(self, box_xyxy: Box, doubt: float, time_s: float) -> None:
        self.filter.update(box_xyxy, doubt)
        self.box_xyxy = self.filter.box_at(time_s)

    def miss(self, time_s: float) -> None:
        self.filter.advance(time_s, self.is_lost)
        self.missed_s = min(self.missed_s, time_s)

    def is_proven(self) -> bool:
        lasted_s, size_px, speed = self.seen_s - self.started_s, self.filter.size_px, self.speed
        if speed > FASTEST_SPEED:
            return False
        if self.hits < CONFIRM_HITS or lasted_s < CONFIRM_S:
            return (
                self.hits >= PLAIN_HITS
                and lasted_s >= PLAIN_S
                and self.score >= PLAIN_SCORE
                and speed < BRISK_SPEED
            )
        if math.dist(foot_of(self.box_xyxy), self.came_from_xy) > MOVED_BODY_SIZES * size_px:
            return self.score >= CONFIRM_MOVING_SCORE
        return self.score >= float(np.interp(size_px, *CONFIRM_STILL_SCORE))

    def is_alive(self, time_s: float) -> bool:
        unseen_s = time_s - self.seen_s
        if self.identity.id is None:
            on_trial = time_s - self.started_s <= CANDIDATE_TRIAL_S or self.hits <= CONFIRM_HITS
            return on_trial and unseen_s <= CANDIDATE_TIME_TO_LIVE_S
        return unseen_s <= TIME_TO_LIVE_S and self.score >= KEEP_SCORE


def _moved(point_xy: Point, camera: Matrix) -> Point:
    x, y = (camera @ (*point_xy, 1)).tolist()
    return x, y
