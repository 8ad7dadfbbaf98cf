"""Shows pictures to the whole pipeline, and notes what it saw and how hard it looked."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment

from alarms.incidents import Occupied
from detectors.boxes import lengths
from detectors.regions import sweep_tiles
from service.config.site import CameraSettings
from service.pipeline import Pipeline
from tests.builders import pair
from tests.running import guarding
from tests.stage import FPS

WHOLE_VIEW = [(0, 0), (1, 0), (1, 1), (0, 1)]
# The promise: the whole view is swept, and whoever it finds is confirmed, within this time.
SWEEP_S = 5
# A track is on someone if its centre is this near, in their sizes, and its size within this ratio.
NEAR_SIZES, SIZE_RATIO = 0.35, 1.6


class Metered:
    """A detector that adds up the network pixels asked of it in each frame."""

    def __init__(self, detector):
        self._detector, self._spent_px, self._view_wh = detector, defaultdict(float), None

    def detect(self, view, regions, minimum_score):
        self._spent_px[view.time_s] += sum(region.cost_px for region in regions)
        self._view_wh = view.size_wh
        return self._detector.detect(view, regions, minimum_score)

    @property
    def sweeps(self):
        """The work of each frame that had any, as a share of one full sweep."""
        sweep_px = sum(tile.cost_px for tile in sweep_tiles(self._view_wh))
        return np.array(list(self._spent_px.values())) / sweep_px


@dataclass(frozen=True)
class Watch:
    """`alerts_s` are when an alarm was raised or raised again, and `ends_s` when one ended."""

    scenes: list
    alerts_s: list
    ends_s: list
    sweeps: np.ndarray

    @property
    def ids(self):
        return {track.id for scene in self.scenes for track in scene.tracks}

    def ids_on(self, figures, first=0):
        """In each frame from `first`, the id of the track on one person's figure, or None."""
        frames = zip(self.scenes[first:], figures, strict=False)
        return [ids_on(scene, [figure.box])[0] for scene, figure in frames]


def new_pipeline(detector, sensor, zone=WHOLE_VIEW, fps=FPS):
    return Pipeline(CameraSettings(**{sensor: "unread.mp4"}, **guarding(zone), fps=fps), detector)


def watch(detector, sensor, pictures, times_s=None, history=(), fps=FPS):
    """One sensor's pictures, `fps` a second unless they are timed, with the whole view guarded.

    `history` holds the times and pictures of an earlier hour, to be learned from and not noted.
    """
    metered, scenes, alerts_s, ends_s = Metered(detector), [], [], []
    pipeline = new_pipeline(metered, sensor, fps=fps)
    for time_s, picture in history:
        pipeline.step(pair(time_s, **{sensor: picture}))
    start_s = 3600 if history else 0
    times_s = (index / fps for index in count()) if times_s is None else times_s
    for picture, time_s in zip(pictures, times_s, strict=False):
        analysis = pipeline.step(pair(start_s + time_s, **{sensor: picture}))
        scenes.append(analysis.scene)
        for change in analysis.changes:
            (alerts_s if isinstance(change, Occupied) else ends_s).append(time_s)
    return Watch(scenes, alerts_s, ends_s, metered.sweeps)


def ids_on(scene, people_xyxy):
    """For each person, the id of the track that is on them, or None. No track counts twice."""
    people = np.array(list(people_xyxy), float).reshape(-1, 4)
    tracks = scene.boxes_xyxy
    offsets, sizes = people[:, None] - tracks, lengths(people)[:, None]
    distances = np.linalg.norm(offsets[..., :2] + offsets[..., 2:], axis=2) / 2 / sizes
    alike = np.abs(np.log(lengths(tracks).clip(1) / sizes)) < np.log(SIZE_RATIO)
    nearness = (NEAR_SIZES - distances).clip(0) * alike
    ids = [None] * len(people)
    for person, index in zip(*linear_sum_assignment(nearness, maximize=True), strict=True):
        if nearness[person, index] > 0:
            ids[person] = scene.tracks[index].id
    return ids


def share_found(ids):
    return np.mean([id is not None for id in ids])
