"""Real people who come into the guarded right half of an empty view, one at a time."""

from dataclasses import dataclass

from numpy.random import Generator

from alarms.incidents import HOLD_S
from tests.stage import FPS, WALKING_HEIGHTS_PER_S, Figure, Stage, striding

RIGHT_HALF = [(0.5, 0), (1, 0), (1, 1), (0.5, 1)]
# Shares of the view's height: 48 to 96 px in colour, and 26 to 51 px in thermal.
HEIGHT_SHARES, FOOT_SHARES = (0.1, 0.2), (0.55, 0.95)
APPROACH_S, STAY_S = 1.5, 2.0


@dataclass(frozen=True)
class Visit:
    """Each frame's figures, and the first frame in which the person's feet are in the zone.

    The frames end with the view empty for long enough that the incident closes. That time varies,
    so that visits meet the sweep in all its phases.
    """

    frames: list[list[Figure]]
    entered: int

    @classmethod
    def along(cls, path: list[Figure], stage: Stage, random: Generator) -> "Visit":
        inside = [figure.box[0] + figure.box[2] >= stage.size_wh[0] for figure in path]
        pause = round((HOLD_S + random.uniform(0.7, 1.5)) * FPS)
        return cls([[figure] for figure in path] + [[]] * pause, inside.index(True))


def walking_in(stage: Stage, random: Generator) -> Visit:
    """Someone who has been in view outside the zone walks over its edge."""
    walk, height_px = _someone(stage, random)
    approach_px = APPROACH_S * WALKING_HEIGHTS_PER_S * height_px
    start_xy = stage.place(0.5, random.uniform(*FOOT_SHARES)) - (approach_px, 0)
    path = striding(walk, start_xy, height_px, round((APPROACH_S + STAY_S) * FPS))
    return Visit.along(path, stage, random)


def appearing(stage: Stage, random: Generator) -> Visit:
    """Someone is in the zone, whole, from one frame to the next, and walks on."""
    walk, height_px = _someone(stage, random)
    start_xy = stage.place(random.uniform(0.53, 0.7), random.uniform(*FOOT_SHARES))
    return Visit.along(striding(walk, start_xy, height_px, round(STAY_S * FPS)), stage, random)


def _someone(stage: Stage, random: Generator) -> tuple[list[Figure], float]:
    walk = stage.walks[random.integers(len(stage.walks))]
    return walk, random.uniform(*HEIGHT_SHARES) * stage.size_wh[1]
