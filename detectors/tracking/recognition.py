"""Keeps identities right through occlusion, by what people look like."""

import math
from collections.abc import Sequence

import numpy as np

from detectors.boxes import share_inside
from detectors.tracking.appearance import blended, likeness, look_of
from detectors.tracking.followed import Followed
from detectors.tracking.tracks import foot_of
from detectors.view import View

# Shares of a box inside another: at which it shows some of the other person, and is hidden.
TOUCHING_SHARE, HIDDEN_SHARE = 0.17, 0.65
LOOK_EVERY_S = 0.55
# Two people who touched this recently may have been mixed up, and are exchanged at these log odds.
MET_S, EXCHANGE_LOG_ODDS = 3.0, 2.5
# A new track continues a lost one that is this near, in body sizes, of like size and of like look.
REACH, REACH_PER_S, SIZE_RATIO, RECOVERY_LOG_ODDS = 0.5, 0.7, 1.4, 0.5


def note_overlaps(tracks: Sequence[Followed], time_s: float) -> None:
    """Record who touches whom, and how much of each is covered by someone who is seen."""
    for track in tracks:
        track.covered_share = 0.0
    if len(tracks) < 2:
        return
    boxes = np.array([track.box_xyxy for track in tracks])
    shares = share_inside(boxes, boxes)
    for row, column in zip(*(a.tolist() for a in (shares > TOUCHING_SHARE).nonzero()), strict=True):
        if row != column:
            track, other = tracks[row], tracks[column]
            track.met_s[other.serial] = other.met_s[track.serial] = time_s
            if not other.is_lost:
                track.covered_share = max(track.covered_share, shares.item(row, column))


def check_looks(tracks: Sequence[Followed], view: View) -> None:
    """Refresh the looks of those in clear view, and undo a mix-up if one shows."""
    now = view.time_s
    for track in tracks:
        if (
            track.seen_s < now
            or track.covered_share
            or now < track.identity.looked_s + LOOK_EVERY_S
        ):
            continue
        look = look_of(view, track.box_xyxy)
        track.met_s = {key: at_s for key, at_s in track.met_s.items() if now - at_s < MET_S}
        own = likeness(track.identity.look, look)
        best, best_gain = None, EXCHANGE_LOG_ODDS
        for other in tracks if track.identity.look and track.met_s else ():
            if other.serial not in track.met_s or not other.identity.look:
                continue
            gain = likeness(other.identity.look, look) - own
            if gain > 0 and not other.is_lost:
                theirs = look_of(view, other.box_xyxy)
                gain += likeness(track.identity.look, theirs) - likeness(
                    other.identity.look, theirs
                )
                gain /= 2
            if gain > best_gain:
                best, best_gain = other, gain
        if best:
            track.identity, best.identity = best.identity, track.identity
        track.identity.look, track.identity.looked_s = blended(track.identity.look, look), now


def lost_twin(newcomer: Followed, others: Sequence[Followed], view: View) -> Followed | None:
    """The lost track, if any, of the person whom a newly proven candidate shows."""
    foot_xy, size_px = foot_of(newcomer.box_xyxy), newcomer.filter.size_px
    near = [
        other
        for other in others
        if other.is_lost
        and other.identity.look
        and other.seen_s <= newcomer.started_s
        and 1 / SIZE_RATIO < other.filter.size_px / size_px < SIZE_RATIO
        and math.dist(other.came_from_xy, foot_xy) / size_px
        < REACH + REACH_PER_S * (view.time_s - other.seen_s)
    ]
    if not near:
        return None
    look = look_of(view, newcomer.box_xyxy)
    best = max(near, key=lambda other: likeness(other.identity.look, look))
    return best if likeness(best.identity.look, look) > RECOVERY_LOG_ODDS else None
