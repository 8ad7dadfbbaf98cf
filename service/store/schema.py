"""The tables. A change here needs a migration in `migrations/versions`."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Column, Connection, Float, Index, Integer, MetaData, String, Table, Text

metadata = MetaData()

alarms = Table(
    "alarms",
    metadata,
    Column("number", Integer, primary_key=True),  # the order of raising, and the list's cursor
    Column("id", String, nullable=False, unique=True),
    Column("camera", String, nullable=False),
    Column("state", String, nullable=False),
    Column("document", Text, nullable=False),  # the alarm as the API gives it
    Index("alarms_by_state", "state", "number"),
    sqlite_autoincrement=True,
)

# The incidents that are going on, each with its latest alarm.
incidents = Table(
    "incidents",
    metadata,
    Column("camera", String, primary_key=True),
    Column("key", String, primary_key=True),
    Column("alarm_id", String, nullable=False),
    Column("watched_at", Float, nullable=False),  # Unix time at which it was last known to go on
)

events = Table(
    "events",
    metadata,
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("document", Text, nullable=False),
)


def migrate(connection: Connection) -> None:
    """Bring a new or older database up to date. Alembic refuses a newer one untouched."""
    config = Config(attributes={"connection": connection})
    scripts = str(Path(__file__).parent / "migrations")
    config.set_main_option("script_location", scripts.replace("%", "%%"))
    command.upgrade(config, "head")
