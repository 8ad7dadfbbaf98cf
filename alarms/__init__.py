"""Tracks in, alarms out. Nothing here sees a pixel."""
