"""Small made-up inputs."""

import numpy as np

from detectors.boxes import Detections
from detectors.picture import FramePair, Picture
from detectors.tracking.tracks import Expectation, Scene, Track
from detectors.view import ViewMapper

VIEW = (640, 480)


def standing(x, y, height=80):
    """The box of someone whose feet are at (x, y)."""
    return (x - height / 5, y - height, x + height / 5, y)


def detections(*boxes, score=0.8):
    return Detections(np.array(boxes, float).reshape(-1, 4), np.full(len(boxes), score))


def track(id, box, came_from=None, unseen_s=0.0):
    return Track(id, box, 0.8, unseen_s, came_from or ((box[0] + box[2]) / 2, box[3]))


def scene(time_s, *tracks):
    return Scene(time_s, VIEW, tracks)


def view(time_s=0.0, rgb=None, thermal=None):
    return ViewMapper().map(pair(time_s, rgb, thermal))


def expected(box, speed=1.0, settled=True):
    return Expectation(box, 0.2, 9 if settled else 1, settled, missed_s=0.0, speed=speed, score=0.8)


def pair(time_s=0.0, rgb=None, thermal=None):
    pictures = (None if p is None else Picture(p) for p in (rgb, thermal))
    return FramePair(time_s, *pictures)
