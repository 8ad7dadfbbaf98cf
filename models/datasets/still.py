"""A labelled picture, whatever format it came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from calibration.homography import Size
from detectors.boxes import Box, Floats


class DatasetError(ValueError):
    """A folder of images or labels cannot be used; the message says why."""


class Label(NamedTuple):
    """A box, and the file and the line or id that it came from."""

    box_xyxy: Box
    origin: str
    ignored: bool = False


@dataclass(frozen=True)
class Still:
    """One picture or pair, with its people and the regions that are not to be judged.

    The last three fields are for `check_stills`: where each person was written down, the size
    that the labels give the picture, and whatever reading found amiss but could carry on from.
    """

    image_id: int | str
    rgb: Path | None
    thermal: Path | None
    people_xyxy: Floats = field(default_factory=lambda: np.empty((0, 4)))
    ignored_xyxy: Floats = field(default_factory=lambda: np.empty((0, 4)))
    origins: tuple[str, ...] = ()
    labelled_size_wh: Size | None = None
    faults: tuple[str, ...] = ()

    @property
    def reference(self) -> Path:
        """The picture whose pixels the boxes are in."""
        path = self.rgb or self.thermal
        assert path
        return path

    def labelled(self, labels: Sequence[Label], size_wh: Size | None = None) -> Self:
        people = [label for label in labels if not label.ignored]
        ignored = [label for label in labels if label.ignored]
        return replace(
            self,
            people_xyxy=boxes_of(people),
            ignored_xyxy=boxes_of(ignored),
            origins=tuple(label.origin for label in people),
            labelled_size_wh=size_wh if size_wh and all(size_wh) else None,
        )


def boxes_of(labels: Sequence[Label]) -> Floats:
    return np.array([label.box_xyxy for label in labels], float).reshape(-1, 4)
