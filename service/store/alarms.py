"""The alarm store. Each change and its event are one transaction, committed before anyone hears."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sqlalchemy import Connection, func, select

from service.records import Alarm, Event, EventType, State, now
from service.store.database import open_database
from service.store.schema import alarms, events, incidents

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OpenIncident:
    camera: str
    key: str
    alarm: Alarm
    watched_at: float


class AlarmStore:
    """Safe to use from any thread of one process. `on_event` is called after each commit."""

    def __init__(self, folder: Path) -> None:
        self._engine = open_database(folder / "duskwatch.db")
        self._snapshots = folder / "snapshots"
        self._snapshots.mkdir(exist_ok=True)
        self._lock = threading.Lock()
        self.on_event: Callable[[], None] = lambda: None

    def report(self, key: str, alarm: Alarm, snapshot: bytes | None = None) -> None:
        """Record that an incident began, or that a further person joined it.

        A further person is added to an alarm that still awaits an operator, and raises a new one
        if it has been acknowledged. Reporting the same alarm twice changes nothing.
        """
        with self._writing() as connection:
            if _read(connection, alarm.id):
                return
            current = _current(connection, alarm.camera, key)
            if current and (current.state == "unacknowledged" or alarm.kind == "fault"):
                if alarm.people > current.people:
                    _change(connection, "duskwatch.alarm.updated", current, people=alarm.people)
                return
            _end(connection, alarm.camera, key, alarm.raised_at)
            if snapshot and self._keep_snapshot(alarm.id, snapshot):
                alarm = alarm.model_copy(update={"snapshot": f"/api/v1/alarms/{alarm.id}/snapshot"})
            identity = {"id": alarm.id, "camera": alarm.camera}
            connection.execute(alarms.insert(), identity | _columns(alarm))
            incident = {"camera": alarm.camera, "key": key, "alarm_id": alarm.id}
            connection.execute(incidents.insert(), incident | {"watched_at": time.time()})
            _publish(connection, "duskwatch.alarm.raised", alarm)

    def end(self, camera: str, key: str, at: datetime) -> None:
        with self._writing() as connection:
            _end(connection, camera, key, at)

    def acknowledge(self, alarm_id: str) -> Alarm | None:
        with self._writing() as connection:
            alarm = _read(connection, alarm_id)
            if alarm is None or alarm.state == "acknowledged":
                return alarm
            kind: EventType = "duskwatch.alarm.acknowledged"
            return _change(connection, kind, alarm, state="acknowledged", acknowledged_at=now())

    def mark_watched(self, cameras: Collection[str]) -> None:
        """Note that these cameras' incidents still go on, so that a restart can resume them."""
        with self._lock, self._engine.begin() as connection:
            watched = incidents.update().where(incidents.c.camera.in_(cameras))
            connection.execute(watched.values(watched_at=time.time()))

    def open_incidents(self) -> list[OpenIncident]:
        query = select(incidents, alarms.c.document).join(
            alarms, alarms.c.id == incidents.c.alarm_id
        )
        with self._engine.connect() as connection:
            return [
                OpenIncident(r.camera, r.key, Alarm.model_validate_json(r.document), r.watched_at)
                for r in connection.execute(query)
            ]

    def alarm(self, alarm_id: str) -> Alarm | None:
        with self._engine.connect() as connection:
            return _read(connection, alarm_id)

    def page(
        self, limit: int, before: int | None = None, state: State | None = None
    ) -> tuple[list[Alarm], int | None]:
        """Alarms, newest first, and the `before` of the next page if there is one."""
        query = select(alarms).order_by(alarms.c.number.desc()).limit(limit + 1)
        if before is not None:
            query = query.where(alarms.c.number < before)
        if state:
            query = query.where(alarms.c.state == state)
        with self._engine.connect() as connection:
            rows = connection.execute(query).all()
        items = [Alarm.model_validate_json(row.document) for row in rows[:limit]]
        return items, rows[limit - 1].number if len(rows) > limit else None

    def events_after(self, seq: int, limit: int) -> list[Event]:
        query = select(events.c.document).where(events.c.seq > seq).order_by(events.c.seq)
        with self._engine.connect() as connection:
            return [Event.model_validate_json(d) for d in connection.scalars(query.limit(limit))]

    def newest_seq(self) -> int:
        with self._engine.connect() as connection:
            return _newest_seq(connection)

    def snapshot_path(self, alarm_id: str) -> Path:
        return self._snapshots / f"{alarm_id}.jpg"

    def close(self) -> None:
        self._engine.dispose()

    def _keep_snapshot(self, alarm_id: str, snapshot: bytes) -> bool:
        try:
            self.snapshot_path(alarm_id).write_bytes(snapshot)
        except OSError as error:  # the alarm matters more than its picture
            log.error("A snapshot could not be saved: %s", error.strerror)
            return False
        return True

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        with self._lock, self._engine.begin() as connection:
            yield connection
        self.on_event()


def _columns(alarm: Alarm) -> dict[str, str]:
    return {"state": alarm.state, "document": alarm.model_dump_json()}


def _read(connection: Connection, alarm_id: str) -> Alarm | None:
    document = connection.scalar(select(alarms.c.document).where(alarms.c.id == alarm_id))
    return Alarm.model_validate_json(document) if document else None


def _current(connection: Connection, camera: str, key: str) -> Alarm | None:
    alarm_id = connection.scalar(select(incidents.c.alarm_id).filter_by(camera=camera, key=key))
    return _read(connection, alarm_id) if alarm_id else None


def _end(connection: Connection, camera: str, key: str, at: datetime) -> None:
    if alarm := _current(connection, camera, key):
        connection.execute(incidents.delete().filter_by(camera=camera, key=key))
        _change(connection, "duskwatch.alarm.ended", alarm, ended_at=max(at, alarm.raised_at))


def _change(connection: Connection, kind: EventType, alarm: Alarm, **fields: Any) -> Alarm:
    alarm = alarm.model_copy(update=fields)
    connection.execute(alarms.update().where(alarms.c.id == alarm.id).values(_columns(alarm)))
    _publish(connection, kind, alarm)
    return alarm


def _publish(connection: Connection, kind: EventType, alarm: Alarm) -> None:
    source, seq = f"/cameras/{quote(alarm.camera)}", _newest_seq(connection) + 1
    event = Event(source=source, type=kind, time=now(), subject=alarm.id, seq=seq, data=alarm)
    connection.execute(events.insert(), {"seq": seq, "document": event.model_dump_json()})


def _newest_seq(connection: Connection) -> int:
    return connection.scalar(select(func.max(events.c.seq))) or 0
