"""Picture files."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from calibration.homography import Size
from detectors.picture import FramePair, Picture
from detectors.pixels import Pixels, to_eight_bits
from models.datasets.still import DatasetError, Still

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
# Compression tints a grey picture by up to this many levels; a burnt-in logo may be in colour.
GREY_TINT, GREY_SHARE = 3, 0.98
GREY_SAMPLES = 9


def list_images(folder: Path) -> list[Path]:
    """The pictures in a folder, leaving out hidden files such as macOS's `._name.jpg`."""
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in IMAGE_SUFFIXES)


def read_image(path: Path, colour: bool) -> Pixels:
    """An 8-bit RGB or grey picture."""
    mode = cv2.IMREAD_COLOR_RGB if colour else cv2.IMREAD_GRAYSCALE
    data, picture = path.read_bytes(), None
    # libpng would print a message of its own about a file with no end.
    if data and (not data.startswith(b"\x89PNG") or data.rfind(b"IEND") > 0):
        # `imdecode` refuses a truncated JPEG, which `imread` would finish in grey.
        picture = cv2.imdecode(np.frombuffer(data, np.uint8), mode | cv2.IMREAD_ANYDEPTH)
    if picture is None:
        raise DatasetError(f"{path} is damaged or is not a picture")
    return to_eight_bits(picture)


def image_size(path: Path) -> Size:
    height, width = read_image(path, colour=False).shape
    return width, height


def are_grey(paths: Sequence[Path]) -> bool:
    """Whether there is no colour in any of a few pictures, taken evenly from the list."""
    return all(
        np.mean(np.ptp(read_image(path, colour=True), axis=2) <= GREY_TINT) >= GREY_SHARE
        for path in paths[:: -(-len(paths) // GREY_SAMPLES)]
    )


def read_pair(still: Still) -> FramePair:
    return FramePair(0.0, _picture(still.rgb, True), _picture(still.thermal, False))


def _picture(path: Path | None, colour: bool) -> Picture | None:
    if path is None:
        return None
    return Picture(read_image(path, colour))
