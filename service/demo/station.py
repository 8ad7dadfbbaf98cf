"""The station: two tracks in the foreground, a platform, and a building behind it."""

import cv2
import numpy as np

from detectors.pixels import Pixels
from detectors.tracking.tracks import Point
from service.demo.camera import VIEW_WH, Canvas, Surface, project

EDGE_Z, WALL_Z = 12.5, 18.5
TRACK_BED_Y = -0.8
LAMPS_XYZ = [(x, 3.1, WALL_Z - 0.3) for x in (-4.5, 2.0, 8.5)]
_WEST, _EAST = -12.0, 24.0


def rails_zone() -> list[Point]:
    """The track bed, from just below the platform's edge to the foot of the view."""
    (west, east), _ = project([(_WEST, -0.35, EDGE_Z), (_EAST, -0.35, EDGE_Z)])
    left, right = np.interp([0, VIEW_WH[0]], [west[0], east[0]], [west[1], east[1]]) / VIEW_WH[1]
    return [(0.0, round(float(left), 3)), (1.0, round(float(right), 3)), (1.0, 1.0), (0.0, 1.0)]


def paint_station() -> Pixels:
    """The empty station, as a `Canvas` holds it."""
    random = np.random.default_rng(1)
    canvas = Canvas(np.full((VIEW_WH[1], VIEW_WH[0], 4), (120, 128, 170, 20), np.uint8))
    _paint_building(canvas)
    _paint_platform(canvas, random)
    _paint_tracks(canvas, random)
    grain = cv2.GaussianBlur(random.normal(0, 5, VIEW_WH[::-1]), (3, 3), 0.8)
    pixels: Pixels = (canvas.pixels + grain[..., None]).clip(0, 255).astype(np.uint8)
    return pixels


def _floor(canvas: Canvas, xs: Point, y: float, zs: Point, surface: Surface) -> None:
    canvas.polygon([(x, y, z) for x in xs for z in zs], surface)


def _wall(canvas: Canvas, xs: Point, ys: Point, z: float, surface: Surface) -> None:
    canvas.polygon([(x, y, z) for x in xs for y in ys], surface)


def _paint_building(canvas: Canvas) -> None:
    length = (_WEST, _EAST)
    _wall(canvas, length, (0, 3.5), WALL_Z, Surface((158, 116, 98), 84))
    for y in np.arange(0.25, 3.5, 0.25).tolist():
        _wall(canvas, length, (y, y + 0.012), WALL_Z, Surface((140, 106, 92), 81))
    _wall(canvas, length, (0, 0.4), WALL_Z, Surface((132, 126, 120), 74))
    for x in np.arange(-9.0, 18, 3.25).tolist():
        _wall(canvas, (x - 0.08, x + 1.78), (1.22, 2.58), WALL_Z, Surface((214, 208, 194), 92))
        for pane in (x, x + 0.89):
            _wall(canvas, (pane, pane + 0.81), (1.3, 2.5), WALL_Z, Surface((250, 214, 140), 108))
    roof = [(x, y, z) for x in length for y, z in ((3.4, WALL_Z - 0.5), (4.3, WALL_Z + 2))]
    canvas.polygon(roof, Surface((70, 74, 86), 46))
    for x, y, z in LAMPS_XYZ:
        canvas.limb([(x - 0.3, y, z), (x + 0.3, y, z)], (0.06, 0.06), Surface((255, 250, 225), 170))


def _paint_platform(canvas: Canvas, random: np.random.Generator) -> None:
    length = (_WEST, _EAST)
    _floor(canvas, length, 0, (EDGE_Z, WALL_Z), Surface((128, 126, 124), 66))
    for x in np.arange(_WEST, _EAST, 1.0).tolist():
        for z in np.arange(EDGE_Z, WALL_Z, 1.0).tolist():
            shade = int(random.integers(-5, 6))
            slab = Surface((156 + shade, 153 + shade, 149 + shade), 72 + shade // 2)
            _floor(canvas, (x + 0.02, x + 0.98), 0, (z + 0.03, z + 0.97), slab)
    _floor(canvas, length, 0, (EDGE_Z, EDGE_Z + 0.2), Surface((216, 214, 208), 68))
    _floor(canvas, length, 0, (EDGE_Z + 0.7, EDGE_Z + 0.85), Surface((236, 198, 52), 76))
    _wall(canvas, length, (TRACK_BED_Y, 0), EDGE_Z, Surface((84, 80, 78), 88))
    for x in (-2.6, 7.0):
        bench, wood = (x, x + 1.8), Surface((58, 92, 78), 58)
        _floor(canvas, bench, 0.45, (WALL_Z - 0.6, WALL_Z - 0.1), wood)
        _wall(canvas, bench, (0.6, 0.9), WALL_Z - 0.1, wood)
        for leg in (x + 0.1, x + 1.64):
            _wall(canvas, (leg, leg + 0.06), (0, 0.45), WALL_Z - 0.55, Surface((40, 40, 42), 50))


def _paint_tracks(canvas: Canvas, random: np.random.Generator) -> None:
    length = (_WEST, _EAST)
    _floor(canvas, length, TRACK_BED_Y, (4.0, EDGE_Z), Surface((122, 114, 106), 62))
    for x, z, shade in random.uniform((-8, 5, -28), (11, EDGE_Z - 0.1, 28), (9000, 3)).tolist():
        tone = round(shade)
        stone = Surface((122 + tone, 114 + tone, 106 + tone), 62 + tone // 4)
        _floor(canvas, (x, x + 0.07), TRACK_BED_Y, (z, z + 0.08), stone)
    for centre in (11.0, 7.6):
        for x in np.arange(_WEST, _EAST, 0.65).tolist():
            across = (centre - 1.2, centre + 1.2)
            _floor(canvas, (x, x + 0.24), TRACK_BED_Y, across, Surface((92, 76, 64), 72))
        for z in (centre + 0.72, centre - 0.72):
            top = TRACK_BED_Y + 0.15
            _wall(canvas, length, (TRACK_BED_Y, top), z, Surface((76, 52, 42), 52))
            _floor(canvas, length, top, (z, z + 0.08), Surface((206, 208, 214), 34))
