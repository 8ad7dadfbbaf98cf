"""Pairs two sensors' frames by capture time, at the analysis rate."""

import math
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from detectors.picture import FramePair
from service.cameras.frames import Frame
from service.config.site import Sensor

# In this time a walker moves by half their own width; frames further apart are not fused.
LARGEST_SKEW_S = 0.15
# How long a frame waits for its partner, and the silence after which it no longer waits at all.
WAIT_S, SILENT_S = 0.3, 1.0
# A frame may be early by this share of the analysis period, so that jitter skips none.
EARLY_SHARE = 0.25
SAME_INSTANT_S = 0.004
HELD_FRAMES = 64


@dataclass(frozen=True)
class Match:
    """Frames of one moment, not yet converted."""

    time_s: float
    frames: dict[Sensor, Frame]

    def pair(self) -> FramePair | None:
        """The pictures, or None if all are damaged."""
        pictures = {sensor: frame.picture() for sensor, frame in self.frames.items()}
        if not any(pictures.values()):
            return None
        return FramePair(self.time_s, pictures.get("rgb"), pictures.get("thermal"))


class Pairer:
    """Feed it each sensor's frames in order. Either sensor carries on alone without the other."""

    def __init__(self, sensors: Collection[Sensor], fps: float) -> None:
        self._held: dict[Sensor, deque[Frame]] = {s: deque(maxlen=HELD_FRAMES) for s in sensors}
        self._period_s = 1 / fps
        self._due_s = self._matched_s = self._newest_s = -math.inf
        self._heard_s: dict[Sensor, float] = {}

    def add(self, frame: Frame) -> list[Match]:
        self._held[frame.sensor].append(frame)
        self._heard_s = self._heard_s or dict.fromkeys(self._held, frame.time_s - LARGEST_SKEW_S)
        self._heard_s[frame.sensor] = frame.time_s
        self._newest_s = max(self._newest_s, frame.time_s)
        return list(self._matches(finished=False))

    def finish(self) -> list[Match]:
        return list(self._matches(finished=True))

    def _matches(self, finished: bool) -> Iterator[Match]:
        while True:
            early_s = EARLY_SHARE * self._period_s
            earliest_s = max(self._due_s - early_s, self._matched_s + early_s)
            times = [
                f.time_s for held in self._held.values() for f in held if f.time_s >= earliest_s
            ]
            if not times or not (finished or self._is_complete(min(times))):
                return
            self._matched_s = time_s = min(times)
            on_schedule = time_s - self._due_s < self._period_s
            self._due_s = (self._due_s if on_schedule else time_s) + self._period_s
            yield Match(time_s, self._nearest(time_s))

    def _is_complete(self, time_s: float) -> bool:
        """Whether every sensor has passed this time, or is no longer worth waiting for."""
        return self._newest_s - time_s > WAIT_S or all(
            heard_s >= time_s - SAME_INSTANT_S or heard_s < time_s - SILENT_S
            for heard_s in self._heard_s.values()
        )

    def _nearest(self, time_s: float) -> dict[Sensor, Frame]:
        frames = {}
        for sensor, held in self._held.items():
            while len(held) > 1 and abs(held[1].time_s - time_s) <= abs(held[0].time_s - time_s):
                held.popleft()
            if held and abs(held[0].time_s - time_s) <= LARGEST_SKEW_S:
                frames[sensor] = held[0]
        return frames


def match_all(frames: Iterable[Frame], sensors: Collection[Sensor], fps: float) -> Iterator[Match]:
    """Pair a whole recording, dropping nothing that is due."""
    pairer = Pairer(sensors, fps)
    for frame in frames:
        yield from pairer.add(frame)
    yield from pairer.finish()
