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
    if random.random() < 0.2:  # street lamps, most of which are poor in blue
        gains[1:] = random.uniform(0.7, 1.15), random.uniform(0.35, 1.1)
    tile = cv2.LUT(tile, _tone_curve(random, gains).reshape(256, 1, 3))
    if random.random() < 0.35:
        grey = cv2.cvtColor(cv2.cvtColor(tile, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        saturation = random.uniform(0, 1.4)
        tile = cv2.addWeighted(tile, saturation, grey, 1 - saturation, 0)
    return _soften(tile, random)


def vary_thermal(tile: Pixels, random: Random) -> Pixels:
    """Another gain curve, now and then so steep that warm things are flat white."""
    curve = _tone_curve(random, [1.0]).ravel()
    if random.random() < 0.15:
        ground = float(curve[int(tile.mean())])
        steep = (curve - ground) * random.uniform(1.3, 3) + random.uniform(10, 90)
        curve = steep.clip(0, random.uniform(160, 255)).astype(np.uint8)
    return _soften(cv2.LUT(tile, curve), random)


def spoil(tile: Pixels, random: Random, strength: float) -> Pixels:
    """One fault of either sensor; at `strength` 1 little may be left."""
    if not strength:
        return tile
    (fault,) = random.choices((_darken, _veil, _dazzle, _smear, _coarsen), (5, 3, 1, 1, 1))
    return fault(tile, random, strength)


def _darken(tile: Pixels, random: Random, strength: float) -> Pixels:
    """Darkness, and half the time the coarse, noisy picture that stretching its levels gives."""
    gain = 1 - strength * random.uniform(0.7, 1)
    dimmed = _add_noise(cv2.convertScaleAbs(tile, alpha=gain), random)
    if random.random() < 0.5:
        return dimmed
    return cv2.convertScaleAbs(
        cv2.GaussianBlur(dimmed, (3, 3), 0), alpha=min(0.7 / (gain + 1e-3), 6)
    )


def _veil(tile: Pixels, random: Random, strength: float) -> Pixels:
    """Uneven smoke, fog or dust."""
    tint = random.uniform(60, 230) + np.array([random.uniform(-30, 30) for _ in range(3)])
    puffs = random.randint(2, 8)
    clouds = tint + _noise(random, puffs, puffs)[..., :1] * random.uniform(3, 35)
    smoke = cv2.resize(clouds.clip(0, 255).astype(np.uint8), tile.shape[1::-1])
    density = min(1.0, strength * random.uniform(0.7, 1.2))
    return cv2.addWeighted(
        tile, 1 - density, smoke if tile.ndim == 3 else smoke[..., 0], density, 0
    )


def _dazzle(tile: Pixels, random: Random, strength: float) -> Pixels:
    """The bloom of a headlight or a fire."""
    rows, columns = (np.arange(side) - random.uniform(0, side) for side in tile.shape[:2])
    spread = 2 * (random.uniform(10, 70) * strength) ** 2
    bloom = 420 * strength * np.outer(np.exp(-(rows**2) / spread), np.exp(-(columns**2) / spread))
    lit: Pixels = (tile + (bloom[..., None] if tile.ndim == 3 else bloom)).clip(0, 255)
    return lit.astype(np.uint8)


def _smear(tile: Pixels, random: Random, strength: float) -> Pixels:
    lengths = 1 + 2 * round(random.uniform(2, 10) * strength), random.choice((1, 1, 3))
    return cv2.blur(tile, lengths if random.random() < 0.7 else lengths[::-1])


def _coarsen(tile: Pixels, random: Random, strength: float) -> Pixels:
    share = 1 / (1 + random.uniform(2, 6) * strength)
    small = cv2.resize(tile, None, fx=share, fy=share, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, tile.shape[1::-1])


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
