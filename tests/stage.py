"""Real people, lifted out of labelled footage, to be put where and when a scenario needs them."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

import av
import cv2
import numpy as np

from detectors.boxes import intersections
from models.datasets import read_mot

# Fixed cameras whose people stand out well enough to be lifted cleanly, and are all labelled.
STAGE_CLIPS, STAGE_FRAMES = {"rgb": "pets-s2l1", "thermal": "camel-08"}, 220
FPS = 10
WIDEST_PX = 640
WALK_FRAMES = 20
# 1.4 m/s, for someone 1.75 m tall.
WALKING_HEIGHTS_PER_S = 0.8
NOISE_LEVELS = 2.0
# A pixel is wholly the person's once it differs this much from the empty scene.
OWN_LEVELS = 56
# Anyone smaller is too much of a blur to be enlarged.
LEAST_HEIGHT_PX = 28


@dataclass(frozen=True)
class Figure:
    """Pixels with their opacity, from 0 to 1, and the place of their top left corner."""

    pixels: np.ndarray
    opacity: np.ndarray
    left: int = 0
    top: int = 0

    @property
    def box(self):
        height, width = self.opacity.shape
        return self.left, self.top, self.left + width, self.top + height

    def at(self, x, y):
        """With the feet at (x, y)."""
        height, width = self.opacity.shape
        return replace(self, left=round(x - width / 2), top=round(y - height))

    def sized(self, height_px):
        height, width = self.opacity.shape
        size_wh = max(round(width * height_px / height), 1), round(height_px)
        how = cv2.INTER_AREA if height_px < height else cv2.INTER_LINEAR
        pixels, opacity = (
            cv2.resize(layer, size_wh, interpolation=how) for layer in (self.pixels, self.opacity)
        )
        return Figure(pixels, opacity)

    def tilted(self, degrees):
        """Leaning to the left, until at 90 they lie."""
        size_wh = np.array(self.opacity.shape[::-1])
        turn = cv2.getRotationMatrix2D((size_wh - 1) / 2, degrees, 1)
        turned_wh = (np.abs(turn[:, :2]) @ size_wh).round().astype(int)
        turn[:, 2] += (turned_wh - size_wh) / 2
        return Figure(*(cv2.warpAffine(p, turn, turned_wh) for p in (self.pixels, self.opacity)))

    def paste(self, picture):
        left, top, right, bottom = np.clip(self.box, 0, picture.shape[1::-1] * 2)
        if right > left and bottom > top:
            own = np.s_[top - self.top : bottom - self.top, left - self.left : right - self.left]
            window, opacity = picture[top:bottom, left:right], self.opacity[own]
            window[:] = cv2.blendLinear(self.pixels[own], window, opacity, 1 - opacity)


@dataclass(frozen=True)
class Stage:
    """A fixed camera's view with nobody in it, and `WALK_FRAMES` poses of each walk through it."""

    sensor: str
    background: np.ndarray
    walks: list[list[Figure]]

    @property
    def size_wh(self):
        return self.background.shape[1::-1]

    def place(self, x, y):
        """The pixel at shares of the width and height."""
        return np.multiply((x, y), self.size_wh)

    def film(self, frames):
        """A picture of each frame's figures, the nearest in front, under fresh sensor noise."""
        random, size = np.random.default_rng(0), self.background.size
        for figures in frames:
            picture, start = self.background.copy(), random.integers(size)
            for figure in sorted(figures, key=lambda figure: figure.box[3]):
                figure.paste(picture)
            noise = _noise(size)[start : start + size].reshape(picture.shape)
            yield cv2.add(picture, noise, dtype=cv2.CV_8U)


def striding(walk, start_xy, height_px, frames, heading=0.0):
    """A walk's poses, forwards and then backwards, along a straight line at walking pace."""
    poses = [pose.sized(height_px) for pose in walk]
    poses += poses[-2:0:-1]
    step_px = WALKING_HEIGHTS_PER_S * height_px / FPS
    step_xy = step_px * np.array([math.cos(heading), math.sin(heading)])
    return [poses[index % len(poses)].at(*start_xy + index * step_xy) for index in range(frames)]


