"""Takes stills from a labelled clip's videos, since training reads them in any order."""

import atexit
import math
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path

import av
import cv2

from models.datasets.files import find
from models.datasets.pictures import SENSORS
from models.datasets.still import DatasetError, Still

VIDEO_SUFFIXES = ("mp4", "mkv", "mov", "avi")
# Frames closer together than this teach nothing new, and only fill the disk.
STILLS_PER_S = 5
JPEG_QUALITY = 95


def find_videos(folder: Path) -> dict[str, Path]:
    """Each sensor's video, the reference one first."""
    found = {s: find(folder, *(f"{s}.{suffix}" for suffix in VIDEO_SUFFIXES)) for s in SENSORS}
    return {sensor: paths[0] for sensor, paths in found.items() if paths}


def extract_frames(
    videos: dict[str, Path], sensors: Collection[str]
) -> tuple[dict[int, Still], int]:
    """Stills by the reference video's frame number, and its length in frames.

    Their files last as long as this process.
    """
    folder = Path(tempfile.mkdtemp(prefix="duskwatch-frames-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    rates = {sensor: _frame_rate(path) for sensor, path in videos.items()}
    reference = next(iter(videos))
    step = math.ceil(round(rates[reference]) / STILLS_PER_S) or 1
    saved, lengths = {}, {}
    for sensor, path in videos.items():
        frames_per_still = step * rates[sensor] / rates[reference]
        saved[sensor], lengths[sensor] = _save(path, folder / sensor, frames_per_still)
    used = [sensor for sensor in videos if sensor in sensors]
    stills = {}
    for index in range(min(len(saved[sensor]) for sensor in (reference, *used))):
        rgb, thermal = (saved[sensor][index] if sensor in used else None for sensor in SENSORS)
        stills[index * step + 1] = Still(index * step + 1, rgb, thermal)
    for sensor in used:
        if len(saved[reference]) - len(saved[sensor]) > STILLS_PER_S:
            raise DatasetError(f"{videos[sensor]} ends before its partner, {videos[reference]}")
    return stills, lengths[reference]


def _frame_rate(path: Path) -> float:
    try:
        with av.open(str(path.absolute())) as container:
            stream = container.streams.video[0]
            return float(stream.guessed_rate or stream.average_rate or 25)
    except (av.FFmpegError, IndexError):
        raise DatasetError(f"{path} is damaged or is not a video") from None


def _save(path: Path, folder: Path, frames_per_still: float) -> tuple[list[Path], int]:
    """The files written, and the number of frames in the video."""
    folder.mkdir()
    files: list[Path] = []
    frames = 0
    try:
        with av.open(str(path.absolute())) as container:
            for frames, frame in enumerate(container.decode(video=0), 1):
                while round(len(files) * frames_per_still) < frames:
                    pixels = frame.to_ndarray(format="bgr24")
                    _, jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
                    files.append(folder / f"{len(files):06}.jpg")
                    files[-1].write_bytes(jpeg.tobytes())
    except av.FFmpegError:
        raise DatasetError(f"{path} is damaged after frame {frames}") from None
    if not files:
        raise DatasetError(f"{path} holds no frame")
    return files, frames
