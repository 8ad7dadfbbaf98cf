import sqlite3
from contextlib import closing

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from alarms.behaviour.scorer import BehaviourScorer
from detectors.ground import GroundLearner
from service import learned
from service.errors import InputError
from service.records import Alarm, now
from service.store.alarms import AlarmStore
from service.store.database import open_database
from service.store.schema import metadata
from service.workers.messages import AllClear, Report
from service.workers.recorder import Recorder

KEY = "intrusion:rails"


def intrusion(people=1):
    fields = {"camera": "gate", "kind": "intrusion", "priority": "high", "reason": "Someone."}
    return Alarm(**fields, raised_at=now(), people=people)


@pytest.fixture
def store(tmp_path):
    with closing(AlarmStore(tmp_path)) as store:
        yield store


def kinds(store):
    return [event.type.rpartition(".")[2] for event in store.events_after(0, 100)]


def sql(tmp_path, statement):
    with closing(sqlite3.connect(tmp_path / "duskwatch.db", isolation_level=None)) as connection:
        connection.execute(statement)


def test_a_further_person_joins_a_waiting_alarm_and_alerts_again_once_it_is_acknowledged(store):
    first, second, third = intrusion(1), intrusion(2), intrusion(3)
    store.report(KEY, first)
    store.report(KEY, second)
    store.acknowledge(first.id)
    store.report(KEY, third)
    found = [(alarm.id, alarm.state, alarm.people) for alarm in store.page(10)[0]]
    assert found == [(third.id, "unacknowledged", 3), (first.id, "acknowledged", 2)]
    assert kinds(store) == ["raised", "updated", "acknowledged", "ended", "raised"]


def test_saying_anything_twice_changes_nothing(store):
    alarm = intrusion()
    for _ in range(2):
        store.report(KEY, alarm)
        store.acknowledge(alarm.id)
        store.end("gate", KEY, now())
    assert kinds(store) == ["raised", "acknowledged", "ended"]


def test_pages_hold_each_alarm_once_even_as_new_ones_arrive(store):
    raised = [intrusion() for _ in range(20)]
    for number, alarm in enumerate(raised):
        store.report(f"zone {number}", alarm)
    seen, cursor = store.page(5)
    while cursor:
        store.report(f"later {cursor}", intrusion())
        items, cursor = store.page(5, cursor)
        seen += items
    assert seen == raised[::-1]


def test_an_alarm_that_cannot_be_stored_is_shown_and_stored_later(store, tmp_path):
    recorder, alarm = Recorder(store), intrusion()
    sql(
        tmp_path,
        "CREATE TRIGGER jam BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'full'); END",
    )
    recorder.record(Report(KEY, alarm))
    recorder.record(AllClear("gate", KEY, now()))
    assert store.page(10)[0] == []  # no alarm without its event
    assert recorder.faults()[1] == "Not yet stored, gate: Someone."
    sql(tmp_path, "DROP TRIGGER jam")
    recorder.flush()
    assert (kinds(store), recorder.faults()) == (["raised", "ended"], [])


def test_an_alarm_outlives_a_snapshot_that_cannot_be_saved(store, tmp_path):
    (tmp_path / "snapshots").rmdir()
    store.report(KEY, alarm := intrusion(), b"picture")
    assert store.alarm(alarm.id) == alarm


def test_the_migrations_build_the_declared_tables(tmp_path):
    with open_database(tmp_path / "new.db").connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_newer_database_is_refused_untouched(tmp_path):
    AlarmStore(tmp_path).close()
    sql(tmp_path, "UPDATE alembic_version SET version_num = '99'")
    before = (tmp_path / "duskwatch.db").read_bytes()
    with pytest.raises(InputError, match="newer Duskwatch"):
        AlarmStore(tmp_path)
    assert (tmp_path / "duskwatch.db").read_bytes() == before


def test_what_a_camera_learned_is_read_back(tmp_path):
    paths = [np.full((6, 3), 0.25), np.full((9, 3), 0.5)]
    path = learned.learned_path(tmp_path, "gate.2")
    learned.save(path, GroundLearner([(0.5, 0.5, 0.2)], people=3), BehaviourScorer(paths))
    ground, behaviour = learned.load(path)
    assert (ground.samples, ground.people) == ([(0.5, 0.5, 0.2)], 3)
    assert [p.tolist() for p in behaviour.paths] == [p.tolist() for p in paths]


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", b"words"])
def test_damaged_learning_is_set_aside(tmp_path, content):
    (tmp_path / "gate.npz").write_bytes(content)
    assert not learned.load(tmp_path / "gate.npz")[1].paths
    assert [path.read_bytes() for path in tmp_path.glob("gate.unreadable-*")] == [content]
