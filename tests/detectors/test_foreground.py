import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.boxes import Detections
from detectors.foreground.weighting import favour_moving
from service.config.site import CameraSettings
from service.pipeline import Pipeline
from tests.builders import VIEW, detections, pair, standing

WALKER, LYING = standing(100, 300), (400, 380, 480, 400)
STILL = np.zeros((120, 160), np.uint8)


def test_motion_in_either_sensor_doubles_the_odds_and_a_body_lying_still_keeps_its_score():
    moving = STILL.copy()
    moving[55:75, 21:29] = 255
    weighted = favour_moving(detections(WALKER, LYING, score=0.5), [STILL, moving], VIEW)
    assert weighted.scores == pytest.approx([2 / 3, 0.5])


def test_a_picture_that_moves_all_over_favours_nobody():
    assert favour_moving(detections(WALKER), [STILL + 255], VIEW).scores == pytest.approx([0.8])


@given(st.integers(0, 2**32))
def test_no_score_is_ever_lowered_or_raised_past_one(seed):
    random = np.random.default_rng(seed)
    corners = random.uniform(-100, 700, (20, 2))
    found = Detections(
        np.hstack([corners, corners + random.uniform(0, 99, (20, 2))]), random.random(20)
    )
    mask = np.where(random.random(STILL.shape) < np.linspace(0, 1, 160), 255, STILL)
    scores = favour_moving(found, [mask], VIEW).scores
    assert np.all((found.scores <= scores) & (scores <= 1))


class Doubtful:
    """Sees the walker, but too faintly to confirm a track."""

    def detect(self, view, regions, minimum_score):
        return detections(walker_at(view.time_s), score=0.38), detections()


def walker_at(time_s):
    return standing(100 + 120 * time_s, 300)


@pytest.mark.parametrize(("key", "tracks"), [({}, 0), ({"foreground": True}, 1)])
def test_a_faint_walker_is_tracked_only_by_a_camera_that_favours_motion(key, tracks):
    pipeline = Pipeline(CameraSettings(thermal="unread.mp4", **key), Doubtful())
    for time_s in np.arange(15) / 10:
        picture = np.full(VIEW[::-1], 40, np.uint8)
        left, top, right, bottom = map(int, walker_at(time_s))
        picture[top:bottom, left:right] = 200
        scene = pipeline.step(pair(time_s, thermal=picture)).scene
    assert len(scene.tracks) == tracks
