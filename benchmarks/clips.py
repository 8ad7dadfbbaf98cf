"""The clips that are timed: H.264 at 10 fps or less, so that every decoded frame is analysed.

Each function writes a sensor's `rgb.mp4` or `thermal.mp4` into a folder, and with it a `gt.txt`
in the new frame numbers and pixels if the people are known.
"""

import math
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np

from detectors.boxes import Box
from detectors.pixels import Pixels
from models.datasets import read_mot
from models.datasets.mot_results import track_line
from tests.overlays import shaken, shakes
from tests.stage import FPS, crowd, labelled_frames, load_stage

People = Mapping[int, Box]
Overlay = Callable[[Iterable[Pixels]], Iterator[Pixels]]

# Rounding up keeps the first frame and every third, which are the ones that `run` would analyse.
THINNED = f"fps='min({FPS},source_fps)':round=up"
UNTUNED_S, EMPTY_S, WEATHER_FRAMES, ENLARGED_FRAMES = 20, 20, 200, 100
CROWD_PEOPLE, CROWD_FRAMES = 80, 60
# What a camera sends at 1080p is about 4 Mbit/s. Grain with no such cap would inflate the floor.
BITS_PER_PIXEL_S = 2


def re_encode(clip: Path, folder: Path) -> None:
    for video in clip.glob("*.mp4"):
        _encode(["-i", video, "-vf", THINNED], folder / video.name)
    if (clip / "gt.txt").exists():
        _write_truth(folder, _truth(clip))


def varied(clip: Path, folder: Path, mirrored: bool, skipped: int) -> None:
    """A labelled clip with no further loss, perhaps mirrored, less its first `skipped` frames."""
    (video,), frames = clip.glob("*.mp4"), _truth(clip)[skipped:]
    filters = f"{THINNED},trim=start_frame={skipped},setpts=PTS-STARTPTS{',hflip' * mirrored}"
    _encode(["-i", video, "-vf", filters, "-qp", 0, "-preset", "ultrafast"], folder / video.name)
    if mirrored:
        with av.open(str(video)) as container:
            width = container.streams.video[0].width
        frames = [
            {id: (width - box[2], box[1], width - box[0], box[3]) for id, box in people.items()}
            for people in frames
        ]
    _write_truth(folder, frames)


def untuned(video: Path, folder: Path) -> None:
    """The start of a colour video."""
    _encode(["-i", video, "-t", UNTUNED_S, "-vf", THINNED], folder / "rgb.mp4")


def empty_stretch(video: Path, folder: Path, frames: range) -> None:
    """Frames of a colour video in which nobody is, played to and fro."""
    _to_and_fro(video, frames, "null", folder / "rgb.mp4")


def empty_side(clip: Path, folder: Path, frames: range) -> None:
    """The right half of a view, in which nobody is, beside its mirror image: the size is kept."""
    mirrored = "crop=iw/2:ih:iw/2:0,split[right][copy];[copy]hflip[left];[left][right]hstack"
    for video in clip.glob("*.mp4"):
        _to_and_fro(video, frames, mirrored, folder / video.name)


def enlarged(clip: Path, folder: Path, height_px: int) -> None:
    """The top of a colour clip, in the shape of 16:9, at a new size and with grain."""
    width_px = height_px * 16 // 9
    with av.open(str(clip / "rgb.mp4")) as container:
        scale = width_px / container.streams.video[0].width
    filters = f"{THINNED},crop=iw:iw*9/16:0:0,scale={width_px}:{height_px},noise=c0s=6:c0f=t"
    rate = max(BITS_PER_PIXEL_S * width_px * height_px, 1_000_000)
    source = ["-i", clip / "rgb.mp4", "-vf", filters, "-frames:v", ENLARGED_FRAMES]
    capped = ["-preset", "veryfast", "-maxrate", rate, "-bufsize", rate]
    _encode([*source, *capped], folder / "rgb.mp4")
    _write_truth(folder, _truth(clip, scale)[:ENLARGED_FRAMES])


def in_weather(clip: Path, folder: Path, overlay: Overlay) -> None:
    times_s, pictures, people = zip(*islice(labelled_frames(clip), WEATHER_FRAMES), strict=True)
    _encode_pictures(overlay(pictures), round(1 / (times_s[1] - times_s[0])), folder)
    _write_truth(folder, people)


def in_wind(clip: Path, folder: Path) -> None:
    """The mast shakes, and the labels move with the picture."""
    in_weather(clip, folder, shaken)
    moved = [
        {id: box + np.tile(shake_xy, 2) for id, box in people.items()}
        for people, shake_xy in zip(_truth(folder), shakes(), strict=False)
    ]
    _write_truth(folder, moved)


def crowded(data: Path, folder: Path, sensor: str) -> None:
    """Real people's pixels, many times over, on their own empty background."""
    stage = load_stage(data, sensor)
    frames, width = crowd(stage, CROWD_PEOPLE, CROWD_FRAMES), stage.size_wh[0]
    _encode_pictures(stage.film(frames), FPS, folder)
    in_view = [
        {id: f.box for id, f in enumerate(figures, 1) if 0 < f.box[0] + f.box[2] < 2 * width}
        for figures in frames
    ]
    _write_truth(folder, in_view)


def _to_and_fro(video: Path, frames: range, filters: str, target: Path) -> None:
    chain_of_filters = (
        f"trim=start_frame={frames.start}:end_frame={frames.stop},setpts=PTS-STARTPTS,{THINNED},"
        f"{filters},split[to][back];[back]reverse[fro];[to][fro]concat,"
        f"loop=-1:{2 * len(frames)},setpts=N/{FPS}/TB"
    )
    _encode(["-i", video, "-vf", chain_of_filters, "-r", FPS, "-t", EMPTY_S], target)


def _encode_pictures(pictures: Iterator[Pixels], fps: int, folder: Path) -> None:
    first = next(pictures)
    sensor, layout = ("rgb", "rgb24") if first.ndim == 3 else ("thermal", "gray")
    size = f"{first.shape[1]}x{first.shape[0]}"
    source = ["-f", "rawvideo", "-pix_fmt", layout, "-s", size, "-r", fps, "-i", "-"]
    raw = b"".join(picture.tobytes() for picture in chain([first], pictures))
    _encode(source, folder / f"{sensor}.mp4", raw)


def _encode(arguments: Sequence[object], target: Path, raw: bytes = b"") -> None:
    command = ["ffmpeg", "-v", "error", *arguments, "-c:v", "libx264", "-pix_fmt", "yuv420p"]
    subprocess.run([*map(str, command), str(target)], input=raw, check=True)


def _truth(clip: Path, scale: float = 1.0) -> list[People]:
    """The labelled people in each frame that thinning keeps."""
    truth = read_mot(clip / "gt.txt")
    with av.open(str(next(clip.glob("*.mp4")))) as container:
        stream = container.streams.video[0]
        numbers = range(1, stream.frames + 1, math.ceil(stream.average_rate / FPS))
    return [
        dict(zip(truth[n].ids, truth[n].people_xyxy * scale, strict=True)) if n in truth else {}
        for n in numbers
    ]


def _write_truth(folder: Path, frames: Iterable[People]) -> None:
    lines = [
        track_line(number, id, box, 1)
        for number, people in enumerate(frames, 1)
        for id, box in people.items()
    ]
    if lines:
        (folder / "gt.txt").write_text("".join(lines))
