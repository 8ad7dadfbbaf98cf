"""How a YOLO export wants its picture."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from onnxruntime import InferenceSession

from calibration.homography import Size
from detectors.boxes import Floats
from detectors.pixels import Pixels
from detectors.yolo.metadata import Metadata

# Both families fill the margins with this grey in training.
MARGIN_LEVEL = 114
_FLOATS = {"tensor(float)": np.float32, "tensor(float16)": np.float16}


@dataclass(frozen=True)
class Input:
    """A model's one input. A free side may be any multiple of `step_px` up to `size_wh`."""

    name: str
    dtype: type
    batch: int
    channels: int
    size_wh: Size
    step_px: int | None

    @classmethod
    def of(cls, session: InferenceSession, metadata: Metadata) -> Self | None:
        """None unless the model takes just a batch of pictures, in floats, channels first."""
        nodes = session.get_inputs()
        if len(nodes) != 1 or nodes[0].type not in _FLOATS or len(nodes[0].shape) != 4:
            return None
        batch, channels, height, width = (n if isinstance(n, int) else 0 for n in nodes[0].shape)
        if channels not in (1, 3):
            return None
        size_wh = width or metadata.imgsz[1], height or metadata.imgsz[0]
        step_px = None if width or height else metadata.stride
        return cls(nodes[0].name, _FLOATS[nodes[0].type], batch or 1, channels, size_wh, step_px)

    def fit(self, size_wh: tuple[float, float]) -> Size:
        """The largest size of this shape that the input holds."""
        scale = min(self.size_wh[0] / size_wh[0], self.size_wh[1] / size_wh[1])
        return max(round(size_wh[0] * scale), 1), max(round(size_wh[1] * scale), 1)

    def letterbox(self, picture: Pixels, yolox: bool) -> tuple[Floats, tuple[int, int]]:
        """The tensor for an RGB or grey picture that fits, and the picture's corner within it.

        Ultralytics wants it centred, in RGB from 0 to 1; YOLOX at the top left, in BGR up to 255.
        """
        height, width = picture.shape[:2]
        full_width, full_height = self.size_wh
        if step := self.step_px:
            full_width, full_height = (math.ceil(side / step) * step for side in (width, height))
        left, top = (0, 0) if yolox else ((full_width - width) // 2, (full_height - height) // 2)
        if picture.ndim == 3 and self.channels == 1:
            picture = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        planes = np.atleast_3d(picture).transpose(2, 0, 1)
        shape = self.batch, self.channels, full_height, full_width
        tensor = np.full(shape, MARGIN_LEVEL, np.float32)
        tensor[0, :, top : top + height, left : left + width] = planes[::-1] if yolox else planes
        if not yolox:
            tensor /= 255
        return tensor.astype(self.dtype, copy=False), (left, top)
