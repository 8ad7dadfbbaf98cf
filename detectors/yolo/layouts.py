"""The layouts of YOLO outputs: how each is recognised, and how it is read."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

import numpy as np

from calibration.homography import Size
from detectors.boxes import Detections, Floats
from detectors.yolo.metadata import COCO_CLASSES, Metadata

YOLOX_STRIDES = (8, 16, 32)
# The usual pyramid, and those of the P2, P6 and tiny variants.
PYRAMIDS = (YOLOX_STRIDES, (4, 8, 16, 32), (8, 16, 32, 64), (16, 32))
ANCHORS_PER_CELL = 3
# Undecoded boxes are a few cells' offset and a logarithm; decoded ones reach across the picture.
LARGEST_UNDECODED = 32
# Quantised and half-float models overshoot the ends of a score's range by up to this.
SCORE_SLACK = 0.05


class Kind(Enum):
    """For one picture, with n candidates and c classes. Boxes are centre and size, unless said."""

    CLASS_SCORES = auto()  # (4 + c, n): v8 and later
    OBJECTNESS = auto()  # (n, 5 + c): v5
    END_TO_END = auto()  # (n, 6): two corners, the score and the class
    YOLOX = auto()  # (n, 5 + c)
    YOLOX_UNDECODED = auto()  # (n, 5 + c), with boxes relative to their grid cells


@dataclass(frozen=True)
class Layout:
    kind: Kind
    people: list[int]

    @property
    def is_yolox(self) -> bool:
        return self.kind in (Kind.YOLOX, Kind.YOLOX_UNDECODED)

    def decode(self, output: Floats, input_wh: Size, minimum_score: float) -> Detections:
        """The candidates for a person in one picture's output, in the input's pixels."""
        rows = output.T if self.kind is Kind.CLASS_SCORES else output
        if self.kind is Kind.END_TO_END:
            scores = rows[:, 4] * np.isin(rows[:, 5], self.people)
        elif self.kind is Kind.CLASS_SCORES:
            scores = rows[:, 4:][:, self.people].max(1)
        else:
            scores = rows[:, 4] * rows[:, 5:][:, self.people].max(1)
        kept = scores >= minimum_score
        boxes = rows[kept, :4].astype(float)
        if self.kind is Kind.YOLOX_UNDECODED:
            cells = _grid(input_wh, YOLOX_STRIDES)[kept]
            boxes = np.hstack([boxes[:, :2] + cells[:, :2], np.exp(boxes[:, 2:])]) * cells[:, 2:]
        if self.kind is not Kind.END_TO_END:
            centres, halves = boxes[:, :2], boxes[:, 2:] / 2
            boxes = np.hstack([centres - halves, centres + halves])
        return Detections(boxes, scores[kept].astype(float).clip(0, 1))


def recognise(output: Floats, input_wh: Size, metadata: Metadata, masks: int) -> Layout | None:
    """The layout of one picture's output from a trial run, if it is a known one.

    `masks` is the number of mask coefficients that follow each candidate's scores.
    """
    if output.ndim != 2 or not metadata.gives_upright_boxes:
        return None
    extras = masks + metadata.kpt_shape[0] * metadata.kpt_shape[1]
    cells = {len(_grid(input_wh, strides)) for strides in PYRAMIDS}
    anchors = {ANCHORS_PER_CELL * count for count in cells}
    height, width = output.shape

    def holds(classes: int, has_a_grid: bool) -> bool:
        if metadata.names:
            return classes == len(metadata.names)
        return classes in (1, COCO_CLASSES) or (classes > 0 and has_a_grid)

    is_a_list = width - extras == 6 and (metadata.suppresses or height not in cells | anchors)
    if is_a_list and _are_scores(output[:, 4]) and np.all(output[:, 5] % 1 == 0):
        return Layout(Kind.END_TO_END, metadata.people_among(len(metadata.names) or 1))
    classes = height - extras - 4
    if holds(classes, width in cells) and _are_scores(output[4 : 4 + classes]):
        return Layout(Kind.CLASS_SCORES, metadata.people_among(classes))
    classes = width - extras - 5
    if holds(classes, height in cells | anchors) and _are_scores(output[:, 4 : 5 + classes]):
        kind = _kind_with_objectness(output, input_wh)
        return kind and Layout(kind, metadata.people_among(classes))
    return None


def _kind_with_objectness(output: Floats, input_wh: Size) -> Kind | None:
    """YOLOX has one candidate for each cell, where v5 has several."""
    if len(output) != len(_grid(input_wh, YOLOX_STRIDES)):
        return Kind.OBJECTNESS
    if np.all(output[:, 4] == 1):  # Meituan's YOLOv6 has this shape, but wants another input
        return None
    return Kind.YOLOX if output[:, :4].max() > LARGEST_UNDECODED else Kind.YOLOX_UNDECODED


def _are_scores(values: Floats) -> bool:
    return bool(np.all((values > -SCORE_SLACK) & (values < 1 + SCORE_SLACK)))


@lru_cache(16)
def _grid(input_wh: Size, strides: tuple[int, ...]) -> Floats:
    """Each cell's column, row and stride (n, 3): level by level, and then row by row."""
    levels = []
    for stride in strides:
        rows, columns = np.indices([-(-side // stride) for side in input_wh[::-1]]).reshape(2, -1)
        levels.append(np.stack([columns, rows, np.full_like(rows, stride)], 1))
    return np.concatenate(levels, dtype=float)
