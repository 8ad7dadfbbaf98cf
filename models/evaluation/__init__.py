"""Scores detections against labels, and spoils pictures as faulty sensors do."""
