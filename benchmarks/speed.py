"""CPU time per analysed pair on one thread, beside YOLO26n and decoding alone.

Usage: python -m benchmarks.speed DATA
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import onnxruntime

from service.evaluation.clips import clip_settings
from service.replay import replay
from service.weights import load_detector

PAIRS = ["m3svd-smoke", "m3svd-pier", "m3svd-stairs"]
SINGLES = ["camel-08", "camel-10", "pets-s2l1"]
YOLO_WH = (640, 480)
ROUNDS = 3


def re_encode(clip: Path, folder: Path) -> Path:
    """The clip at 10 fps or less, so that every decoded frame is analysed."""
    (folder / clip.name).mkdir()
    for video in clip.glob("*.mp4"):
        encode = ["-vf", "fps='min(10,source_fps)'", "-c:v", "libx264", "-pix_fmt", "yuv420p"]
        target = folder / clip.name / video.name
        subprocess.run(["ffmpeg", "-v", "error", "-i", video, *encode, target], check=True)
    return folder / clip.name


def load_yolo(folder: Path) -> onnxruntime.InferenceSession:
    """YOLO26n with random weights, on which its speed does not depend."""
    os.environ |= {"YOLO_OFFLINE": "1", "YOLO_CONFIG_DIR": str(folder), "YOLO_VERBOSE": "0"}
    with chdir(folder), redirect_stdout(sys.stderr):
        from ultralytics import YOLO

        name = YOLO("yolo26n.yaml").export(format="onnx", imgsz=YOLO_WH[::-1], simplify=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(folder / name, options, ["CPUExecutionProvider"])


def decode_ms(clip: Path, yolo: onnxruntime.InferenceSession | None = None) -> float:
    """Decode each stream, and run YOLO on every frame if it is given."""
    spent_s, frames = 0.0, 0
    for video in clip.glob("*.mp4"):
        reformatter, frames = av.video.reformatter.VideoReformatter(), 0
        with av.open(str(video)) as container:
            container.streams.video[0].codec_context.thread_count = 1
            spent_s -= time.process_time()
            for frame in container.decode(video=0):
                frames += 1
                if yolo:
                    pixels = reformatter.reformat(frame, *YOLO_WH, "rgb24", threads=1).to_ndarray()
                    planes = np.ascontiguousarray(pixels.transpose(2, 0, 1), np.float32)
                    yolo.run(None, {"images": planes[None] / 255})
            spent_s += time.process_time()
    return 1000 * spent_s / frames


def duskwatch_ms(clip: Path) -> float:
    return replay(clip.name, clip_settings(clip), load_detector(), clip / "out").cpu_ms_per_frame


def main(data: Path) -> None:
    with TemporaryDirectory() as folder:
        yolo = load_yolo(Path(folder))
        methods: list[Callable[[Path], float]] = [
            decode_ms,
            partial(decode_ms, yolo=yolo),
            duskwatch_ms,
        ]
        print(
            "| Clip | Decoding, ms | YOLO26n, ms | Duskwatch, ms | Times less CPU |",
            "|---" * 5 + "|",
            sep="\n",
        )
        for name in PAIRS + SINGLES:
            clip = re_encode(data / "video" / name, Path(folder))
            rounds = [[method(clip) for method in methods] for _ in range(ROUNDS)]
            floor, peer, ours = map(statistics.median, zip(*rounds, strict=True))
            print(
                f"| {name} | {floor:.2f} | {peer:.1f} | {ours:.2f} | {peer / ours:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
