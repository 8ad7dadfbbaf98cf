"""Metres on PETS 2009 S2.L1, against the publishers' Tsai calibration and labelled boxes.

Usage: python -m tests.surveyed DATA
"""

import math
import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from detectors.boxes import iou
from detectors.ground import GroundLearner
from detectors.tracking.tracks import Scene, Track, foot_of
from service.evaluation.clips import Clip
from service.pipeline import Pipeline
from service.weights import load_detector

FPS, SIZE_WH = 7, (768, 576)
# True velocities are taken over this many frames either side.
SPAN = 3
WALKING_MPS, APART_M = 0.5, 2.0


class Survey:
    """Where each labelled person truly is, in metres from the foot of the mast."""

    def __init__(self, folder):
        root = ElementTree.parse(folder / "camera.xml").getroot()
        self._tsai = tsai = {k: float(v) for part in root for k, v in part.attrib.items()}
        self._turn = Rotation.from_euler("xyz", [tsai["rx"], tsai["ry"], tsai["rz"]]).as_matrix()
        self.height_m = -(self._turn.T @ [tsai["tx"], tsai["ty"], tsai["tz"]])[2] / 1000
        self.tilt_deg = np.degrees(np.arcsin(-self._turn[2, 2]))
        self.focal_px = tsai["focal"] / tsai["dpy"]
        self.boxes, ids = defaultdict(dict), {}
        for frame, person, x, y, w, h, *_ in np.loadtxt(folder / "gt.txt", delimiter=",").tolist():
            in_order = ids.setdefault(person, len(ids) + 1)  # as a tracker would number them
            self.boxes[int(frame)][in_order] = (x, y, x + w, y + h)

    def position_m(self, foot_xy):
        """To the right of the camera and ahead of it."""
        tsai = self._tsai
        sensor = np.subtract(foot_xy, (tsai["cx"], tsai["cy"]))
        sensor *= (tsai["dpx"] / tsai["sx"], tsai["dpy"])
        ray = np.append(sensor * (1 + tsai["kappa1"] * sensor @ sensor), tsai["focal"]) @ self._turn
        x, y = self._turn[2, :2] / np.hypot(*self._turn[2, :2])
        return np.array([[y, -x], [x, y]]) @ ray[:2] * self.height_m / -ray[2]

    def velocity(self, frame, person, measure):
        """The rate of change of `measure(foot)`; 0 at the ends of a track."""
        ends = [self.boxes.get(frame + offset, {}).get(person) for offset in (SPAN, -SPAN)]
        if None in ends:
            return np.zeros(2)
        return np.subtract(*(measure(foot_of(box)) for box in ends)) * FPS / (2 * SPAN)

    def scenes(self):
        for frame, boxes in sorted(self.boxes.items()):
            tracks = (
                Track(p, box, 1.0, 0.0, foot_of(box), tuple(self.velocity(frame, p, tuple)))
                for p, box in boxes.items()
            )
            yield Scene((frame - 1) / FPS, SIZE_WH, tuple(tracks))

    def errors(self, scenes):
        """Learn from the scenes, and score each placement as it would have been given.

        Gives the learner, and lists of errors: relative ones, but degrees for headings.
        """
        learner, errors = GroundLearner(), defaultdict(list)
        for scene in scenes:
            learner.learn(scene)
            frame, positions = round(scene.time_s * FPS) + 1, []
            for track, person in self._matches(scene, frame):
                placement = learner.placement(track, scene)
                errors["missing"].append(placement is None)
                if placement is None:
                    continue
                true_m = self.position_m(foot_of(self.boxes[frame][person]))
                positions.append(np.array([placement.position_m, true_m]))
                errors["range"].append(np.divide(*np.hypot(*positions[-1].T)) - 1)
                true_mps = self.velocity(frame, person, self.position_m)
                if np.hypot(*true_mps) > WALKING_MPS:
                    errors["speed"].append(placement.speed_mps / np.hypot(*true_mps) - 1)
                    if placement.heading_deg is not None:
                        turn_deg = placement.heading_deg - np.degrees(np.arctan2(*true_mps))
                        errors["heading"].append((turn_deg + 180) % 360 - 180)
            for first, second in combinations(positions, 2):
                found_m, true_m = np.hypot(*(first - second).T)
                if true_m > APART_M:
                    errors["distance"].append(found_m / true_m - 1)
        return learner, errors

    def _matches(self, scene, frame):
        labels = self.boxes[frame]
        for track in scene.tracks if labels else ():
            (overlaps,) = iou(np.array([track.box_xyxy]), np.array(list(labels.values())))
            if overlaps.max() >= 0.5:
                yield track, list(labels)[overlaps.argmax()]


def tracked_scenes(folder):
    clip = Clip(folder)
    pipeline = Pipeline(clip.settings, load_detector())
    for _, match in clip.matches():
        yield pipeline.step(match.pair()).scene


def main(data):
    folder = data / "video/pets-s2l1"
    survey = Survey(folder)
    print(f"Surveyed: {_described(survey.height_m, survey.tilt_deg, survey.focal_px)}")
    for name, scenes in (("Labelled", survey.scenes()), ("Tracked", tracked_scenes(folder))):
        learner, errors = survey.errors(scenes)
        camera = learner.camera
        tilt_deg = math.degrees(math.asin(camera.sin_tilt))
        print(f"{name}: {_described(camera.height_m, tilt_deg, camera.focal * SIZE_WH[1])}")
        print(f"  placed: {1 - np.mean(errors.pop('missing')):.0%} of boxes")
        for kind, values in errors.items():
            median, worst = np.percentile(np.abs(values), (50, 90))
            form = "{:.1f}°" if kind == "heading" else "{:.1%}"
            figures = f"median {form}, 90th percentile {form}, bias {form}"
            print(f"  {kind} error: {figures.format(median, worst, np.median(values))}")


def _described(height_m, tilt_deg, focal_px):
    return f"{height_m:.1f} m high, tilted {tilt_deg:.1f}°, focal length {focal_px:.0f} px"


if __name__ == "__main__":
    main(Path(sys.argv[1]))
