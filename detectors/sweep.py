"""The rolling sweep, which finds the people who do not move."""

from calibration.homography import Size
from detectors.regions import Region, sweep_tiles

# Leaves time, within the promised 5 s, to confirm whoever the last tile finds.
PERIOD_S = 4.0


class Sweep:
    """Hands out every tile of the view once a period, spread evenly over capture time.

    The sweep is outside the cap on a frame's work, so it cannot fall behind while frames arrive.
    """

    def __init__(self, view_wh: Size, time_s: float) -> None:
        self._tiles = sweep_tiles(view_wh)
        self._started_s = time_s - PERIOD_S  # so that the first frame is swept whole
        self._given = 0

    def due(self, time_s: float) -> list[Region]:
        total = len(self._tiles)
        owed = int((time_s - self._started_s) / PERIOD_S * total + 1e-6)
        first, self._given = max(self._given, owed - total), owed
        return [self._tiles[index % total] for index in range(first, owed)]
