"""Chooses the errors that are most worth a look."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from detectors.boxes import Box, heights, iou
from models.evaluation.matching import NEVER_FOUND, Outcomes

MOST_OF_A_KIND = 12
# A fixed camera repeats an error in the same place; boxes that overlap this much are shown once.
SAME_PLACE_IOU = 0.4

Kind = Literal["false box", "miss"]


@dataclass(frozen=True)
class Mistake:
    """A miss has a score if the person was found, but below the threshold."""

    kind: Kind
    picture: int
    box_xyxy: Box
    score: float | None


def worst_mistakes(outcomes: Outcomes, threshold: float) -> list[Mistake]:
    """The most confident false boxes, then the misses with the lowest scores, tallest first."""
    kept = outcomes.scores >= threshold
    misses = outcomes[outcomes.is_person & ~kept]
    misses = misses[np.lexsort((-heights(misses.boxes_xyxy), misses.scores))]
    return _apart("false box", outcomes[kept & ~outcomes.is_person]) + _apart("miss", misses)


def _apart(kind: Kind, rows: Outcomes) -> list[Mistake]:
    chosen: list[Mistake] = []
    while len(rows.scores) and len(chosen) < MOST_OF_A_KIND:
        score = None if rows.scores[0] == NEVER_FOUND else float(rows.scores[0])
        box = tuple(rows.boxes_xyxy[0].tolist())
        chosen.append(Mistake(kind, int(rows.pictures[0]), box, score))
        elsewhere = iou(rows.boxes_xyxy[1:], rows.boxes_xyxy[:1])[:, 0] < SAME_PLACE_IOU
        rows = rows[np.append(False, elsewhere)]
    return chosen
