"""Geometry as pure functions: the mapping between sensors, and the ground plane."""
