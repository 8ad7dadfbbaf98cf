"""What the sensors saw, as it left the decoder."""

from dataclasses import dataclass

from calibration.homography import Size
from detectors.pixels import Pixels


@dataclass(frozen=True)
class Picture:
    """8-bit pixels: RGB, grey, or the luma that goes with the planes `chroma` (Cr and Cb).

    It is analysed as if it were `shrink` times smaller, but only the parts that are looked at are
    ever scaled or converted, so a large picture costs little more than a small one.
    """

    pixels: Pixels
    chroma: tuple[Pixels, Pixels] | None = None
    shrink: int = 1

    @property
    def source_size_wh(self) -> Size:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def size_wh(self) -> Size:
        height, width = self.pixels.shape[:2]
        return max(width // self.shrink, 1), max(height // self.shrink, 1)


@dataclass(frozen=True)
class FramePair:
    """What the sensors saw at one capture time. Either picture may be missing, but not both."""

    time_s: float
    rgb: Picture | None
    thermal: Picture | None
