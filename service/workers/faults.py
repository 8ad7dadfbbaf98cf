"""Decides when a camera is at fault, since silence must never pass for all clear."""

from collections.abc import Collection, Iterator, Mapping

from detectors.view import Alignment, View
from service.config.site import SENSOR_WORDS, SENSORS, Sensor
from service.records import UNALIGNED, fault, now
from service.workers.messages import FAULT, AllClear, Report

# Longer than a thermal shutter, a network blip or the wait for a key frame.
LOST_AFTER_S = 12.0
FRESH_S = 2.0
ALIGNMENT = f"{FAULT}alignment"


class FaultWatch:
    """Judges by what was analysed, so a stalled pipeline shows just as a dead camera does."""

    def __init__(
        self, camera: str, sensors: Collection[Sensor], open_keys: Collection[str], time_s: float
    ) -> None:
        self._camera, self._sensors, self._started_s = camera, sensors, time_s
        self._open = set(open_keys)
        self._analysed_s: dict[Sensor, float] = {}
        self._alignment: Alignment | None = Alignment.SINGLE if len(sensors) == 1 else None

    def saw(self, view: View) -> None:
        for sensor in SENSORS:
            if getattr(view, sensor):
                self._analysed_s[sensor] = view.time_s
        if view.alignment is not Alignment.SINGLE:
            self._alignment = view.alignment

    def changes(self, time_s: float, problems: Mapping[Sensor, str]) -> Iterator[Report | AllClear]:
        for sensor in SENSORS:
            silent_s = time_s - self._analysed_s.get(sensor, self._started_s)
            if sensor not in self._sensors or (sensor in self._analysed_s and silent_s < FRESH_S):
                yield from self._clear(FAULT + sensor)
            elif silent_s > LOST_AFTER_S:
                cause = f" ({problem})" if (problem := problems.get(sensor)) else ""
                reason = f"No picture from the {SENSOR_WORDS[sensor]} camera{cause}."
                yield from self._raise(FAULT + sensor, reason)
        if self._alignment is Alignment.UNALIGNED:
            yield from self._raise(ALIGNMENT, UNALIGNED)
        elif self._alignment:
            yield from self._clear(ALIGNMENT)

    def _raise(self, key: str, reason: str) -> Iterator[Report]:
        if key not in self._open:
            self._open.add(key)
            yield Report(key, fault(self._camera, reason))

    def _clear(self, key: str) -> Iterator[AllClear]:
        if key in self._open:
            self._open.remove(key)
            yield AllClear(self._camera, key, now())
