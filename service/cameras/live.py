"""A live camera: its feeds run on their own threads, and the analysis takes the newest pair."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from service.cameras.frames import Frame
from service.cameras.pairing import Match, Pairer
from service.cameras.recordings import Recording
from service.cameras.rtsp import stream_frames
from service.config.site import CameraSettings, Sensor, SourceSettings
from service.errors import InputError

FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 5.0
QUEUED_PAIRS = 3


@dataclass(frozen=True)
class Feed:
    """`connect` gives frames as they happen, timed by `time.monotonic`, until it fails."""

    sensors: tuple[Sensor, ...]
    connect: Callable[[], Iterator[Frame]]


def feeds_of(settings: CameraSettings) -> list[Feed]:
    """A feed for each stream, and one for the files, which must loop together."""
    files = settings.files
    feeds = [
        Feed((sensor,), partial(stream_frames, sensor, source))
        for sensor, source in settings.sources.items()
        if sensor not in files
    ]
    return [*feeds, Feed(tuple(files), partial(_loop, files, settings.fps))] if files else feeds


def paced(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Play frames that are timed from 0 at their own speed, starting now."""
    started_s = time.monotonic()
    for frame in frames:
        time.sleep(max(started_s + frame.time_s - time.monotonic(), 0))
        yield replace(frame, time_s=started_s + frame.time_s)


def _loop(sources: dict[Sensor, SourceSettings], fps: float) -> Iterator[Frame]:
    recording = Recording(sources, fps)
    while True:
        yield from paced(recording.frames())
        time.sleep(1 / recording.fps)


class LiveCamera:
    """Reconnects for ever. `problems` holds the last reason that each sensor failed for."""

    def __init__(self, feeds: Sequence[Feed], fps: float) -> None:
        self.problems: dict[Sensor, str] = {}
        self.dropped = 0
        self._pairer = Pairer([sensor for feed in feeds for sensor in feed.sensors], fps)
        self._queue: deque[Match] = deque(maxlen=QUEUED_PAIRS)
        self._ready = threading.Condition()
        for feed in feeds:
            threading.Thread(target=self._read, args=(feed,), daemon=True).start()

    def next_match(self) -> Match:
        with self._ready:
            self._ready.wait_for(lambda: self._queue)
            return self._queue.popleft()

    def _read(self, feed: Feed) -> None:
        retry_s = FIRST_RETRY_S
        while True:
            problem = "the stream ended"
            try:
                for frame in feed.connect():
                    retry_s = FIRST_RETRY_S
                    self.problems.pop(frame.sensor, None)
                    self._add(frame)
            except InputError as error:
                problem = str(error)
            self.problems.update(dict.fromkeys(feed.sensors, problem))
            time.sleep(retry_s)
            retry_s = min(retry_s * 2, LONGEST_RETRY_S)

    def _add(self, frame: Frame) -> None:
        with self._ready:
            for match in self._pairer.add(frame):
                self.dropped += len(self._queue) == QUEUED_PAIRS
                self._queue.append(match)
                self._ready.notify()
