"""Finds a camera's lens, tilt, roll and height from the people who walk in front of it.

Two things are known of them. They are as tall in one place as in another, which gives the horizon
and the scale across the view. They walk as fast in one direction as in another, which gives the
scale in depth, and so the focal length. Weak priors decide what the walks leave open.
"""

import math
from itertools import product

import numpy as np
from numpy.typing import NDArray

from calibration.pinhole import ADULT_HEIGHT_M, Pinhole

Array = NDArray[np.float64]
# A short walk: foot x and y at its start, foot x, foot y and box height at its end, and seconds.
Stride = tuple[float, float, float, float, float, float]

MINIMUM_STRIDES = 20
WALKING_SPEED_MPS = 1.3
# The usual spread of logarithms: of adults' heights as boxes give them, and of their speeds.
STATURE_SPREAD, SPEED_SPREAD = 0.07, 0.2
# One person's strides share their height and pace, so about this many are one piece of evidence.
STRIDES_PER_PERSON = 4
# A camera is refused unless this share of strides is within three spreads on each count.
EXPLAINED_SHARE = 0.6

# What is fitted: log focal length in widths of the view, log height, tilt, roll and the log of
# the site's walking speed. Two deviations take in 25° to 105° of view, and 1 m to 25 m of mast.
_PRIOR = np.array([math.log(0.95), math.log(5), math.radians(20), 0, math.log(WALKING_SPEED_MPS)])
_DEVIATIONS = np.array([0.45, 0.8, math.radians(25), math.radians(4), 0.15])
# A fit that strays further has misread the scene: a view under 6°, or walks under 0.77 m/s, say.
_LIMITS = _DEVIATIONS * (5, 5, 5, 5, 3.5)
_STARTS = _PRIOR + _DEVIATIONS * np.array(
    list(product((-1, 0.5, 2), (-1.2, -0.4, 0.4, 1.4), (-0.6, -0.3, 0.1, 0.6, 1.3), (0,), (0,)))
)
_STRIDES_FOR_START = 24
_NUDGE = 1e-5
_NUDGES = np.vstack([np.zeros(5), _NUDGE * np.eye(5)])
_STEP_SHARES = np.array([[2], [1], [0.4], [0.1]])
_MOST_STEPS, _LEAST_GAIN = 20, 0.02
# In spreads: the error of a stride that a camera cannot have seen, such as one in the sky.
_IMPOSSIBLE = 30.0
# Student's t with this many degrees of freedom lets children, runners and dawdlers count little.
_FREEDOM = 3


def fit_camera(strides: Array, aspect: float, people: int) -> Pinhole[float] | None:
    """The likeliest camera for rows of `Stride` by so many people, or None if none explains them.

    `aspect` is the view's width over its height.
    """
    if len(strides) < MINIMUM_STRIDES:
        return None
    evidence = min(len(strides) // STRIDES_PER_PERSON, people)
    few = strides[:: math.ceil(len(strides) / _STRIDES_FOR_START)]
    best = _STARTS[_costs(_STARTS, _errors(_STARTS, few, aspect), evidence).argmin()]
    for _ in range(_MOST_STEPS):
        errors = _errors(best + _NUDGES, strides, aspect)
        trials = best + _STEP_SHARES * _newton_step(best, errors, evidence)
        costs = _costs(trials, _errors(trials, strides, aspect), evidence)
        gain = _costs(best, errors[0], evidence) - costs.min()
        if gain > 0:
            best = trials[costs.argmin()]
        if gain < _LEAST_GAIN:
            break
    explained = (np.abs(errors[0].reshape(2, -1)) < 3).mean(1).min()
    if explained < EXPLAINED_SHARE or (np.abs(best - _PRIOR) > _LIMITS).any():
        return None
    return Pinhole(aspect, *map(float, _pinhole_fields(best, aspect)))


def _pinhole_fields(guesses: Array, aspect: float) -> tuple[Array, ...]:
    log_focal, log_height, tilt, roll, _ = guesses
    lengths = aspect * np.exp(log_focal), np.exp(log_height)
    return *lengths, np.sin(tilt), np.cos(tilt), np.sin(roll), np.cos(roll)


def _errors(guesses: Array, strides: Array, aspect: float) -> Array:
    """For guesses (m, 5), the errors (m, 2n) in spreads of n statures and then n speeds."""
    cameras = Pinhole(aspect, *_pinhole_fields(guesses.T[..., None], aspect))
    from_x, from_y, x, y, height, duration_s = strides.T
    with np.errstate(all="ignore"):
        start, end = cameras.position_m(from_x, from_y), cameras.position_m(x, y)
        statures_m = cameras.stature_m(x, y - height, end[1])
        squares_m2 = (end[0] - start[0]) ** 2 + (end[1] - start[1]) ** 2
        log_speeds = np.log(squares_m2 / duration_s**2) / 2
        errors = np.hstack(
            [
                np.log(statures_m / ADULT_HEIGHT_M) / STATURE_SPREAD,
                (log_speeds - guesses[:, 4:]) / SPEED_SPREAD,
            ]
        )
    return np.where(np.abs(errors) < _IMPOSSIBLE, errors, _IMPOSSIBLE)


def _costs(guesses: Array, errors: Array, evidence: int) -> Array:
    """The negative log posterior of each guess."""
    misfit = (_FREEDOM + 1) * evidence * np.log1p(errors**2 / _FREEDOM).mean(-1)
    costs: Array = misfit + (((guesses - _PRIOR) / _DEVIATIONS) ** 2).sum(-1) / 2
    return costs


def _newton_step(guess: Array, nudged_errors: Array, evidence: int) -> Array:
    """One step of re-weighted Gauss-Newton, from the errors at `guess + _NUDGES`."""
    errors = nudged_errors[0]
    slopes = (nudged_errors[1:] - errors) / _NUDGE
    weighted = slopes * (2 * evidence / len(errors) * (_FREEDOM + 1) / (_FREEDOM + errors**2))
    curvature = weighted @ slopes.T + np.diag(_DEVIATIONS**-2)
    gradient = weighted @ errors + (guess - _PRIOR) / _DEVIATIONS**2
    return -np.linalg.solve(curvature, gradient).astype(np.float64)
