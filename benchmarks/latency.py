"""How soon an alarm reaches a WebSocket client, and how soon the commands start.

Cameras on loopback send real people's pixels through H.264 and MediaMTX to `duskwatch serve`. The
clock starts when the first frame with the person's feet in the zone is handed to the encoder, so
encoding counts. Someone who raises no alarm counts as infinitely late.

Usage: python -m benchmarks.latency DATA [alarms] [start] [--visits N]
"""

import json
import math
import statistics
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import av
import numpy as np

from benchmarks.reporting import command_line, print_table
from benchmarks.visits import RIGHT_HALF, STAY_S, appearing, walking_in
from detectors.pixels import Pixels
from tests.footage import read_video, write_video
from tests.running import (
    COMMAND,
    Service,
    free_port,
    guarding,
    rtsp_server,
    wait_for,
    write_site,
)
from tests.stage import FPS, Figure, Stage, load_stage

ARRIVALS = {"Walks in": walking_in, "Appears at once": appearing}
# The sensor that sees the people, and whether a dark colour stream is paired with it.
KINDS = {"colour": ("rgb", False), "thermal": ("thermal", False), "night pair": ("thermal", True)}
CAMERAS_OF_EACH_KIND, NIGHT_LEVEL = 3, 6
PASSWORD = "viewing"
START_ROUNDS, POLL_S = 3, 0.02
# An alarm this long after someone has gone is not theirs.
GRACE_S = 1.0


@dataclass
class Cue:
    """One visit, with the times at which its first frame, and its first in the zone, were sent."""

    arrival: str
    began_s: float = math.nan
    entered_s: float = math.nan

    def owns(self, heard_s: float) -> bool:
        return self.began_s <= heard_s <= self.entered_s + STAY_S + GRACE_S


class Camera:
    """Sends an empty scene until `go` is set, and then its visits."""

    def __init__(self, data: Path, kind: str, number: int, port: int) -> None:
        self.kind, self.name, self.cues = kind, f"camera-{number}", list[Cue]()
        sensor, paired = KINDS[kind]
        self._stage, self._random = load_stage(data, sensor), np.random.default_rng(number)
        night = np.full((*self._stage.size_wh[::-1], 3), NIGHT_LEVEL, np.uint8)
        self._partners = [Stage("rgb", night, [])] if paired else []
        self._addresses = {
            stage.sensor: f"127.0.0.1:{port}/{self.name}-{stage.sensor}"
            for stage in (self._stage, *self._partners)
        }

    @property
    def settings(self) -> dict[str, Any]:
        sources = {s: f"rtsp://viewer:{PASSWORD}@{rest}" for s, rest in self._addresses.items()}
        return sources | guarding(RIGHT_HALF)

    def send(self, visits: int, go: threading.Event, stop: threading.Event) -> None:
        script, for_film = tee(self._script(visits, go))
        films = [self._stage.film(figures for figures, _ in for_film)]
        films += [partner.film(iter(list, None)) for partner in self._partners]
        with ExitStack() as stack:
            streams = [
                stack.enter_context(_encoder(f"rtsp://camera:feed@{rest}", self._stage.size_wh))
                for rest in self._addresses.values()
            ]
            started_s = time.monotonic() + self._random.uniform(0, 1 / FPS)
            for index, ((_, marks), *pictures) in enumerate(zip(script, *films, strict=False)):
                if stop.wait(max(started_s + index / FPS - time.monotonic(), 0)):
                    return
                for cue, moment in marks:
                    setattr(cue, moment, time.monotonic())
                for stream, picture in zip(streams, pictures, strict=True):
                    _send(stream, picture, index)

    def _script(
        self, visits: int, go: threading.Event
    ) -> Iterator[tuple[list[Figure], list[tuple[Cue, str]]]]:
        """Each frame's figures, and the times of a cue that its sending sets."""
        while not go.is_set():
            yield [], []
        yield from [([], [])] * self._random.integers(FPS, 5 * FPS)
        for arrival in [*ARRIVALS] * visits:
            visit = ARRIVALS[arrival](self._stage, self._random)
            self.cues.append(cue := Cue(arrival))
            moments = {"began_s": 0, "entered_s": visit.entered}
            for index, figures in enumerate(visit.frames):
                yield figures, [(cue, moment) for moment, at in moments.items() if at == index]


@contextmanager
def _encoder(address: str, size_wh: tuple[int, int]) -> Iterator[av.VideoStream]:
    """As in a camera, there are no B-frames and no look-ahead, and a key frame every second."""
    with av.open(address, "w", "rtsp", options={"rtsp_transport": "tcp"}) as container:
        options = {"preset": "ultrafast", "tune": "zerolatency", "g": str(FPS), "threads": "1"}
        stream = container.add_stream("libx264", FPS, options)
        stream.width, stream.height = size_wh
        yield stream


def _send(stream: av.VideoStream, picture: Pixels, index: int) -> None:
    frame = av.VideoFrame.from_ndarray(picture, "rgb24" if picture.ndim == 3 else "gray")
    frame.pts = index
    stream.container.mux(stream.encode(frame))


