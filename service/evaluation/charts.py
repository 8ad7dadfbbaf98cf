"""Lays out a section's curves, in the coordinates of an SVG."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from detectors.boxes import Floats
from models.evaluation.metrics import CURVE_FALSE_RATES, CURVE_RECALLS, Figures

PLOT_WH = (440, 300)


@dataclass(frozen=True)
class Axis:
    """Runs from its first tick to its last. Values beyond those are drawn on the edge."""

    title: str
    ticks: tuple[float, ...]
    logarithmic: bool = False

    def shares(self, values: ArrayLike) -> Floats:
        ends = self.ticks[0], self.ticks[-1]
        scale = np.log if self.logarithmic else np.asarray
        shares: Floats = np.interp(scale(np.clip(values, *ends)), scale(ends), (0, 1))
        return shares


@dataclass(frozen=True)
class Line:
    """`points` is as a polyline takes them. The dot marks the operating point."""

    points: str
    dot_xy: tuple[float, float] | None


@dataclass(frozen=True)
class Chart:
    """Ticks are (position, text). There is a line for each of the section's rows."""

    title: str
    x_title: str
    y_title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: list[Line]


RECALL = Axis("Recall, %", (0, 20, 40, 60, 80, 100))
PRECISION = Axis("Precision, %", (0, 20, 40, 60, 80, 100))
FALSE_RATE = Axis("False boxes a picture", (0.001, 0.01, 0.1, 1, 10), logarithmic=True)
MISS_RATE = Axis("Miss rate, %", (1, 2, 5, 10, 20, 50, 100), logarithmic=True)


def charts_of(rows: Sequence[Figures]) -> list[Chart]:
    """The precision-recall chart and the miss-rate chart, if anybody is labelled."""
    if not any(figures.people for figures in rows):
        return []
    return [
        _chart("Precision and recall", RECALL, PRECISION, list(map(_precision_line, rows))),
        _chart("Miss rate and false boxes", FALSE_RATE, MISS_RATE, list(map(_miss_line, rows))),
    ]


def _precision_line(figures: Figures) -> Line:
    point, reached = figures.operating, np.count_nonzero(figures.precisions)
    curve = np.column_stack([CURVE_RECALLS[:reached], figures.precisions[:reached]]) * 100
    dot = (100 * point.recall, 100 * point.precision) if point.recall and point.precision else None
    return _line(RECALL, PRECISION, curve, dot)


def _miss_line(figures: Figures) -> Line:
    point, rates = figures.operating, np.multiply(figures.miss_rates, 100)
    curve = np.column_stack([CURVE_FALSE_RATES[: len(rates)], rates])
    dot = (point.false_boxes / figures.pictures, 100 - 100 * point.recall) if point.recall else None
    return _line(FALSE_RATE, MISS_RATE, curve, dot)


def _line(x: Axis, y: Axis, curve: Floats, dot: tuple[float, float] | None) -> Line:
    corners = zip(_across(x, curve[:, 0]), _down(y, curve[:, 1]), strict=True)
    points = " ".join(f"{across},{down}" for across, down in corners)
    return Line(points, (_across(x, dot[:1])[0], _down(y, dot[1:])[0]) if dot else None)


def _chart(title: str, x: Axis, y: Axis, lines: list[Line]) -> Chart:
    x_ticks = list(zip(_across(x, x.ticks), map(str, x.ticks), strict=True))
    y_ticks = list(zip(_down(y, y.ticks), map(str, y.ticks), strict=True))
    return Chart(title, x.title, y.title, x_ticks, y_ticks, lines)


def _across(axis: Axis, values: ArrayLike) -> list[float]:
    return [round(share * PLOT_WH[0], 1) for share in axis.shares(values).tolist()]


def _down(axis: Axis, values: ArrayLike) -> list[float]:
    return [round((1 - share) * PLOT_WH[1], 1) for share in axis.shares(values).tolist()]
