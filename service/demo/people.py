"""Who walks where: ordinary passengers, and the two whom the demo is about."""

import math
from dataclasses import dataclass
from itertools import pairwise
from random import Random

import numpy as np

from service.demo.station import EDGE_Z, TRACK_BED_Y

WEST_X, EAST_X = -8.5, 11.5  # just out of view
NEAREST_Z, FURTHEST_Z = 13.8, 17.2
CYCLE_S = 60.0
RUNNER_STARTS_S, TRESPASSER_STARTS_S = 11.0, 22.0


@dataclass(frozen=True)
class Walk:
    """A person's timetable: rows of (time, x, z). `seed` decides their height and clothes."""

    waypoints: tuple[tuple[float, float, float], ...]
    seed: int

    @property
    def start_s(self) -> float:
        return self.waypoints[0][0]

    @property
    def end_s(self) -> float:
        return self.waypoints[-1][0]

    @property
    def height_m(self) -> float:
        return Random(self.seed).uniform(1.6, 1.88)

    def position(self, time_s: float) -> tuple[float, float, float]:
        times, xs, zs = zip(*self.waypoints, strict=True)
        x, z = float(np.interp(time_s, times, xs)), float(np.interp(time_s, times, zs))
        return x, float(np.interp(z, (EDGE_Z - 0.5, EDGE_Z), (TRACK_BED_Y, 0))), z

    def distance_m(self, time_s: float) -> float:
        legs = [math.dist(start[1:], end[1:]) for start, end in pairwise(self.waypoints)]
        return float(np.interp(time_s, [w[0] for w in self.waypoints], np.cumsum([0, *legs])))


def _walk(
    start_s: float, speed_mps: float, stops: list[tuple[float, float, float]], seed: int
) -> Walk:
    """A walk through rows of (x, z, time spent waiting there)."""
    waypoints, time_s = [], start_s
    for before, (x, z, wait_s) in pairwise([stops[0], *stops]):
        time_s += math.dist(before[:2], (x, z)) / speed_mps
        waypoints += [(time_s, x, z), (time_s + wait_s + 1e-3, x, z)]
        time_s += wait_s + 1e-3
    return Walk(tuple(waypoints), seed)


def passenger(start_s: float, seed: int) -> Walk:
    """Someone who walks along the platform, and may wait a while on the way."""
    random = Random(seed)
    first, middle, last = (random.uniform(NEAREST_Z, FURTHEST_Z) for _ in range(3))
    wait_s = random.uniform(2, 7) if random.random() < 0.4 else 0.0
    stops = [(WEST_X, first, 0.0), (random.uniform(-3, 6), middle, wait_s), (EAST_X, last, 0.0)]
    return _walk(start_s, random.uniform(0.9, 1.6), stops[:: random.choice((1, -1))], seed)


def runner(start_s: float) -> Walk:
    """Someone who runs in, and sprints to and fro between the passengers."""
    turns = [(WEST_X, 14.6), (5.5, 13.9), (-2.5, 15.6), (EAST_X, 14.4)]
    return _walk(start_s, 4.2, [(x, z, 0.0) for x, z in turns], seed=3)


def trespasser(start_s: float) -> Walk:
    """Someone who waits at the edge, climbs down and crosses the rails."""
    stops = [(WEST_X, 14.2, 0.0), (-1.0, 13.9, 0.0), (-0.6, 12.9, 0.3), (0.2, 10.5, 0.0)]
    return _walk(start_s, 1.25, [*stops, (2.2, 8.0, 0.0), (5.5, 5.0, 0.0)], seed=8)


def cast(cycle: int) -> list[Walk]:
    """Everyone who enters in one cycle of the demo. The passengers differ from cycle to cycle."""
    start_s = cycle * CYCLE_S
    passengers = [passenger(start_s + 7.5 * index, 1000 + 8 * cycle + index) for index in range(8)]
    if cycle < 0:  # before the demo starts, so that it opens with people on the platform
        return passengers
    return [
        *passengers,
        runner(start_s + RUNNER_STARTS_S),
        trespasser(start_s + TRESPASSER_STARTS_S),
    ]
