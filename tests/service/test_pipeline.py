"""The pipeline on whatever a camera might send."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibration.homography import Calibration
from detectors.boxes import Detections
from service.config.site import CameraSettings
from service.pipeline import Pipeline
from tests.builders import pair
from tests.running import guarding
from tests.stage import FPS, load_stage, striding
from tests.watching import WHOLE_VIEW, ids_on

sides = st.sampled_from([1, 2, 7, 33, 120, 333, 1024])
moments = st.tuples(
    st.sampled_from([0.03, 0.1, 0.1, 0.2, 1, 9]),
    st.sampled_from(["rgb", "thermal", "rgb thermal", "rgb thermal"]),
    st.sampled_from([0, 0, 3, 40]),
)
HALF_OVERLAP = Calibration(homography=[[0.5, 0, 0], [0, 0.5, 0], [0, 0, 1]])


class Wavering:
    """Asks the real detector to look, and then reports boxes that come and go."""

    def __init__(self, detector):
        self._detector, self._random = detector, np.random.default_rng(0)
        self._corners = self._random.uniform(0, 0.8, (6, 2))

    def detect(self, view, regions, minimum_score):
        self._detector.detect(view, regions[-2:], minimum_score)
        corners = self._corners + self._random.normal(0, 0.004, (6, 2))
        boxes = np.hstack([corners, corners + np.array((0.1, 0.3))]).clip(0, 1) * (view.size_wh * 2)
        found = Detections(boxes, self._random.uniform(0.4, 1, 6))
        return found[self._random.random(6) < 0.8], found[:1]


@settings(max_examples=80)
@given(
    st.tuples(sides, sides),
    st.lists(moments, min_size=6, max_size=14),
    st.sampled_from(["kalman", "klt", "meanshift"]),
    st.sampled_from(["fixed", "moving"]),
    st.sampled_from([None, HALF_OVERLAP]),
)
def test_tracks_stay_in_the_view_and_distinct_at_any_size_rate_or_loss_of_a_sensor(
    detector, size_wh, script, carry, mount, calibration
):
    chosen = {"carry": carry, "mount": mount, "calibration": calibration}
    camera = CameraSettings(rgb="a", thermal="b", **chosen, **guarding(WHOLE_VIEW))
    pipeline, time_s = Pipeline(camera, Wavering(detector)), 0
    colour = cv2.resize(np.random.default_rng(0).integers(0, 255, (30, 40, 3), np.uint8), size_wh)
    for step_s, sensors, pan_px in script:
        time_s, colour = time_s + step_s, np.roll(colour, pan_px, 1)
        pictures = {"rgb": colour, "thermal": np.ascontiguousarray(colour[..., 0])}
        scene = pipeline.step(pair(time_s, **{s: pictures[s] for s in sensors.split()})).scene
        assert len({track.id for track in scene.tracks}) == len(scene.tracks)
        for left, top, right, bottom in (track.box_xyxy for track in scene.tracks):
            assert 0 <= left < right <= size_wh[0]
            assert 0 <= top < bottom <= size_wh[1]


@pytest.mark.parametrize("sensor", ["rgb", "thermal"])
def test_a_moving_mount_tracks_from_a_pan_and_learns_nothing_about_places(data, detector, sensor):
    stage = load_stage(data, sensor)
    walker = striding(stage.walks[0], stage.place(0.2, 0.75), stage.size_wh[1] / 6, 2 * FPS)
    pipeline = Pipeline(CameraSettings(**{sensor: "a"}, mount="moving"), detector)
    ids = []
    for index, (picture, figure) in enumerate(zip(stage.film(zip(walker)), walker, strict=True)):
        scene = pipeline.step(pair(index / FPS, **{sensor: np.roll(picture, 6 * index, 1)})).scene
        ids += ids_on(scene, [np.add(figure.box, (6 * index, 0) * 2)])
    assert set(ids[3:]) == {ids[-1]} != {None}
    assert (pipeline.ground.samples, pipeline.behaviour) == ([], None)
