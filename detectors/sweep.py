"""The rolling sweep, which finds the people whom motion does not show."""

from collections.abc import Sequence

import cv2
import numpy as np

from calibration.homography import Size
from detectors.boxes import Box
from detectors.foreground.motion import unswamped
from detectors.layer import THUMBNAIL_PX, thumbnail_cells
from detectors.pixels import Pixels
from detectors.regions import PERSON_PX, Region, sweep_tiles
from detectors.tracking.stillness import STILL_SPEED
from detectors.tracking.tracks import Expectation
from detectors.view import View

# Leaves time, within the promised 5 s, to confirm whoever the last tile finds.
PERIOD_S = 4.0
# The sweep runs this many times faster as rain or snow dulls these shares of the motion picture.
HASTE_BY_DULLED_SHARE = ((0.55, 0.75), (1.0, 6.0))
# The same pixels give the same answer, so a tile is searched whole only in one turn of this many.
# In the others, only what has changed since is searched.
WHOLE_ONE_IN = 8
# A change is this many stretched grey levels, over a patch this wide in the network's pixels:
# less than the faintest, smallest person whom the tile's scale can find.
CHANGED_LEVELS, PATCH_PX = 10.0, 8
# A sensor in which more of a tile than this has changed is in smoke, and yields to the other.
SWAMPED_SHARE = 0.05
# Around a change, in the network's pixels; and around a tracked person, in their heights.
MARGIN_PX, PERSON_MARGIN = 24, 0.12


class Sweep:
    """Gives every tile of the view its turn once a period, spread evenly over capture time.

    The sweep is outside the cap on a frame's work, so it cannot fall behind while frames arrive.
    """

    def __init__(self, view_wh: Size, time_s: float) -> None:
        self._tiles = [_Tile(region, view_wh, n) for n, region in enumerate(sweep_tiles(view_wh))]
        self._time_s, self._periods = time_s, 1.0  # so that the first frame is swept whole
        self._given = 0

    def due(self, view: View, people: Sequence[Expectation], dulled_share: float) -> list[Region]:
        """`people` are being tracked, so they are no reason to search."""
        haste = float(np.interp(dulled_share, *HASTE_BY_DULLED_SHARE))
        self._periods += (view.time_s - self._time_s) / PERIOD_S * haste
        self._time_s, total = view.time_s, len(self._tiles)
        owed = int(self._periods * total + 1e-6)
        first, self._given = max(self._given, owed - total), owed
        tiles = (self._tiles[index % total] for index in range(first, owed))
        return [region for tile in tiles if (region := tile.take_turn(view, people))]


class _Tile:
    """One part of the view at one scale, and how it looked when it was last searched."""

    def __init__(self, region: Region, view_wh: Size, turns: int) -> None:
        self._region, self._view_wh, self._turns = region, view_wh, turns
        self._cells = thumbnail_cells(region.box_xyxy, view_wh)
        self._grow = max(view_wh) / THUMBNAIL_PX
        self._as_searched: dict[str, Pixels] = {}
        self._kept_still: list[Box] = []

    def take_turn(self, view: View, people: Sequence[Expectation]) -> Region | None:
        """The part to search, if any."""
        now = {sensor: layer.thumbnail[self._cells] for sensor, layer in view.layers.items()}
        self._turns += 1
        kept_still = self._kept_still
        self._kept_still = [person.box_xyxy for person in people if person.speed < STILL_SPEED]
        if self._turns % WHOLE_ONE_IN == 0 or now.keys() != self._as_searched.keys():
            self._as_searched = {sensor: pixels.copy() for sensor, pixels in now.items()}
            return self._region
        untracked = ~self._covered(view, [person.box_xyxy for person in people], PERSON_MARGIN)
        if not untracked.size:
            return self._region
        changed = self._changed(view, untracked)
        if kept_still:  # someone whose track has ended since the last turn may be there still
            changed |= self._covered(view, kept_still, 0)
        changed &= untracked
        for sensor, pixels in now.items():
            cv2.copyTo(pixels, changed, self._as_searched[sensor])
        x, y, width, height = cv2.boundingRect(changed)
        return self._part((x, y, x + width, y + height)) if width else None

    def _covered(self, view: View, boxes: Sequence[Box], margin: float) -> Pixels:
        """A mask of the tile, 255 on the boxes."""
        covered = np.zeros_like(next(iter(view.layers.values())).thumbnail)
        for left, top, right, bottom in boxes:
            reach = margin * (bottom - top)
            box = left - reach, top - reach, right + reach, bottom + reach
            covered[thumbnail_cells(box, self._view_wh)] = 255
        return covered[self._cells]

    def _changed(self, view: View, untracked: Pixels) -> Pixels:
        """A mask of the changes that are as small as a person; light changes wider areas."""
        patch, surround = (
            max(round(side_px / self._region.scale / self._grow), 1)
            for side_px in (PATCH_PX, PERSON_PX)
        )
        masks = {}
        for sensor, layer in view.layers.items():
            now, before = layer.thumbnail[self._cells], self._as_searched[sensor]
            difference = cv2.subtract(now, before, dtype=cv2.CV_32F)
            difference[untracked == 0] = cv2.mean(difference, untracked)[0]
            local = cv2.absdiff(*(cv2.blur(difference, (side, side)) for side in (patch, surround)))
            masks[sensor] = (local > CHANGED_LEVELS / layer.levels.gain) * np.uint8(255)
        changed: Pixels = np.maximum.reduce(list(unswamped(masks, SWAMPED_SHARE).values()))
        return changed

    def _part(self, cells_xyxy: Box) -> Region:
        """The region around some of the tile's cells."""
        left, top, right, bottom = self._region.box_xyxy
        x1, y1, x2, y2 = (edge * self._grow for edge in cells_xyxy)
        margin = MARGIN_PX / self._region.scale
        box = (
            left + max(x1 - margin, 0),
            top + max(y1 - margin, 0),
            min(left + x2 + margin, right),
            min(top + y2 + margin, bottom),
        )
        return Region(box, self._region.scale)
