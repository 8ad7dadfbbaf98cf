"""Follows people from frame to frame: association, confirmation and a time to live."""

import math
from collections.abc import Collection
from itertools import count

import numpy as np

from calibration.homography import Matrix, Size
from detectors.boxes import Box, Detections
from detectors.tracking.association import associate
from detectors.tracking.carrying import METHODS, carried
from detectors.tracking.followed import Followed
from detectors.tracking.recognition import HIDDEN_SHARE, check_looks, lost_twin, note_overlaps
from detectors.tracking.tracks import TIME_TO_LIVE_S, Carry, Expectation, Scene, Track, foot_of
from detectors.view import View

# Scores. A weak detection can carry a track on, but cannot start one.
WEAK_SCORE = 0.22
START_SCORE = 0.36
# Someone who is looked for and not found is still reported for this long. Behind another person
# it is longer, for a track with enough hits not to be a part of that person.
REPORTED_MISSED_S, REPORTED_HIDDEN_S, ESTABLISHED_HITS = 0.28, 0.75, 8
# Someone predicted to be less in view than this has left, and must not capture whoever enters.
LEFT_VIEW_SHARE = 0.5
# A detection that lies further than this inside a tracked person is a part of them.
PART_SHARE = 0.85
# Pixels carry a missed person for this long, with this many times a good detection's error.
CARRIED_S, CARRIED_DOUBT = 0.5, 1.0


class Tracker:
    """Call `predict`, look where it says, then call `update`. Ids start at 1."""

    def __init__(self, carry: Carry = "kalman") -> None:
        self._carry = METHODS[carry]
        self._followed: list[Followed] = []
        self._ids, self._serials = count(1), count()
        self._time_s = -math.inf
        self._size_wh = (0, 0)
        self._last_view: View | None = None

    def predict(
        self, time_s: float, size_wh: Size, camera: Matrix | None = None
    ) -> list[Expectation]:
        """Where each track and candidate should now be. `camera` is how the picture has moved."""
        if size_wh != self._size_wh or time_s - self._time_s > TIME_TO_LIVE_S:
            self._followed = []
        self._time_s, self._size_wh = time_s, size_wh
        for followed in self._followed:
            followed.predict(time_s, camera)
        if camera is None:  # else it may turn back to them
            self._followed = [f for f in self._followed if not self._has_left(f)]
        return [
            Expectation(
                f.box_xyxy,
                unseen_s=time_s - f.seen_s,
                hits=f.hits,
                missed_s=time_s - f.missed_s if f.is_lost else 0.0,
                speed=f.speed,
                confirmed=f.identity.id is not None,
                score=f.score,
            )
            for f in self._followed
        ]

    def update(
        self, detections: Detections, view: View | None = None, unsought: Collection[int] = ()
    ) -> Scene:
        """Take in this frame's detections, and report the confirmed tracks.

        `unsought` are the places, in `predict`'s list, of those whom the detector did not look
        for. With no `view`, pixels play no part.
        """
        now = self._time_s
        fresh = self._associate(detections, view) if len(detections) else detections
        for index, followed in enumerate(self._followed):
            if view and followed.identity.id and index not in unsought:
                followed.hold_if_unchanged(view)
            if followed.seen_s < now:
                if index not in unsought:
                    followed.miss(now)
                if self._carry and view:
                    self._carry_on(followed, view)
        self._last_view = view if self._carry else None
        self._followed = [f for f in self._followed if f.is_alive(now)]
        if len(fresh):
            self._start(fresh)
        if len(detections) or len(unsought) < len(self._followed):
            self._confirm(view)
            tracks = [f for f in self._followed if f.identity.id]
            note_overlaps(tracks, now)
            if view:
                check_looks(tracks, view)
        return Scene(
            now, self._size_wh, tuple(map(self._report, filter(self._shows, self._followed)))
        )

    def _associate(self, detections: Detections, view: View | None) -> Detections:
        """Give detections to tracks, and return the strong ones that are left over."""
        strong = detections.scores >= START_SCORE
        if self._followed:
            for followed in self._followed:
                followed.filter.advance(self._time_s, followed.is_lost)
            boxes, scores = detections.boxes_xyxy.tolist(), detections.scores.tolist()
            matches = associate(self._followed, detections, strong, self._time_s, view)
            for row, column in matches.items():
                self._followed[row].take(boxes[column], scores[column], self._time_s)
                strong[column] = False
        return detections[strong]

    def _carry_on(self, followed: Followed, view: View) -> None:
        """Follow an undetected track's pixels, in thermal if there is any."""
        now, last = self._time_s, self._last_view
        in_clear = followed.identity.id and followed.covered_share <= HIDDEN_SHARE
        if not (self._carry and last and in_clear and now - followed.missed_s < CARRIED_S):
            return
        before, after = (last.thermal, view.thermal) if view.thermal else (last.rgb, view.rgb)
        if before and after:
            box = carried(self._carry, before, followed.last_box_xyxy, after, followed.box_xyxy)
            if box:
                followed.filter.advance(now, lost=False)
                followed.correct(box, CARRIED_DOUBT, now)

    def _start(self, detections: Detections) -> None:
        """Start candidates, except on a part of someone who is being followed."""
        seen = [f.box_xyxy for f in self._followed if f.identity.id and f.seen_s == self._time_s]
        fresh = detections.outside(np.array(seen), PART_SHARE)
        for box, score in zip(fresh.boxes_xyxy.tolist(), fresh.scores.tolist(), strict=True):
            self._followed.append(Followed(next(self._serials), tuple(box), score, self._time_s))

    def _confirm(self, view: View | None) -> None:
        """Give each proven candidate a new id, or that of the lost track which it continues."""
        for candidate in [f for f in self._followed if not f.identity.id]:
            if candidate.seen_s < self._time_s or not candidate.is_proven():
                continue
            if twin := view and lost_twin(candidate, self._followed, view):
                candidate.identity = twin.identity
                self._followed.remove(twin)
            else:
                candidate.identity.id = next(self._ids)

    def _shows(self, followed: Followed) -> bool:
        if not followed.identity.id:
            return False
        if not followed.is_lost:
            return self._share_in_view(followed.box_xyxy) > 0
        hidden = followed.covered_share > HIDDEN_SHARE and followed.hits >= ESTABLISHED_HITS
        allowed_s = REPORTED_HIDDEN_S if hidden else REPORTED_MISSED_S
        return self._time_s - followed.missed_s <= allowed_s and not self._has_left(followed)

    def _report(self, followed: Followed) -> Track:
        (left, top, right, bottom), (width, height) = followed.box_xyxy, self._size_wh
        box = max(left, 0.0), max(top, 0.0), min(right, width), min(bottom, height)
        unseen_s, came_from_xy = self._time_s - followed.seen_s, followed.came_from_xy
        if unseen_s == 0:
            followed.came_from_xy = foot_of(box)
        assert followed.identity.id
        velocity_xy = followed.filter.foot_velocity_xy
        return Track(followed.identity.id, box, followed.score, unseen_s, came_from_xy, velocity_xy)

    def _has_left(self, followed: Followed) -> bool:
        return self._share_in_view(followed.box_xyxy) < LEFT_VIEW_SHARE

    def _share_in_view(self, box_xyxy: Box) -> float:
        (left, top, right, bottom), (width, height) = box_xyxy, self._size_wh
        if left >= 0 and top >= 0 and right <= width and bottom <= height:
            return 1.0
        across = max(min(right, width) - max(left, 0), 0)
        down = max(min(bottom, height) - max(top, 0), 0)
        return across * down / ((right - left) * (bottom - top))
