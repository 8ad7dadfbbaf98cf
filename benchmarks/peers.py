"""What Duskwatch's speed is held against: decoding alone, YOLO26n, and Frigate's method.

Both peers run YOLO26n with random weights, on which its speed does not depend. Neither is charged
for reading the network's output, for tracking or for alarms. All figures are CPU milliseconds for
each frame of one stream.
"""

import os
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import chdir, redirect_stdout
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import fmean

import av
import cv2
import numpy as np
import onnxruntime

from benchmarks.frigate import CROP_PX, CropChooser
from detectors.pixels import Pixels
from models.datasets.mot import NOBODY, Identified

YOLO_WH = (640, 480)
# The network does the same work whatever it is shown, so it is timed on this many frames.
TIMED_FRAMES = 20
MEDIAN_FRAMES = 25


class Peers:
    def __init__(self, folder: Path) -> None:
        self._whole = _load_yolo(folder, YOLO_WH)
        self._cropped = _load_yolo(folder, (CROP_PX, CROP_PX))

    def yolo_ms(self, video: Path) -> float:
        """Beyond decoding: the whole of each frame is scaled to the network's size, and run."""
        reformatter = av.video.reformatter.VideoReformatter()
        with av.open(str(video)) as container:
            frames = list(islice(_one_thread(container).decode(video=0), TIMED_FRAMES))
        started_s = time.process_time()
        for frame in frames:
            scaled = reformatter.reformat(frame, *YOLO_WH, "rgb24", threads=1)
            _infer(self._whole, scaled.to_ndarray())
        return 1000 * (time.process_time() - started_s) / len(frames)

    def frigate(self, video: Path, tracks: Mapping[int, Identified]) -> tuple[float, float]:
        """The milliseconds with decoding, and the crops, for each frame.

        Random weights find nobody, so `tracks` says whom it would be following, by frame number.
        """
        chooser, counts, samples = CropChooser(_usual_luma(video)), [], []

        def look(number: int, frame: av.VideoFrame) -> None:
            planes, tracked = frame.to_ndarray(format="yuv420p"), tracks.get(number - 1, NOBODY)
            crops = chooser.choose(planes[: frame.height], frame.time, tracked)
            counts.append(len(crops))
            if crops and len(samples) < TIMED_FRAMES:
                samples.append((planes.copy(), crops))

        choosing_ms, started_s = decode_ms(video, look), time.process_time()
        for planes, crops in samples:
            pixels = cv2.cvtColor(planes, cv2.COLOR_YUV2RGB_I420)
            for left, top, right, _ in crops:
                to_crop = np.array([[1, 0, -left], [0, 1, -top]]) * CROP_PX / (right - left)
                _infer(self._cropped, cv2.warpAffine(pixels, to_crop, (CROP_PX, CROP_PX)))
        timed = sum(len(crops) for _, crops in samples)
        crop_ms, mean = 1000 * (time.process_time() - started_s) / max(timed, 1), fmean(counts)
        return choosing_ms + mean * crop_ms, mean


def decode_ms(
    video: Path, look: Callable[[int, av.VideoFrame], None] = lambda number, frame: None
) -> float:
    with av.open(str(video)) as container:
        started_s = time.process_time()
        for number, frame in enumerate(_one_thread(container).decode(video=0), 1):
            look(number, frame)
        return 1000 * (time.process_time() - started_s) / number


@cache
def _usual_luma(video: Path) -> Pixels:
    """The median of some `MEDIAN_FRAMES` frames from all over the video."""
    with av.open(str(video)) as container:
        stream = container.streams.video[0]
        frames = islice(container.decode(stream), 0, None, stream.frames // MEDIAN_FRAMES or 1)
        lumas = [frame.to_ndarray(format="yuv420p")[: frame.height] for frame in frames]
    return np.median(lumas, axis=0).astype(np.uint8)


def _one_thread(container: av.container.InputContainer) -> av.container.InputContainer:
    container.streams.video[0].codec_context.thread_count = 1
    return container


def _infer(network: onnxruntime.InferenceSession, pixels: Pixels) -> None:
    planes = np.ascontiguousarray(pixels.transpose(2, 0, 1), np.float32)
    network.run(None, {"images": planes[None] / 255})


def _load_yolo(folder: Path, size_wh: tuple[int, int]) -> onnxruntime.InferenceSession:
    os.environ |= {"YOLO_OFFLINE": "1", "YOLO_CONFIG_DIR": str(folder), "YOLO_VERBOSE": "0"}
    with chdir(folder), redirect_stdout(sys.stderr):
        from ultralytics import YOLO

        name = YOLO("yolo26n.yaml").export(format="onnx", imgsz=size_wh[::-1], simplify=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    network = onnxruntime.InferenceSession(folder / name, options, ["CPUExecutionProvider"])
    _infer(network, np.zeros((*size_wh[::-1], 3), np.uint8))  # the first run is start-up
    return network
