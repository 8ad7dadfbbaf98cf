"""Opens the SQLite database."""

import sqlite3
from pathlib import Path

from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DatabaseError

from service.errors import InputError
from service.store.schema import migrate


def open_database(path: Path) -> Engine:
    engine = create_engine(URL.create("sqlite", database=str(path)))

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None  # sqlite3 would leave DDL and reads out of transactions
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")  # a commit survives a power cut

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    try:
        with engine.begin() as connection:
            migrate(connection)
    except CommandError:
        raise InputError(f"{path} was written by a newer Duskwatch; it was left as it is") from None
    except DatabaseError as error:
        raise InputError(f"cannot open the database {path}: {error.orig}") from None
    return engine
