"""Finds what is wrong with a set before long work starts on it."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from detectors.boxes import share_inside
from models.datasets.images import image_size
from models.datasets.still import DatasetError, Still

# Labellers draw past the edge for someone who is leaving, but seldom by more than this allows.
LEAST_SHARE_INSIDE = 0.25
FAULTS_NAMED = 3


def check_stills(stills: Iterable[Still]) -> None:
    """Decode every picture, and raise a `DatasetError` that names the first few faults."""
    if faults := [fault for still in stills for fault in (*still.faults, *label_faults(still))]:
        raise DatasetError(name_faults(faults))


def name_faults(faults: Sequence[str]) -> str:
    """The first few, and how many more there are, on one line."""
    more = len(faults) - FAULTS_NAMED
    return "; ".join(faults[:FAULTS_NAMED]) + (f"; and {more} more" if more > 0 else "")


def label_faults(still: Still) -> Iterator[str]:
    """What only decoding shows: damage, and labels that do not fit the picture."""
    try:
        width, height = image_size(still.reference)
        if still.rgb and still.thermal:
            image_size(still.thermal)
    except DatasetError as error:
        yield str(error)
        return
    picture = f"{still.reference} ({width}×{height})"
    if still.labelled_size_wh and still.labelled_size_wh != (width, height):
        yield "the labels of {} were drawn at {}×{}".format(picture, *still.labelled_size_wh)
        return
    boxes = still.people_xyxy
    with np.errstate(all="ignore"):
        has_area = np.all(boxes[:, 2:] > boxes[:, :2], axis=1)
        inside = share_inside(boxes, np.array([[0, 0, width, height]]))[:, 0] >= LEAST_SHARE_INSIDE
    for index in np.flatnonzero(~(has_area & inside)):
        origin = still.origins[index] if still.origins else f"picture {still.image_id}"
        box = "the box from ({:g}, {:g}) to ({:g}, {:g})".format(*boxes[index])
        problem = f"is outside {picture}" if has_area[index] else "has no area"
        yield f"{origin}: {box} {problem}"
