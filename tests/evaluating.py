"""A stand-in detector, pictures for it, and the report of `duskwatch eval`."""

import json

import cv2
import numpy as np

from tests.builders import detections
from tests.running import duskwatch


class Bright:
    """Takes whatever is bright for a person. Given both sensors, it believes colour alone."""

    def __init__(self, score=0.8):
        self.score, self.searches = score, 0

    def search(self, view):
        self.searches += 1
        return self.detect(view, [], 0)[0]

    def detect(self, view, regions, minimum_score):
        pixels = (view.rgb or view.thermal).crop((0, 0, *view.size_wh), view.size_wh)
        bright = (np.atleast_3d(pixels)[..., 0] > 128).astype(np.uint8)
        patches = cv2.connectedComponentsWithStats(bright)[2][1:]
        boxes = [(x, y, x + w, y + h) for x, y, w, h, _ in patches]
        return detections(*boxes, score=self.score), detections()


def drawn(box, size_wh=(160, 120)):
    picture = np.full(size_wh[::-1], 30, np.uint8)
    left, top, right, bottom = map(int, box)
    picture[top:bottom, left:right] = 220
    return picture


def report_of(out, *arguments):
    done = duskwatch("eval", *arguments, "--out", out)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout, json.loads((out / "report.json").read_text())
