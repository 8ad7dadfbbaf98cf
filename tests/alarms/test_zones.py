import cv2
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from alarms.rules import IntrusionRule
from alarms.zones import Zone, ZoneError
from tests.builders import VIEW, scene, standing, track

RAILS = Zone("rails", [(0, 0.6), (1, 0.6), (1, 1), (0, 1)])
NOTCHED = [(0.1, 0.2), (0.9, 0.2), (0.9, 0.9), (0.5, 0.4), (0.1, 0.9)]


@pytest.mark.parametrize(
    ("box", "inside"),
    [
        pytest.param(standing(300, 300), True, id="feet on the rails"),
        pytest.param(standing(300, 280), False, id="feet on the platform"),
        pytest.param(standing(300, 480), True, id="feet below the picture"),
    ],
)
def test_the_feet_decide(box, inside):
    assert RAILS.holds(track(1, box), scene(0)) == inside


def test_a_lying_body_counts_by_overlap_and_a_standing_one_does_not():
    right_half = Zone("lock", [(0.5, 0), (1, 0), (1, 1), (0.5, 1)])
    assert right_half.holds(track(1, (260, 280, 350, 300)), scene(0))
    assert not right_half.holds(track(1, (300, 220, 332, 300)), scene(0))


def test_a_runner_cannot_jump_a_narrow_zone_between_frames():
    strip = Zone("strip", [(0.5, 0), (0.51, 0), (0.51, 1), (0.5, 1)])
    assert strip.holds(track(1, standing(345, 300), came_from=(305, 300)), scene(0))


def test_a_prediction_raises_no_alarm():
    assert not IntrusionRule(RAILS).check(scene(0, track(1, standing(300, 400), unseen_s=0.2)))


@given(st.floats(0, 1), st.floats(0, 1))
def test_a_concave_zone_agrees_with_opencv(x, y):
    distance = cv2.pointPolygonTest(np.array(NOTCHED, np.float32), (x, y), True)
    assume(abs(distance) > 1e-4)
    person = track(1, standing(x * VIEW[0], y * VIEW[1]))
    assert Zone("z", NOTCHED).holds(person, scene(0)) == (distance > 0)


@pytest.mark.parametrize(
    ("corners", "cause"),
    [
        ([(0, 0), (1, 1), (1, 0), (0, 1)], "crosses itself"),
        ([(0, 0), (1, 1)], "3 to 200 corners"),
        ([(0, 0), (0.5, 0.5), (1, 1)], "no area"),
        ([(0, 0), (640, 0), (640, 480)], "from 0 to 1"),
        ([(0, 0), (float("nan"), 0), (1, 1)], "from 0 to 1"),
    ],
)
def test_corners_that_make_no_zone_are_refused(corners, cause):
    with pytest.raises(ZoneError, match=cause):
        Zone("z", corners)
