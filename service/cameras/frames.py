"""Frames as sources give them. Most are never analysed, so pixels are made only on demand."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from calibration.homography import Size
from detectors.pixels import Pixels, to_eight_bits
from detectors.view import Picture
from service.config.site import Sensor

# Larger pictures are shrunk by a whole factor, as they are converted, until they fit this.
WORKING_SIDE_PX = 1024


@dataclass(frozen=True, slots=True)
class Frame:
    """`number` counts the source's frames from 1. `picture` gives None for a damaged one."""

    sensor: Sensor
    time_s: float
    number: int
    picture: Callable[[], Picture | None]


def working_size(size_wh: Size) -> Size:
    factor = math.ceil(max(size_wh) / WORKING_SIDE_PX)
    return max(size_wh[0] // factor, 1), max(size_wh[1] // factor, 1)


def shrunk(pixels: Pixels) -> Picture:
    size_wh = pixels.shape[1], pixels.shape[0]
    return Picture(cv2.resize(pixels, working_size(size_wh), interpolation=cv2.INTER_AREA), size_wh)


class Converter:
    """Turns one stream's decoded frames into pictures, keeping FFmpeg's scaler between them."""

    def __init__(self, sensor: Sensor) -> None:
        self._sensor = sensor
        self._reformatter = VideoReformatter()

    def picture(self, frame: av.VideoFrame) -> Picture:
        size_wh = frame.width, frame.height
        pixels = self._pixels(frame, working_size(size_wh))
        turns = round(frame.rotation / 90)  # phones record sideways, and say so
        if turns:
            pixels = np.ascontiguousarray(np.rot90(pixels, turns))
        return Picture(pixels, size_wh[::-1] if turns % 2 else size_wh)

    def _pixels(self, frame: av.VideoFrame, size_wh: Size) -> Pixels:
        if self._sensor == "rgb":
            layout = "rgb24"
        elif frame.format.name in ("yuv420p", "yuvj420p") and size_wh[0] == frame.width:
            luma = frame.planes[0]  # is the thermal picture as it stands, with no copy
            rows = np.asarray(luma, np.uint8).reshape(luma.height, -1)
            return rows[:, : luma.width]
        else:
            layout = "gray16le" if frame.format.components[0].bits > 8 else "gray"
        converted = self._reformatter.reformat(
            frame, *size_wh, layout, interpolation="AREA", threads=1
        )
        return to_eight_bits(converted.to_ndarray())
