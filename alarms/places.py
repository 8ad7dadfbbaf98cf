"""Words for places in the view, for the reasons that alarms give."""

from detectors.tracking.tracks import Point

_NAMES = (
    ("top left", "top", "top right"),
    ("left", "centre", "right"),
    ("bottom left", "bottom", "bottom right"),
)


def place_name(point_xy: Point) -> str:
    """Which ninth of the view a normalised point is in."""
    column, row = (min(max(int(value * 3), 0), 2) for value in point_xy)
    return _NAMES[row][column]
