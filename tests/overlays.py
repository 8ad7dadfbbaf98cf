"""Weather, wildlife and other nuisances, laid over a run of colour or thermal pictures.

Each yields the pictures spoiled, and in the same way every time.
"""

import cv2
import numpy as np

from tests.stage import Figure

RAIN_STREAKS, SNOWFLAKES = 900, 500
SHAKE_PX = 4


def rain(pictures):
    """A downpour. Drops cross the view within a frame, so each frame has new streaks."""
    random = np.random.default_rng(0)
    for picture in pictures:
        size_wh = np.array(picture.shape[1::-1])
        starts = random.uniform(-0.05, 1, (RAIN_STREAKS, 2)) * size_wh
        falls = random.uniform(0.03, 0.1, (RAIN_STREAKS, 1)) * size_wh[1] * (0.25, 1)
        streaks = np.stack([starts, starts + falls], 1).astype(np.int32)
        cover = np.zeros(picture.shape[:2], np.uint8)
        cv2.polylines(cover, streaks[20:], False, round(size_wh[0] / 5))  # fainter if under a pixel
        cv2.polylines(cover, streaks[:20], False, 110, 3)  # those near the lens
        yield _behind_drops(picture, cv2.blur(cover, (2, 2)))


def snow(pictures):
    """Flakes that drift down, the nearer ones larger and faster."""
    random = np.random.default_rng(0)
    places = random.random((SNOWFLAKES, 2))
    radii = 0.002 + 0.012 * random.random(SNOWFLAKES) ** 5
    for picture in pictures:
        size_wh = np.array(picture.shape[1::-1])
        places = (places + radii[:, None] * random.normal((2, 7), 1.5, places.shape)) % 1
        cover = np.zeros(picture.shape[:2], np.uint8)
        for place, radius in zip((places * size_wh).astype(int).tolist(), radii, strict=True):
            cv2.circle(cover, place, round(radius * size_wh[0]), 220, -1)
        yield _behind_drops(picture, cv2.blur(cover, (3, 3)))


def insects(pictures):
    """Moths that dart about in the camera's lamp, and a beetle that crawls over its window."""
    random = np.random.default_rng(0)
    moths, beetle = random.random((6, 2)), np.array([0.3, 0.8])
    for picture in pictures:
        size_wh = np.array(picture.shape[1::-1])
        cover = np.zeros(picture.shape[:2], np.uint8)
        moths = (moths + random.normal(0, 0.04, moths.shape)) % 1
        for moth in moths:
            body = random.uniform((0.015, 0.06), (0.035, 0.18)) * size_wh[1]
            angle = random.normal(0, 35)
            cv2.ellipse(cover, (moth * size_wh, body, angle), 230, -1)
            cv2.ellipse(cover, (moth * size_wh, body * (1, 0.5), angle + 90), 150, -1)
        beetle = beetle + random.normal((0.004, -0.004), 0.002)
        centre, length = beetle * size_wh, 0.16 * size_wh[1]
        legs = [
            [centre, centre + length * random.normal((side * 0.45, along), 0.06)]
            for side in (-1, 1)
            for along in (-0.4, 0.1, 0.6)
        ]
        cv2.polylines(cover, np.array(legs, np.int32), False, 200, 3)
        cv2.ellipse(cover, (centre, (0.4 * length, 0.8 * length), 0), 240, -1)
        cv2.ellipse(cover, (centre - (0, length / 2), (0.22 * length,) * 2, 0), 240, -1)
        yield _whitened(picture, cv2.blur(cover, (5, 5)))


def web(pictures):
    """A lit web across the lens, out of focus, which billows with its spider at the hub."""
    random = np.random.default_rng(0)
    angles = np.sort(random.uniform(0, 2 * np.pi, 14))
    spokes = np.stack([np.cos(angles), np.sin(angles)], 1)
    for index, picture in enumerate(pictures):
        width, height = picture.shape[1::-1]
        gust = np.array([np.sin(index / 2.3), np.sin(index / 3.7)]) + random.normal(0, 0.2, 2)
        hub = np.array([0.55 * width, 0.5 * height]) + 0.04 * height * gust
        rings = [hub + spokes * radius * height for radius in np.arange(0.1, 0.9, 0.11)]
        cover = np.zeros((height, width), np.uint8)
        cv2.polylines(cover, np.array(rings, np.int32), True, 140, 2)
        threads = [[hub, hub + spoke * width] for spoke in spokes]
        cv2.polylines(cover, np.array(threads, np.int32), False, 190, 3)
        cv2.ellipse(cover, (hub, (0.05 * height, 0.14 * height), 10 * gust[0]), 250, -1)
        yield _whitened(picture, cv2.blur(cover, (5, 5)))


def glare(picture, centre_xy, strength):
    """One picture with a headlight's bloom. At a `strength` of 1 its core burns out."""
    height, width = picture.shape[:2]
    y, x = np.ogrid[0:height:8, 0:width:8]
    distance = np.hypot(x - centre_xy[0], y - centre_xy[1]) / (0.25 * height)
    cover = (255 * strength * 1.1 / (1 + distance**2)).clip(0, 255).astype(np.uint8)
    return _whitened(picture, cv2.resize(cover, (width, height)))


def shakes():
    """How far each of the pictures of `shaken` is out of place, along both axes."""
    random = np.random.default_rng(0)
    while True:
        yield random.uniform(-SHAKE_PX, SHAKE_PX, 2)


def shaken(pictures):
    """A mast in the wind."""
    for picture, shake_xy in zip(pictures, shakes(), strict=False):
        shift = np.column_stack([np.eye(2), shake_xy])
        yield cv2.warpAffine(picture, shift, picture.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


def vignette(path):
    """The middle of a colour photograph, fading out towards an oval edge."""
    pixels = cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB)
    y, x = np.ogrid[-1 : 1 : pixels.shape[0] * 1j, -1 : 1 : pixels.shape[1] * 1j]
    return Figure(pixels, (8 * (1 - np.hypot(x, y))).clip(0, 1).astype(np.float32))


def _behind_drops(picture, cover):
    """Rain and snow are bright in colour, and cold in thermal."""
    return _whitened(picture, cover) if picture.ndim == 3 else ~_whitened(~picture, cover)


def _whitened(picture, cover):
    """The picture behind something white, whose opacity `cover` runs from 0 to 255."""
    cover = cv2.merge([cover] * 3) if picture.ndim == 3 else cover
    return cv2.add(picture, cv2.multiply(~picture, cover, scale=1 / 255))
