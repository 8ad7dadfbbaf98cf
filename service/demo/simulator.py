"""Renders the platform for both sensors, as dusk deepens and fog comes and goes."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import count

import cv2
import numpy as np

from alarms.behaviour.paths import PathSampler
from detectors.boxes import Floats
from detectors.pixels import Pixels
from service.cameras.frames import Frame, shrunk
from service.cameras.live import paced
from service.config.site import DEFAULT_FPS, Sensor
from service.demo.camera import VIEW_WH, Canvas, project
from service.demo.figures import paint_figure
from service.demo.people import CYCLE_S, cast, passenger
from service.demo.station import LAMPS_XYZ, paint_station

THERMAL_WH = (320, 240)
FOG_RGB = (128, 132, 150)
WEATHER_PERIOD_S = 2 * CYCLE_S
NORMAL_PATHS = 500


class Simulator:
    def __init__(self) -> None:
        random = np.random.default_rng(2)
        self._station = paint_station()
        columns, rows = np.meshgrid(*map(np.arange, VIEW_WH))
        glow = sum(
            np.exp(-(((columns - x) / 130) ** 2) - ((rows - y - 55) / 85) ** 2)
            for x, y in project(LAMPS_XYZ)[0]
        )
        self._lamplight = (np.asarray(glow)[..., None] * (95, 76, 40)).clip(0, 255).astype(np.uint8)
        self._fog = np.full((*VIEW_WH[::-1], 3), FOG_RGB, np.uint8)
        clouds = cv2.resize(
            random.uniform(0.6, 1.4, (4, 10)),
            (2 * VIEW_WH[0], VIEW_WH[1]),
            interpolation=cv2.INTER_CUBIC,
        )
        distance = np.linspace(1.25, 0.45, VIEW_WH[1])[
            :, None
        ]  # the top of the view is further off
        self._fog_depth = (clouds * distance).astype(np.float32)
        self._noise = random.normal(0, 1.5, (VIEW_WH[1] + 16, VIEW_WH[0])).round().astype(np.int8)

    def render(self, time_s: float) -> dict[Sensor, Pixels]:
        canvas, cycle = Canvas(self._station.copy()), int(time_s // CYCLE_S)
        present = [w for w in cast(cycle - 1) + cast(cycle) if w.start_s <= time_s <= w.end_s]
        for walk in sorted(present, key=lambda walk: -walk.position(time_s)[2]):
            paint_figure(canvas, walk, time_s)
        heat = cv2.resize(canvas.pixels[..., 3], THERMAL_WH, interpolation=cv2.INTER_AREA)
        noise = self._noise[round(time_s * 70) % 16 :][: THERMAL_WH[1], : THERMAL_WH[0]]
        return {
            "rgb": self._weather(cv2.cvtColor(canvas.pixels, cv2.COLOR_RGBA2RGB), time_s),
            "thermal": cv2.add(cv2.GaussianBlur(heat, (3, 3), 0.6), noise, dtype=cv2.CV_8U),
        }

    def _weather(self, daylit: Pixels, time_s: float) -> Pixels:
        gloom = 0.5 - 0.5 * math.cos(2 * math.pi * time_s / WEATHER_PERIOD_S)
        daylight = np.array((175, 168, 190)) * (1 - 0.55 * gloom)
        lit = cv2.multiply(daylit, cv2.add(self._lamplight, daylight), scale=1 / 255)
        drift = round(VIEW_WH[0] * (0.5 + 0.5 * math.sin(time_s / 25)))
        clear = cv2.exp(self._fog_depth[:, drift : drift + VIEW_WH[0]] * -(0.15 + 2.2 * gloom))
        return cv2.blendLinear(lit, self._fog, clear, 1 - clear)

    def frames(self) -> Iterator[Frame]:
        for index in count():
            time_s = index / DEFAULT_FPS
            for sensor, pixels in self.render(time_s).items():
                yield Frame(sensor, time_s, index + 1, partial(shrunk, pixels))


def live_frames() -> Iterator[Frame]:
    return paced(Simulator().frames())


def normal_paths() -> list[Floats]:
    """Passengers' paths as a tracker would report them, wobble included."""
    random, paths = np.random.default_rng(3), []
    for seed in range(NORMAL_PATHS):
        walk, sampler = passenger(0, seed), PathSampler(VIEW_WH)
        times = np.arange(walk.start_s, walk.end_s, 0.4).tolist()
        feet_xyz = np.array([walk.position(time_s) for time_s in times])
        feet, heads = project(feet_xyz)[0], project(feet_xyz + np.array((0, walk.height_m, 0)))[0]
        sizes = feet[:, 1] - heads[:, 1]
        feet += random.normal(0, 0.05, feet.shape) * sizes[:, None]
        observations = zip(times, *feet.T.tolist(), sizes.tolist(), strict=True)
        steps = [
            step
            for seen in observations
            if 0 <= seen[1] < VIEW_WH[0]
            for step in sampler.add(*seen)
        ]
        paths.append(np.array(steps))
    return paths
