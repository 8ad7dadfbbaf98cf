"""Decides which detection belongs to which track, by the log odds of each pair."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from detectors.boxes import Detections, Floats, iou
from detectors.tracking.appearance import Look, likeness, look_of
from detectors.tracking.followed import Followed
from detectors.view import View

# These were found by a random search for the best HOTA on the labelled clips and detections.
# How far a detection's centre x, centre y, width and height stray from the truth, in body sizes.
STRAY = np.array([0.045, 0.08, 0.2, 0.1])
# Errors follow Student's t, since a box sometimes takes in two people or half of one.
FREEDOM = 5.5
# For a detection just where a sure track expects it, against a new person or a mistake.
EXACT_LOG_ODDS = 7.75
# Against a candidate, against a track for each second that it is lost, and against a weak box.
CANDIDATE_DOUBT, DOUBT_PER_LOST_S, WEAK_DOUBT = 2.3, 0.8, 1.8
# A vague prediction counts against its track, but at a low frame rate all are vague.
MOST_VAGUENESS = 3.5
# The weight of the logarithm of the detection's own score.
SCORE_WEIGHT = 1.5
# Appearance is consulted for pairs that have a rival within these log odds, or few to spare,
# and for every lost track.
CLOSE_LOG_ODDS = 2.0
# Someone alone who falls, stands up or turns about still overlaps their last box this much.
SUDDEN_IOU, SUDDEN_S = 0.2, 0.5

_TO_CENTRE_AND_SIZE = np.array([[0.5, 0, -1, 0], [0, 0.5, 0, -1], [0.5, 0, 1, 0], [0, 0.5, 0, 1]])


def associate(
    tracks: Sequence[Followed],
    detections: Detections,
    strong: NDArray[np.bool_],
    time_s: float,
    view: View | None,
) -> dict[int, int]:
    """Each matched track's detection: the strong ones first, then the weak for those left."""
    log_odds = _by_motion(tracks, detections, time_s)
    if view:
        _add_likeness(log_odds, tracks, detections, view)
    matches = _assign(log_odds * strong)
    if len(matches) < min(log_odds.shape):
        left_over = (log_odds - WEAK_DOUBT) * ~strong
        alone = [[not t.covered_share and time_s - t.missed_s < SUDDEN_S] for t in tracks]
        overlap = iou(np.array([track.box_xyxy for track in tracks]), detections.boxes_xyxy)
        left_over += (overlap - SUDDEN_IOU) * strong * alone
        left_over[list(matches)] = left_over[:, list(matches.values())] = 0
        matches |= _assign(left_over)
    return matches


def _by_motion(tracks: Sequence[Followed], detections: Detections, time_s: float) -> Floats:
    """The log odds (tracks, detections) by place, size and score alone."""
    rows = np.array([(*t.filter.expected, t.filter.size_px, _prior(t, time_s)) for t in tracks])
    usual = (rows[:, 8:9] * STRAY) ** 2
    variance = rows[:, 4:8] + usual
    errors = detections.boxes_xyxy @ _TO_CENTRE_AND_SIZE - rows[:, None, :4]
    misfit = np.log1p(errors**2 / (FREEDOM * variance)[:, None]).sum(2)
    priors = rows[:, 9:] - np.minimum(
        np.log(variance / usual).sum(1, keepdims=True) / 2, MOST_VAGUENESS
    )
    log_odds: Floats = (
        priors + SCORE_WEIGHT * np.log(detections.scores + 1e-9) - (FREEDOM + 1) / 2 * misfit
    )
    return log_odds


def _prior(track: Followed, time_s: float) -> float:
    if track.identity.id is None:
        return EXACT_LOG_ODDS - CANDIDATE_DOUBT
    return EXACT_LOG_ODDS - DOUBT_PER_LOST_S * max(time_s - track.missed_s, 0)


def _add_likeness(
    log_odds: Floats, tracks: Sequence[Followed], detections: Detections, view: View
) -> None:
    """Only where it could change the outcome, as a look is costly."""
    best = np.minimum(log_odds.max(1, keepdims=True, initial=0), log_odds.max(0, initial=0))
    rows, columns = (a.tolist() for a in (log_odds > best - CLOSE_LOG_ODDS).nonzero())
    looks: dict[int, Look] = {}
    for row, column in zip(rows, columns, strict=True):
        has_rival = rows.count(row) + columns.count(column) > 2
        known = tracks[row].identity.look
        if known and (has_rival or tracks[row].is_lost or log_odds[row, column] < CLOSE_LOG_ODDS):
            if column not in looks:
                looks[column] = look_of(view, detections.boxes_xyxy[column].tolist())
            log_odds[row, column] += likeness(known, looks[column])


def _assign(gains: Floats) -> dict[int, int]:
    rows, columns = linear_sum_assignment(np.maximum(gains, 0), maximize=True)
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return {row: column for row, column in pairs if gains[row, column] > 0}
