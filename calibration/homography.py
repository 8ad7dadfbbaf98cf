"""The mapping from thermal pixels to colour pixels, and the file that holds it."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, ValidationError

Matrix = NDArray[np.float64]
Size = tuple[int, int]
_Row = tuple[FiniteFloat, FiniteFloat, FiniteFloat]

# 336×256 beside 640×480 differs by 1.6% and is the same view; 5:4 beside 4:3 differs by 6%.
SHAPE_TOLERANCE = 0.02


class CalibrationError(ValueError):
    """A calibration file cannot be used; the message says why."""


class Calibration(BaseModel, frozen=True):
    """`homography` takes thermal pixel centres to colour ones, at the two stated sizes.

    A size that is left out is that of the stream, whatever it is.
    """

    version: Literal[1] = 1
    homography: Annotated[tuple[_Row, _Row, _Row], Field(description="3×3, by rows")]
    rgb_size: tuple[PositiveInt, PositiveInt] | None = None
    thermal_size: tuple[PositiveInt, PositiveInt] | None = None

    def between_unit_squares(self, thermal_size_wh: Size, rgb_size_wh: Size) -> Matrix:
        """The homography for coordinates that run from 0 to 1 across each picture."""
        from_unit = _unit_to_centres(self.thermal_size or thermal_size_wh)
        to_unit = np.linalg.inv(_unit_to_centres(self.rgb_size or rgb_size_wh))
        matrix: Matrix = to_unit @ np.array(self.homography) @ from_unit
        return matrix


def read_calibration(path: Path) -> Calibration:
    try:
        calibration = Calibration.model_validate_json(path.read_text("utf-8-sig", "replace"))
    except OSError as error:
        raise CalibrationError(f"cannot read calibration {path}: {error.strerror}") from error
    except ValidationError as error:
        first = error.errors()[0]
        problem = " ".join([".".join(map(str, first["loc"])), first["msg"]]).strip()
        raise CalibrationError(
            f"{path} is not a version 1 calibration with a 3×3 homography ({problem})"
        ) from error
    if np.linalg.matrix_rank(calibration.homography) < 3:
        raise CalibrationError(f"{path}: the homography is singular, so it maps no picture")
    return calibration


def same_shape(first_wh: Size, second_wh: Size) -> bool:
    return abs(first_wh[0] * second_wh[1] / (first_wh[1] * second_wh[0]) - 1) <= SHAPE_TOLERANCE


def scaling(x: float, y: float) -> Matrix:
    return np.array([[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, 1.0]])


def _unit_to_centres(size_wh: Size) -> Matrix:
    return np.array([[size_wh[0], 0, -0.5], [0, size_wh[1], -0.5], [0, 0, 1]])
