"""Alarms and their events, in SQLite."""