def crowd(stage, people, frames):
    """Each frame's figures: people an eighth of the view tall, who cross it in both directions."""
    width, height = stage.size_wh
    random, paths = np.random.default_rng(0), []
    for index in range(people):
        start_xy = random.uniform((0, 0.3 * height), (width, height))
        walk, heading = stage.walks[index % len(stage.walks)], random.choice([0, math.pi])
        paths.append(striding(walk, start_xy, random.uniform(0.1, 0.15) * height, frames, heading))
    return list(zip(*paths, strict=True))


def labelled_frames(clip):
    """A clip at `FPS` or less, and no wider than `WIDEST_PX`: (time, pixels, boxes by person)."""
    (video,), truth = clip.glob("*.mp4"), read_mot(clip / "gt.txt")
    layout = "rgb24" if video.stem == "rgb" else "gray"
    with av.open(str(video)) as container:
        stream, reformatter = container.streams.video[0], av.video.reformatter.VideoReformatter()
        step, scale = math.ceil(stream.average_rate / FPS), min(WIDEST_PX / stream.width, 1)
        size_wh = round(stream.width * scale), round(stream.height * scale)
        for number, frame in islice(enumerate(container.decode(stream), 1), 0, None, step):
            pixels = reformatter.reformat(frame, *size_wh, layout, threads=1).to_ndarray()
            labels = truth.get(number)
            people = zip(labels.ids, labels.people_xyxy * scale, strict=True) if labels else ()
            yield frame.time, np.ascontiguousarray(pixels), dict(people)


@cache
def load_stage(data, sensor):
    footage = list(islice(labelled_frames(data / "video" / STAGE_CLIPS[sensor]), STAGE_FRAMES))
    background = _without_people(footage[::4])
    running, walks = defaultdict(list), []
    for _, pixels, people in footage:
        clear = _in_the_clear(people, pixels.shape[1::-1])
        running = defaultdict(list, {person: running[person] for person in clear})
        for person in clear:
            running[person].append(_lift(pixels, background, people[person]))
            if not _is_clean(running[person][-1]):
                del running[person]
            elif len(running[person]) == WALK_FRAMES:
                walks.append(running.pop(person))
    return Stage(sensor, background, walks)


def _without_people(footage):
    """The mean of each pixel over the frames in which no label is near it."""
    shape = footage[0][1].shape
    total, count = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    for _, pixels, people in footage:
        free = np.ones(shape[:2], np.uint8)
        for box in people.values():
            left, top, right, bottom = (box + np.array([-6, -6, 6, 6])).clip(0).astype(int)
            free[top:bottom, left:right] = 0
        cv2.accumulate(pixels, total, free)
        cv2.accumulate(np.ones_like(pixels), count, free)
    never_free = np.atleast_3d(count)[..., 0] == 0
    mean = (total / count.clip(1)).round().astype(np.uint8)
    return cv2.inpaint(mean, never_free.astype(np.uint8), 3, cv2.INPAINT_TELEA)


def _in_the_clear(people, size_wh):
    """Those who are wholly in the picture, and overlap nobody."""
    boxes = np.array(list(people.values())).reshape(-1, 4)
    alone = (intersections(boxes, boxes) > 0).sum(1) == 1
    whole = (boxes[:, :2] > 2).all(1) & (boxes[:, 2:] < np.array(size_wh) - 2).all(1)
    return [person for person, clear in zip(people, alone & whole, strict=True) if clear]


def _lift(pixels, background, box):
    left, top, right, bottom = box.round().astype(int).tolist()
    window = np.s_[top:bottom, left:right]
    difference = np.atleast_3d(cv2.absdiff(pixels[window], background[window])).max(2)
    filled = cv2.morphologyEx(difference, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    opacity = (2 * filled.astype(np.float32) / OWN_LEVELS - 1).clip(0, 1)
    return Figure(pixels[window].copy(), opacity, left, top)


def _is_clean(figure):
    """Whether it is an outline from head to foot, which nothing in the scene hides or joins."""
    if len(figure.opacity) < LEAST_HEIGHT_PX:
        return False
    bands = [band.mean() for band in np.array_split(figure.opacity, 5)]
    return min(bands[1:4]) > 0.25 and min(bands) > 0.1 and np.mean(bands) < 0.8


@cache
def _noise(size):
    return np.random.default_rng(0).normal(0, NOISE_LEVELS, 2 * size).round().astype(np.int8)
