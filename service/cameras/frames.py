"""Frames as sources give them. Most are never analysed, so pixels are made only on demand."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from detectors.picture import Picture
from detectors.pixels import Pixels, to_eight_bits
from service.config.site import Sensor

# Larger pictures are analysed as if shrunk by a whole factor until they fit this.
WORKING_SIDE_PX = 1024
_PLANAR_YUV = {f"yuv{kind}{sampling}p" for kind in ("", "j") for sampling in (420, 422, 444)}


@dataclass(frozen=True, slots=True)
class Frame:
    """`number` counts the source's frames from 1. `picture` gives None for a damaged one."""

    sensor: Sensor
    time_s: float
    number: int
    picture: Callable[[], Picture | None]


def prepare_decoder(stream: av.VideoStream, threads: int = 1) -> None:
    """B-frames are not deblocked. That saves a seventh of decoding, and no error builds up."""
    stream.codec_context.thread_count = threads
    stream.codec_context.options = {"skip_loop_filter": "bidir"}


def shrunk(pixels: Pixels, chroma: tuple[Pixels, Pixels] | None = None) -> Picture:
    return Picture(pixels, chroma, math.ceil(max(pixels.shape[:2]) / WORKING_SIDE_PX))


class Converter:
    """Turns one stream's decoded frames into pictures: with no copy, if they are planar YUV."""

    def __init__(self, sensor: Sensor) -> None:
        self._sensor = sensor
        self._reformatter = VideoReformatter()

    def picture(self, frame: av.VideoFrame) -> Picture:
        planes = self._planes(frame)
        if turns := round(frame.rotation / 90):  # phones record sideways, and say so
            planes = [np.ascontiguousarray(np.rot90(plane, turns)) for plane in planes]
        return shrunk(planes[0], (planes[2], planes[1]) if len(planes) == 3 else None)

    def _planes(self, frame: av.VideoFrame) -> list[Pixels]:
        if frame.format.name in _PLANAR_YUV:
            return [
                np.asarray(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width]
                for plane in frame.planes[: 3 if self._sensor == "rgb" else 1]
            ]
        if self._sensor == "rgb":
            layout = "rgb24"
        else:
            layout = "gray16le" if frame.format.components[0].bits > 8 else "gray"
        converted = self._reformatter.reformat(frame, format=layout, threads=1)
        return [to_eight_bits(converted.to_ndarray())]
