"""Rows of numbers in a text file, as labelling tools, scripts and spreadsheets write them."""

import csv
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from models.datasets.files import read_text
from models.datasets.still import DatasetError

# A line with this many numbers holds a box, however it starts, and is no title.
NUMBERS_IN_A_BOX = 4
# From here up, a float cannot tell one whole number from the next.
EXACT_BELOW = 2**53
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")


class Row(NamedTuple):
    origin: str
    values: list[float]


def read_rows(path: Path, columns: Mapping[str, str]) -> list[Row]:
    """The rows, without titles, a header, comments or empty rows.

    `columns` names the columns that every row starts with, each with a pattern that a header's
    word for it must match.
    """
    lines = [
        (f"{path}, line {number}", cells)
        for number, line in enumerate(read_text(path).splitlines(), 1)
        if (cells := _cells(line))
    ]
    start = next((i for i, (_, cells) in enumerate(lines) if _is_data(cells)), len(lines))
    headings, body = lines[:start], lines[start:]
    if headings and not _has_header(headings, columns) and not body:
        raise DatasetError(f"{headings[0][0]}: expected {', '.join(columns)}")
    decimal_commas = _uses_decimal_commas([cell for _, cells in body for cell in cells])
    rows = []
    for origin, cells in body:
        if len(cells) < len(columns):
            raise DatasetError(f"{origin}: too few values for {', '.join(columns)}")
        values = [_number(cell.replace(",", ".") if decimal_commas else cell) for cell in cells]
        for cell, value in zip(cells, values, strict=True):
            if not math.isfinite(value):
                raise DatasetError(f"{origin}: {cell!r:.40} is not a plain number, such as 1234.5")
        rows.append(Row(origin, values))
    return rows


def whole(value: float, meaning: str, origin: str) -> int:
    if value % 1:
        raise DatasetError(f"{origin}: the {meaning} is {value:g}, which is not a whole number")
    if abs(value) >= EXACT_BELOW:
        raise DatasetError(f"{origin}: the {meaning} is {value:g}, which is too large")
    return int(value)


def _cells(line: str) -> list[str]:
    line = line.strip()
    if line.startswith("#"):
        return []
    # A comma may be a decimal point, so it separates only where nothing else does.
    spaced = "," not in line or re.match(r"\d+ +[\d.-]", line)
    separator = next((mark for mark in ";|\t" if mark in line), None)
    if spaced and separator in (None, "\t"):
        cells = [cell.strip('"') for cell in line.split(separator if " " not in line else None)]
    else:
        (cells,) = csv.reader([line], delimiter=separator or ",", skipinitialspace=True)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_data(cells: list[str]) -> bool:
    numbers = [math.isfinite(_number(cell.replace(",", "."))) for cell in cells]
    return numbers[0] or sum(numbers) >= NUMBERS_IN_A_BOX


def _has_header(headings: list[tuple[str, list[str]]], columns: Mapping[str, str]) -> bool:
    """Whether a heading names the columns. One that names others, or another order, is refused."""
    for origin, cells in headings:
        words = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
        known = sum(any(re.fullmatch(p, word) for p in columns.values()) for word in words)
        if len(words) >= len(columns) and known > len(columns) / 3:
            for (name, pattern), word, cell in zip(columns.items(), words, cells, strict=False):
                if not re.fullmatch(pattern, word):
                    raise DatasetError(
                        f"{origin}: the header has '{cell}' where the {name} should be; "
                        f"the columns must be {', '.join(columns)}"
                    )
            return True
    return False


def _uses_decimal_commas(cells: list[str]) -> bool:
    """Only where no number has a point, and some comma cannot be one between thousands."""
    return not any("." in cell for cell in cells) and any(
        "," in cell and not _THOUSANDS.fullmatch(cell) for cell in cells
    )


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan
