"""What weather, darkness and cheap sensors do to a training tile."""

from random import Random

import cv2
import numpy as np

from detectors.pixels import Pixels

_RAMP = np.linspace(0, 1, 256)
_NOISE = np.random.default_rng(0).normal(size=(512, 512, 3)).astype(np.float32)


def vary_colour(tile: Pixels, random: Random) -> Pixels:
    """Another exposure, white balance and saturation."""
    gains = [random.uniform(0.85, 1.15) for _ in range(3)]
    tile = cv2.LUT(tile, _tone_curve(random, gains).reshape(256, 1, 3))
    if random.random() < 0.35:
        grey = cv2.cvtColor(cv2.cvtColor(tile, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        saturation = random.uniform(0, 1.4)
        tile = cv2.addWeighted(tile, saturation, grey, 1 - saturation, 0)
    return _soften(tile, random)


def vary_thermal(tile: Pixels, random: Random, invert_chance: float) -> Pixels:
    """Another gain curve, and sometimes people colder than their background."""
    curve = _tone_curve(random, [1.0]).ravel()
    tile = cv2.LUT(tile, 255 - curve if random.random() < invert_chance else curve)
    return _soften(tile, random)


def obscure(tile: Pixels, random: Random, strength: float) -> Pixels:
    """Darken a colour tile or veil it in uneven smoke; at `strength` 1 little is left."""
    if random.random() < 0.5:
        dimmed = cv2.convertScaleAbs(tile, alpha=1 - strength * random.uniform(0.7, 1))
        return _add_noise(dimmed, random)
    tint = random.uniform(60, 230) + np.array([random.uniform(-30, 30) for _ in range(3)])
    clouds = tint + _noise(random, 4, 4)[..., :1] * random.uniform(3, 25)
    smoke = cv2.resize(clouds.clip(0, 255).astype(np.uint8), tile.shape[1::-1])
    density = min(1.0, strength * random.uniform(0.7, 1.2))
    return cv2.addWeighted(tile, 1 - density, smoke, density, 0)


def _tone_curve(random: Random, gains: list[float]) -> Pixels:
    black, white = random.uniform(-0.08, 0.2), random.uniform(0.65, 1.2)
    curve = black + (white - black) * _RAMP ** (2 ** random.uniform(-0.7, 0.7))
    table: Pixels = (curve[:, None] * gains * 255).clip(0, 255).astype(np.uint8)
    return table


def _soften(tile: Pixels, random: Random) -> Pixels:
    if random.random() < 0.3:
        tile = cv2.GaussianBlur(tile, (5, 5), random.uniform(0.4, 1.4))
    return _add_noise(tile, random) if random.random() < 0.2 else tile


def _add_noise(tile: Pixels, random: Random) -> Pixels:
    noise = _noise(random, *tile.shape[:2])
    noise = noise if tile.ndim == 3 else noise[..., 0]
    return cv2.addWeighted(tile, 1, noise, random.uniform(1, 7), 0, dtype=cv2.CV_8U)


def _noise(random: Random, height: int, width: int) -> Pixels:
    top, left = random.randrange(len(_NOISE) - height), random.randrange(len(_NOISE) - width)
    return _NOISE[top : top + height, left : left + width]
