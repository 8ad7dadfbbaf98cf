"""Zones: named polygons, in coordinates that run from 0 to 1 across the reference view."""

from collections.abc import Sequence

import shapely

from detectors.boxes import Box
from detectors.tracking.tracks import Point, Scene, Track

MOST_CORNERS = 200
# A box wider than this share of its height is a body that lies, and has no one foot point.
LYING_ASPECT = 1.1
LYING_OVERLAP = 0.2


class ZoneError(ValueError):
    """The corners make no zone; the message says why."""


class Zone:
    """A simple polygon, of either winding."""

    def __init__(self, name: str, corners: Sequence[Point]) -> None:
        if not 3 <= len(set(corners)) <= MOST_CORNERS:
            raise ZoneError(f"a zone needs 3 to {MOST_CORNERS} corners, not {len(set(corners))}")
        for x, y in corners:
            if not (0 <= x <= 1 and 0 <= y <= 1):
                raise ZoneError(
                    f"the corner {x:g},{y:g} is outside the picture: "
                    "corners are shares of its width and height, from 0 to 1"
                )
        polygon = shapely.Polygon(corners)
        if polygon.convex_hull.area < 1e-9:
            raise ZoneError("the zone has no area: its corners lie on one line")
        if not polygon.is_valid:
            raise ZoneError("the zone crosses itself: give its corners in order around the edge")
        shapely.prepare(polygon)
        self.name, self.corners, self._polygon = name, tuple(corners), polygon

    def touches(self, box_xyxy: Box) -> bool:
        return bool(self._polygon.intersects(shapely.box(*box_xyxy)))

    def holds(self, track: Track, scene: Scene) -> bool:
        """Whether someone stands in the zone, has just stepped through it, or lies on it."""
        path = scene.normalised(track.came_from_xy), scene.normalised(track.foot_xy)
        if self._polygon.intersects(shapely.linestrings(path)) or shapely.intersects_xy(
            self._polygon, *path[1]
        ):
            return True
        left, top, right, bottom = track.box_xyxy
        if right - left < LYING_ASPECT * (bottom - top):
            return False
        body = shapely.box(*scene.normalised_box(track.box_xyxy))
        shared = self._polygon.intersection(body).area
        return bool(shared >= LYING_OVERLAP * min(body.area, self._polygon.area))
