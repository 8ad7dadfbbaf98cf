"""Recordings and live streams in, frame pairs out."""
