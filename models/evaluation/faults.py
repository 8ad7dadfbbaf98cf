"""What a sensor's picture becomes when something is wrong with it.

Every fault keeps the picture's size, so the labels still hold. Lengths are shares of the picture's
width unless they say otherwise. Noise is added after contrast is lost, as in a camera, so that
stretching the levels cannot undo a fault.
"""

import math
from enum import StrEnum

import cv2
import numpy as np
from numpy.random import Generator

from detectors.boxes import Floats
from detectors.pixels import Pixels

NOISE_LEVELS = 1.5
BLACK_LEVEL = 3.0
OUT_OF_LINE_PX = 4
SHRINK_FACTOR = 4
SMEAR_LENGTH = 0.03
# The share of the scene's light that crosses the fog, at the top (far) and the bottom (near).
FOG_TRANSMISSION = (0.05, 0.25)
FOG_LEVEL = 170.0
DUST_SPECKS = 60
DUST_RGB = np.array([150, 130, 100], np.float32)
# Automatic exposure answers the headlights by darkening the scene to this share.
GLARE_EXPOSURE = 0.35
GLARE_LEVEL = 450.0
# Haze and glare are smooth, so they are drawn on a square grid of this side and then enlarged.
FIELD_SIDE = 160


class Fault(StrEnum):
    BLACK = "black"
    HEADLIGHTS = "headlights"
    FOG = "fog"
    DUST = "dust"
    MOTION_BLUR = "motion blur"
    FROZEN = "frozen"
    OUT_OF_LINE = "out of line"
    LOW_RESOLUTION = "low resolution"


def spoil(picture: Pixels, fault: Fault, earlier: Pixels, random: Generator) -> Pixels:
    """An 8-bit RGB or grey picture with a fault. `earlier` is the same sensor at another moment."""
    size_wh = picture.shape[1], picture.shape[0]
    match fault:
        case Fault.BLACK:
            return _exposed(np.full(picture.shape, BLACK_LEVEL, np.float32), random)
        case Fault.HEADLIGHTS:
            return _blinded(picture, random)
        case Fault.FOG:
            return _fogged(picture, random)
        case Fault.DUST:
            return _dusty(picture, random)
        case Fault.MOTION_BLUR:
            return _smeared(picture, random)
        case Fault.FROZEN:
            return cv2.resize(earlier, size_wh)
        case Fault.OUT_OF_LINE:
            x, y = OUT_OF_LINE_PX * random.choice([(1, 0), (-1, 0), (0, 1), (0, -1)])
            shift = np.array([[1, 0, x], [0, 1, y]], float)
            return cv2.warpAffine(picture, shift, size_wh, borderMode=cv2.BORDER_REPLICATE)
        case Fault.LOW_RESOLUTION:
            small_wh = [math.ceil(side / SHRINK_FACTOR) for side in size_wh]
            return cv2.resize(cv2.resize(picture, small_wh, interpolation=cv2.INTER_AREA), size_wh)


def _blinded(picture: Pixels, random: Generator) -> Pixels:
    """Two lamps that burn out, in a bloom that veils the rest."""
    y, x = np.mgrid[0 : 1 : FIELD_SIDE * 1j, 0 : 1 : FIELD_SIDE * 1j]
    middle_x, lamp_y, half_gap, radius = random.uniform(
        (0.25, 0.4, 0.06, 0.06), (0.75, 0.7, 0.12, 0.1)
    )
    down = (y - lamp_y) * picture.shape[0] / picture.shape[1]
    left, right = (
        GLARE_LEVEL / (1 + ((x - lamp_x) ** 2 + down**2) / radius**2)
        for lamp_x in (middle_x - half_gap, middle_x + half_gap)
    )
    return _exposed(picture * np.float32(GLARE_EXPOSURE) + _over(picture, left + right), random)


def _fogged(picture: Pixels, random: Generator) -> Pixels:
    """Koschmieder's law, in banks that thicken with distance."""
    by_distance = np.linspace(*FOG_TRANSMISSION, FIELD_SIDE)[:, None]
    transmission = _over(picture, by_distance * (0.5 + _clouds(5, random)))
    scene = cv2.GaussianBlur(picture, (0, 0), 0.002 * picture.shape[1])
    return _exposed(transmission * scene + (1 - transmission) * FOG_LEVEL, random)


def _dusty(picture: Pixels, random: Generator) -> Pixels:
    """An uneven film on the window, and specks that are out of focus."""
    specks = np.zeros((FIELD_SIDE, FIELD_SIDE), np.float32)
    for x, y, size, opacity in random.uniform((0, 0, 0, 0.5), 1, (DUST_SPECKS, 4)):
        centre = round(x * FIELD_SIDE), round(y * FIELD_SIDE)
        cv2.circle(specks, centre, round((0.008 + 0.045 * size**3) * FIELD_SIDE), opacity, -1)
    clear = (0.75 - 0.45 * _clouds(9, random)) * (1 - cv2.GaussianBlur(specks, (0, 0), 1.2))
    transmission = _over(picture, clear)
    tint = DUST_RGB / DUST_RGB.mean() if picture.ndim == 3 else 1
    dust = np.float32(0.7 * picture.mean() + 30) * tint
    scene = cv2.GaussianBlur(picture, (0, 0), 0.0015 * picture.shape[1])
    return _exposed(transmission * scene + (1 - transmission) * dust, random)


def _smeared(picture: Pixels, random: Generator) -> Pixels:
    """The camera swings in a straight line while the shutter is open."""
    side = round(SMEAR_LENGTH * picture.shape[1]) | 1
    line = np.zeros((side, side), np.float32)
    line[side // 2] = 1
    turn = cv2.getRotationMatrix2D((side // 2, side // 2), random.uniform(0, 180), 1)
    kernel = cv2.warpAffine(line, turn, (side, side))
    return _exposed(cv2.filter2D(picture, -1, kernel / kernel.sum()), random)


def _clouds(cells: int, random: Generator) -> Pixels:
    """A smooth random field from 0 to 1, with about `cells` features across."""
    coarse = random.random((cells, cells))
    return cv2.resize(coarse, (FIELD_SIDE, FIELD_SIDE), interpolation=cv2.INTER_CUBIC).clip(0, 1)


def _over(picture: Pixels, field: Floats) -> Pixels:
    """A field stretched over a picture, in a shape that multiplies it."""
    stretched = cv2.resize(field.astype(np.float32), picture.shape[1::-1])
    return cv2.merge([stretched] * 3) if picture.ndim == 3 else stretched


def _exposed(light: Pixels, random: Generator) -> Pixels:
    noise = NOISE_LEVELS * random.standard_normal(light.shape[:2], np.float32)
    exposed: Pixels = (light + _over(light, noise)).round().clip(0, 255).astype(np.uint8)
    return exposed
