"""Leaves out a sensor that has frozen, whose stale people would otherwise be found for ever."""

from dataclasses import replace

import numpy as np

from detectors.picture import FramePair, Picture

# An encoder may repeat a quiet picture exactly until its next key frame, commonly up to 4 s away.
FROZEN_AFTER_S = 8.0


class FreezeWatch:
    """A sensor is frozen once it has repeated itself to the last bit while the other changed."""

    def __init__(self) -> None:
        self._before: FramePair | None = None
        self._rgb_stale_s = self._thermal_stale_s = 0.0

    def sift(self, pair: FramePair) -> FramePair:
        if not (pair.rgb and pair.thermal):
            return pair
        before, self._before = self._before, pair
        if before:
            step_s = pair.time_s - before.time_s
            rgb_same, thermal_same = (
                _same(before.rgb, pair.rgb),
                _same(before.thermal, pair.thermal),
            )
            if rgb_same != thermal_same:
                self._rgb_stale_s += step_s
                self._thermal_stale_s += step_s
            self._rgb_stale_s *= rgb_same
            self._thermal_stale_s *= thermal_same
        if self._rgb_stale_s > FROZEN_AFTER_S:
            return replace(pair, rgb=None)
        return replace(pair, thermal=None) if self._thermal_stale_s > FROZEN_AFTER_S else pair


def _same(before: Picture | None, now: Picture) -> bool:
    """A few rows settle it at once for a sensor that works."""
    return (
        before is not None
        and before.pixels[::64].tobytes() == now.pixels[::64].tobytes()
        and np.array_equal(before.pixels, now.pixels)
    )
