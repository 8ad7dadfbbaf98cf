"""Paths: tracks sampled at a steady rate, whatever the frame rate was."""

import math
from collections import deque
from collections.abc import Iterator, Sequence

# Foot x and y from 0 to 1, and speed in body heights a second.
Step = tuple[float, float, float]
Path = Sequence[Step]

STEP_S = 0.2
# Speed is taken over this many steps, since box jitter swamps it over one.
SPEED_STEPS = 4


class PathSampler:
    """Turns one track's observations into steps, interpolating between them."""

    def __init__(self, view_wh: tuple[int, int]) -> None:
        self._view_wh = view_wh
        self._last: tuple[float, float, float, float] | None = None
        self._next_s = 0.0
        self._recent: deque[tuple[float, float, float]] = deque(maxlen=SPEED_STEPS + 1)

    def add(self, time_s: float, foot_x: float, foot_y: float, size_px: float) -> Iterator[Step]:
        """The steps that fall up to this observation, which is in pixels."""
        if self._last is None:
            self._last, self._next_s = (time_s - STEP_S, foot_x, foot_y, size_px), time_s
        (last_s, last_x, last_y, _), self._last = self._last, (time_s, foot_x, foot_y, size_px)
        while self._next_s <= time_s + 1e-6:
            share = (self._next_s - last_s) / max(time_s - last_s, 1e-6)
            x, y = last_x + share * (foot_x - last_x), last_y + share * (foot_y - last_y)
            self._recent.append((x, y, size_px))
            self._next_s += STEP_S
            if len(self._recent) > SPEED_STEPS:
                body_px = max(max(size for _, _, size in self._recent), 1.0)
                speed = math.dist(self._recent[0][:2], (x, y)) / body_px / (SPEED_STEPS * STEP_S)
                yield x / self._view_wh[0], y / self._view_wh[1], speed