def time_alarms(data: Path, folder: Path, port: int, visits: int) -> None:
    kinds = [*KINDS] * CAMERAS_OF_EACH_KIND
    cameras = [Camera(data, kind, number, port) for number, kind in enumerate(kinds)]
    heard_s, dropped = _listen(cameras, folder, visits)
    delays_s: dict[tuple[str, str], list[float]] = defaultdict(list)
    false_alarms = 0
    for camera in cameras:
        times_s = heard_s[camera.name]
        false_alarms += sum(not any(cue.owns(t) for cue in camera.cues) for t in times_s)
        for cue in camera.cues:
            delay_s = min(filter(cue.owns, times_s), default=math.inf) - cue.entered_s
            delays_s[cue.arrival, "all"].append(delay_s)
            delays_s[cue.arrival, camera.kind].append(delay_s)
    print_table(
        ["Person", "Cameras", "Visits", "Missed", "Least, s", "Median", "95th percentile", "Most"],
        (
            [*key, len(own), own.count(math.inf), *(f"{delay:.3f}" for delay in _spread(own))]
            for key, own in sorted(delays_s.items())
        ),
    )
    print(f"\nCameras: {len(cameras)}. False alarms: {false_alarms}. Pairs dropped: {dropped}.")


def _spread(delays_s: list[float]) -> list[float]:
    return list(np.percentile(delays_s, (0, 50, 95, 100), method="inverted_cdf"))


def _listen(cameras: list[Camera], folder: Path, visits: int) -> tuple[dict[str, list[float]], int]:
    """When each camera's intrusion alarms were heard, and how many pairs the service dropped."""
    heard_s: dict[str, list[float]] = defaultdict(list)
    go, stop = threading.Event(), threading.Event()
    site = write_site(folder, **{camera.name: camera.settings for camera in cameras})
    with ThreadPoolExecutor(len(cameras)) as pool, ExitStack() as stack:
        stack.callback(stop.set)
        sending = [pool.submit(camera.send, visits, go, stop) for camera in cameras]
        service = Service(folder, "serve", site, "--data", folder / "alarms")
        stack.callback(service.stop)
        socket = stack.enter_context(service.events())
        wait_for(lambda: all(status["live"] for status in _statuses(service)))
        go.set()
        while not all(future.done() for future in sending):
            with suppress(TimeoutError):
                event = json.loads(socket.recv(1))
                if (event["type"], event["data"]["kind"]) == (
                    "duskwatch.alarm.raised",
                    "intrusion",
                ):
                    heard_s[event["data"]["camera"]].append(time.monotonic())
        for future in sending:
            future.result()
        return heard_s, sum(status["dropped"] for status in _statuses(service))


def _statuses(service: Service) -> list[dict[str, Any]]:
    return list(service.api.get("/status").json()["cameras"])


def time_starts(folder: Path, addresses: dict[str, str]) -> None:
    """`run` is given one pair, so its time takes in writing the results and exiting."""
    files = {sensor: folder / f"{sensor}.mp4" for sensor in addresses}
    streams = {
        s: {"url": u, "username": "viewer", "password": PASSWORD} for s, u in addresses.items()
    }
    run = ["run", "--out", folder / "out"]
    for sensor, path in files.items():
        run += [
            f"--{sensor}",
            write_video(folder / f"one-{sensor}.mp4", read_video(path, "rgb24")[:1]),
        ]
    starts = {
        "`--help`": lambda: _command_s("--help"),
        "`run`, to its exit after one pair": lambda: _command_s(*run),
        "`serve`, to the first analysed pair from files": lambda: _first_pair_s(folder, files),
        "The same by RTSP, with a key frame every second": lambda: _first_pair_s(folder, streams),
    }
    rounds = [[start() for start in starts.values()] for _ in range(START_ROUNDS)]
    print_table(
        ["Start", "Median, s", "Most, s"],
        (
            [name, f"{statistics.median(times_s):.2f}", f"{max(times_s):.2f}"]
            for name, *times_s in zip(starts, *rounds, strict=True)
        ),
    )


def _command_s(*arguments: Any) -> float:
    started_s = time.monotonic()
    subprocess.run([COMMAND, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - started_s


def _first_pair_s(folder: Path, sources: dict[str, Any]) -> float:
    """With an empty data folder, as on a first start."""
    site = write_site(folder, gate=sources | guarding(RIGHT_HALF))
    with TemporaryDirectory() as state:
        started_s = time.monotonic()
        service = Service(folder, "serve", site, "--data", state)
        try:
            wait_for(lambda: any(_has_analysed(service) for _ in range(50)))
            return time.monotonic() - started_s
        finally:
            service.stop()


def _has_analysed(service: Service) -> bool:
    """`wait_for` alone asks too seldom to time anything."""
    time.sleep(POLL_S)
    return bool(service.api.get("/cameras/gate/frame").is_success)


def main() -> None:
    parser = command_line(__doc__, ["alarms", "start"])
    parser.add_argument("--visits", type=int, default=7, help="of each kind, to each camera")
    given, port = parser.parse_args(), free_port()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for video in (given.data / "video/m3svd-stairs").glob("*.mp4"):
            write_video(folder / video.name, read_video(video, "rgb24")[::3])
        with rtsp_server("mediamtx", "ffmpeg", folder, folder, PASSWORD, port) as addresses:
            if "alarms" in given.names:
                time_alarms(given.data, folder, port, given.visits)
            if "start" in given.names:
                time_starts(folder, addresses)


if __name__ == "__main__":
    main()
