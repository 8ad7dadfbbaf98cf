"""Figures from outcomes. Shares run from 0 to 1, and are None where there is nothing to divide."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from detectors.boxes import Floats, heights
from models.evaluation.matching import NEVER_FOUND, OWED_HEIGHT_PX, Outcomes

# Dollár et al. 2012: nine rates of false boxes a picture, and a floor that keeps the log finite.
REFERENCE_FALSE_RATES = np.logspace(-2, 0, 9)
LEAST_MISS_RATE = 1e-10
CURVE_RECALLS = np.arange(201) / 200
CURVE_FALSE_RATES = np.logspace(-3, 1, 97)
BAND_STARTS_PX = (OWED_HEIGHT_PX, 40, 80, 160)


@dataclass(frozen=True)
class OperatingPoint:
    """What is left when only boxes that score `threshold` or more are kept."""

    threshold: float
    found: int
    false_boxes: int
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(frozen=True)
class Band:
    """People from `from_px` tall to just under `to_px`, and the false boxes of those heights."""

    from_px: int
    to_px: int | None
    people: int
    ap50: float | None
    miss_rate: float | None


@dataclass(frozen=True)
class Figures:
    """`precisions` is sampled at `CURVE_RECALLS`, and `miss_rates` at `CURVE_FALSE_RATES`."""

    pictures: int
    people: int
    ap50: float | None
    miss_rate: float | None
    operating: OperatingPoint
    best: OperatingPoint | None
    by_height: list[Band]
    precisions: list[float]
    miss_rates: list[float]


def measure(outcomes: Outcomes, threshold: float) -> Figures:
    curves: tuple[list[float], list[float]] = [], []
    if outcomes.people:
        curves = (
            _precisions(outcomes, CURVE_RECALLS).round(4).tolist(),
            _miss_rates(outcomes, CURVE_FALSE_RATES).round(4).tolist(),
        )
    return Figures(
        outcomes.picture_count,
        outcomes.people,
        ap50(outcomes),
        log_average_miss_rate(outcomes),
        operating_point(outcomes, threshold),
        best_operating_point(outcomes),
        by_height(outcomes),
        *curves,
    )


def ap50(outcomes: Outcomes) -> float | None:
    """The area under the precision-recall curve, with all-point interpolation."""
    if not (people := outcomes.people):
        return None
    return float(_precisions(outcomes, np.arange(1, people + 1) / people).mean())


def log_average_miss_rate(outcomes: Outcomes) -> float | None:
    """The geometric mean of the miss rate, from 0.01 to 1 false box a picture."""
    if not outcomes.people:
        return None
    rates = _miss_rates(outcomes, REFERENCE_FALSE_RATES)
    return float(np.exp(np.log(np.maximum(rates, LEAST_MISS_RATE)).mean()))


def operating_point(outcomes: Outcomes, threshold: float) -> OperatingPoint:
    kept = outcomes.is_person[outcomes.scores >= threshold]
    found, boxes, people = int(kept.sum()), len(kept), outcomes.people
    return OperatingPoint(
        threshold,
        found,
        boxes - found,
        precision=found / boxes if boxes else None,
        recall=found / people if people else None,
        f1=2 * found / (boxes + people) if people else None,
    )


def best_operating_point(outcomes: Outcomes) -> OperatingPoint | None:
    """The threshold with the best F1, if anybody was found."""
    hits = _hits(outcomes)
    if not hits.any():
        return None
    f1 = 2 * hits.cumsum() / (np.arange(1, len(hits) + 1) + outcomes.people)
    scores = outcomes.scores[: len(hits)]
    last_of_its_score = np.diff(scores, append=NEVER_FOUND) < 0
    return operating_point(outcomes, float(scores[np.argmax(f1 * last_of_its_score)]))


def by_height(outcomes: Outcomes) -> list[Band]:
    """False boxes that are shorter than anybody owed count in the first band."""
    ends_px = BAND_STARTS_PX[1:]
    band_of = np.digitize(heights(outcomes.boxes_xyxy), ends_px)
    parts = [outcomes[band_of == band] for band in range(len(BAND_STARTS_PX))]
    return [
        Band(from_px, to_px, part.people, ap50(part), log_average_miss_rate(part))
        for from_px, to_px, part in zip(BAND_STARTS_PX, (*ends_px, None), parts, strict=True)
    ]


def _hits(outcomes: Outcomes) -> NDArray[np.bool_]:
    """For each box that counts, best first, whether it found somebody."""
    return outcomes.is_person[outcomes.scores > NEVER_FOUND]


def _precisions(outcomes: Outcomes, recalls: Floats) -> Floats:
    """The best precision at each recall or beyond; 0 where it is never reached."""
    found = _hits(outcomes).cumsum()
    precision = np.append(found / np.arange(1, len(found) + 1), 0.0)
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    return envelope[np.searchsorted(found / outcomes.people, recalls)]


def _miss_rates(outcomes: Outcomes, false_rates: Floats) -> Floats:
    """The share of people missed with no more than each number of false boxes a picture."""
    hits = _hits(outcomes)
    kept = np.searchsorted((~hits).cumsum() / outcomes.picture_count, false_rates, side="right")
    rates: Floats = 1 - np.append(0, hits.cumsum())[kept] / outcomes.people
    return rates
