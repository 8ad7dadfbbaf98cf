"""ACF and HOG on whole 640×480 pairs, for people of 100 px and more, on one thread.

Every frame is searched at every size, with no help from motion or tracks. The time is the
process's CPU time from decoded pixels to boxes.

Usage: python -m benchmarks.acf DATA
"""

import statistics
import sys
import time
from itertools import islice
from pathlib import Path

import av
import cv2

from detectors.acf.detector import WindowDetector
from detectors.acf.files import load_window_detector
from detectors.picture import FramePair, Picture
from detectors.view import ViewMapper
from models import PERSON_ACF, PERSON_HOG

CLIPS = ["m3svd-smoke", "m3svd-pier", "m3svd-stairs"]
SIZE_WH = (640, 480)
SMALLEST_PERSON_PX = 100
FRAME_STEP, FRAMES = 6, 40
ROUNDS = 3


def read_pictures(video: Path, layout: str) -> list[Picture]:
    with av.open(str(video)) as container:
        frames = islice(container.decode(video=0), 0, FRAMES * FRAME_STEP, FRAME_STEP)
        return [Picture(f.reformat(*SIZE_WH, layout).to_ndarray()) for f in frames]


def pairs_per_second(detector: WindowDetector, pairs: list[FramePair]) -> float:
    started_s = time.process_time()
    for pair in pairs:
        detector.search(ViewMapper().map(pair), SMALLEST_PERSON_PX)
    return len(pairs) / (time.process_time() - started_s)


def main(data: Path) -> None:
    cv2.setNumThreads(1)
    detectors = [load_window_detector(path) for path in (PERSON_ACF, PERSON_HOG)]
    print("| Clip | ACF, pairs a second | HOG, pairs a second |", "|---" * 3 + "|", sep="\n")
    for name in CLIPS:
        rgb = read_pictures(data / "video" / name / "rgb.mp4", "rgb24")
        thermal = read_pictures(data / "video" / name / "thermal.mp4", "gray")
        pairs = [FramePair(0.0, *pictures) for pictures in zip(rgb, thermal, strict=True)]
        # The median leaves out the first round's loading of compiled code.
        rates = (
            statistics.median(pairs_per_second(detector, pairs) for _ in range(ROUNDS))
            for detector in detectors
        )
        print(f"| {name} | {' | '.join(f'{rate:.0f}' for rate in rates)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
