"""Version 1: alarms, open incidents and events."""

from alembic import op
from sqlalchemy import Column, Float, Integer, String, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "alarms",
        Column("number", Integer, primary_key=True),
        Column("id", String, nullable=False, unique=True),
        Column("camera", String, nullable=False),
        Column("state", String, nullable=False),
        Column("document", Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("alarms_by_state", "alarms", ["state", "number"])
    op.create_table(
        "incidents",
        Column("camera", String, primary_key=True),
        Column("key", String, primary_key=True),
        Column("alarm_id", String, nullable=False),
        Column("watched_at", Float, nullable=False),
    )
    op.create_table(
        "events",
        Column("seq", Integer, primary_key=True, autoincrement=False),
        Column("document", Text, nullable=False),
    )
