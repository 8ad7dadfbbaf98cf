"""Simulated people in front of a pinhole camera, with the truth about each of them.

Usage: python -m tests.walkers
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from detectors.ground import GroundLearner
from detectors.tracking.tracks import Scene, Track, foot_of
from tests.builders import VIEW

# A body, as rings at the shoes, shoulders and crown: (share of its height, radius in metres).
_RINGS = ((0.0, 0.14), (0.8, 0.2), (0.99, 0.07))
_ANGLES = np.linspace(0, 2 * np.pi, 8, endpoint=False)
_BODY = np.array([(r * np.cos(a), r * np.sin(a), z) for z, r in _RINGS for a in _ANGLES])


@dataclass(frozen=True)
class Mast:
    """A camera above the origin that faces along y. `view_deg` is the width of its view."""

    height_m: float
    tilt_deg: float
    view_deg: float
    roll_deg: float = 0.0

    def _matrix(self):
        focal_px = VIEW[0] / 2 / math.tan(math.radians(self.view_deg / 2))
        lens = np.array([[focal_px, 0, VIEW[0] / 2], [0, focal_px, VIEW[1] / 2], [0, 0, 1]])
        tilt = cv2.Rodrigues(np.radians([90 + self.tilt_deg, 0, 0]))[0]
        roll = cv2.Rodrigues(np.radians([0, 0, -self.roll_deg]))[0]
        return lens @ roll @ tilt @ np.column_stack([np.eye(3), (0, 0, -self.height_m)])

    def boxes(self, positions_m, stature_m=1.7):
        """The boxes (n, 4) of someone at each of these places (n, 2); NaN behind the lens."""
        points = _BODY * (1, 1, stature_m) + np.pad(positions_m, ((0, 0), (0, 1)))[:, None]
        matrix = self._matrix()
        seen = points @ matrix[:, :3].T + matrix[:, 3]
        pixels = seen[..., :2] / np.where(seen[..., 2:] > 0.1, seen[..., 2:], np.nan)
        return np.hstack([pixels.min(1), pixels.max(1)])

    def spots(self, random):
        """Places all over the picture where a whole adult shows, at least 24 px tall."""
        pixels = np.column_stack([random.uniform((0, 0), VIEW, (400, 2)), np.ones(400)])
        ground = pixels @ np.linalg.inv(self._matrix()[:, [0, 1, 3]]).T
        places = ground[:, :2] / ground[:, 2:]
        return places[_shows(self.boxes(places))]

    def track(self, position_m, velocity_mps=(0, 0), stature_m=1.7):
        later_m = np.add(position_m, np.multiply(velocity_mps, 0.01))
        box, later = map(tuple, self.boxes([position_m, later_m], stature_m).tolist())
        velocity_xy = tuple((np.subtract(foot_of(later), foot_of(box)) / 0.01).tolist())
        return Track(0, box, 0.8, 0.0, foot_of(box), velocity_xy)


def _shows(boxes):
    inside = (boxes[:, :2] > 1).all(1) & (boxes[:, 2:] < np.subtract(VIEW, 1)).all(1)
    return inside & (boxes[:, 3] - boxes[:, 1] >= 24)


def velocity(heading_deg, speed_mps):
    angle = math.radians(heading_deg)
    return speed_mps * np.array([math.sin(angle), math.cos(angle)])


def watch(mast, seed=0, people=60, through=None, headings_deg=None, pace_mps=1.3, jitter=0.015):
    """A learner that has seen people walk straight, one at a time, in boxes that jitter.

    They pass `through` given places, or anywhere. One in ten is a child, and one in ten runs.
    """
    random, learner = np.random.default_rng(seed), GroundLearner()
    spots = mast.spots(random) if through is None else np.array(through, float)
    times_s = np.arange(-4, 4, 1 / 3)
    for person in range(1, people + 1):
        stature_m = 1.2 if person % 10 == 7 else random.normal(1.7, 0.09)
        speed_mps = 3.5 if person % 10 == 9 else pace_mps * random.lognormal(0, 0.15)
        heading_deg = random.choice(headings_deg) if headings_deg else random.uniform(0, 360)
        path_m = random.choice(spots) + times_s[:, None] * velocity(heading_deg, speed_mps)
        boxes = mast.boxes(path_m, stature_m)
        boxes += random.normal(0, jitter, boxes.shape) * (boxes[:, 3:] - boxes[:, 1:2])
        shown = _shows(boxes)
        for time_s, box in zip(times_s[shown].tolist(), boxes[shown].tolist(), strict=True):
            track = Track(person, tuple(box), 0.8, 0.0, foot_of(box))
            learner.learn(Scene(10 * person + time_s, VIEW, (track,)))
    return learner


def placed(learner, track):
    return learner.placement(track, Scene(0, VIEW, (track,)))


def median_errors(learner, mast, spots):
    """The relative errors of speed, distance between people, and range, for any heading.

    None if fewer than half of the spots get metres.
    """
    tracks = [mast.track(spot, velocity(37 * n, 1.5)) for n, spot in enumerate(spots)]
    found = [(p, spot) for t, spot in zip(tracks, spots, strict=True) if (p := placed(learner, t))]
    if len(found) < len(spots) / 2:
        return None
    positions = np.array([(p.position_m, spot) for p, spot in found])
    ratios = (
        np.array([p.speed_mps / 1.5 for p, _ in found]),
        np.divide(*np.linalg.norm(np.diff(positions, axis=0), axis=2).T),
        np.divide(*np.linalg.norm(positions, axis=2).T),
    )
    return [np.median(abs(ratio - 1)) for ratio in ratios]


def errors_by_mast(count, **crowd):
    """`median_errors` for each of so many random masts that gives metres."""
    random, errors = np.random.default_rng(0), []
    for seed in range(count):
        mast = Mast(*random.uniform((2.5, 8, 30, -4), (15, 40, 90, 4)))
        errors.append(median_errors(watch(mast, seed, **crowd), mast, mast.spots(random)[:40]))
    return [error for error in errors if error]


def main():
    crowds = {
        "60 people, in all directions": {},
        "10 people, in all directions": {"people": 10},
        "60 people, at 1.0 m/s": {"pace_mps": 1.0},
        "60 people, towards and away": {"headings_deg": [0, 180]},
        "60 people, across the view": {"headings_deg": [90, 270]},
    }
    print(
        "| Learned from | Masts with metres | Speed | Distance | Range |",
        "|---" * 5 + "|",
        sep="\n",
    )
    for name, crowd in crowds.items():
        errors = errors_by_mast(100, **crowd)
        figures = (f"{a:.0%} ({b:.0%})" for a, b in np.percentile(errors, (50, 90), axis=0).T)
        print(f"| {name} | {len(errors)} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
