"""Aggregate channel features, and the sliding window that ACF and the HOG baseline share."""
