"""Writes what workers report to the store, in order, and holds on to it while that fails."""

import logging
import threading
from collections import deque
from collections.abc import Collection

from sqlalchemy.exc import DBAPIError

from service.store.alarms import AlarmStore
from service.workers.messages import AllClear, Report

# Beyond this many waiting messages, snapshots are let go so that memory holds out.
SNAPSHOTS_HELD = 200
SHOWN_UNSTORED = 10
log = logging.getLogger(__name__)


class Recorder:
    def __init__(self, store: AlarmStore) -> None:
        self._store = store
        self._waiting: deque[Report | AllClear] = deque()
        self._lock = threading.Lock()
        self._failure: str | None = None

    def record(self, message: Report | AllClear) -> None:
        if isinstance(message, Report) and len(self._waiting) > SNAPSHOTS_HELD:
            message = Report(message.key, message.alarm)
        self._waiting.append(message)
        self.flush()

    def flush(self, watched_cameras: Collection[str] = ()) -> None:
        """Store all that waits, and note which cameras are being watched."""
        with self._lock:
            try:
                while self._waiting:
                    self._write(self._waiting[0])
                    self._waiting.popleft()
                if watched_cameras:
                    self._store.mark_watched(watched_cameras)
                self._failure = None
            except DBAPIError as error:
                if self._failure is None:
                    log.error("Alarms cannot be stored: %s", error.orig)
                self._failure = str(error.orig)

    def faults(self) -> list[str]:
        """Why the store cannot be written, and the newest alarms that wait for it."""
        if self._failure is None:
            return []
        unstored = [message.alarm for message in list(self._waiting) if isinstance(message, Report)]
        return [f"Alarms cannot be stored ({self._failure}). They are held until they can be."] + [
            f"Not yet stored, {alarm.camera}: {alarm.reason}"
            for alarm in unstored[-SHOWN_UNSTORED:]
        ]

    def _write(self, message: Report | AllClear) -> None:
        if isinstance(message, Report):
            self._store.report(message.key, message.alarm, message.snapshot)
        else:
            self._store.end(message.camera, message.key, message.at)
