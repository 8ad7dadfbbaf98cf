"""Positions, speeds and headings, against simulated cameras and a surveyed one."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from detectors.ground import GroundLearner
from detectors.tracking.tracks import Scene
from tests.builders import VIEW, scene, standing, track
from tests.surveyed import Survey
from tests.walkers import Mast, errors_by_mast, median_errors, placed, velocity, watch

MAST = Mast(height_m=6, tilt_deg=20, view_deg=60)


@pytest.fixture(scope="module")
def square():
    return watch(MAST)


@settings(max_examples=40)
@given(
    st.builds(Mast, st.floats(2.5, 15), st.floats(8, 40), st.floats(30, 90), st.floats(-4, 4)),
    st.floats(1.0, 1.5),
    st.integers(0, 999),
)
def test_speeds_and_distances_are_within_a_fifth_from_any_usual_mast(mast, pace_mps, seed):
    spots = mast.spots(np.random.default_rng(seed + 1))
    assume(len(spots) > 40 and np.ptp(spots, axis=0).min() > 4)  # room for a stride
    learner = watch(mast, seed, pace_mps=pace_mps)
    assert max(median_errors(learner, mast, spots[:40])[:2]) < 0.2


def test_from_nine_masts_in_ten_they_are_within_a_tenth():
    errors = errors_by_mast(30)
    assert len(errors) > 27
    assert np.percentile(errors, 90, axis=0)[:2].max() < 0.1


@pytest.mark.parametrize("heading_deg", [0, 45, 90, 180, 270])
def test_positions_are_right_and_ahead_of_the_mast_and_headings_clockwise(square, heading_deg):
    placement = placed(square, MAST.track((3, 15), velocity(heading_deg, 2)))
    assert placement.position_m == pytest.approx((3, 15), rel=0.1)
    assert placement.speed_mps == pytest.approx(2, rel=0.1)
    assert 0 <= placement.heading_deg < 360
    assert abs((placement.heading_deg - heading_deg + 180) % 360 - 180) < 5


def test_a_child_who_stands_still_has_a_height_and_no_heading(square):
    placement = placed(square, MAST.track((-2, 12), stature_m=1.1))
    assert (placement.speed_mps, placement.heading_deg) == (0, None)
    assert placement.height_m == pytest.approx(1.1, rel=0.1)


def test_a_bobbing_box_keeps_a_steady_speed():
    learner, walker = watch(MAST), MAST.track((0, 15), velocity(90, 1.3))
    for frame in range(30):
        bobbing = replace(walker, velocity_xy=(walker.velocity_xy[0], 15 * (-1) ** frame))
        learner.learn(scene(1000 + frame / 10, bobbing))
    assert placed(learner, bobbing).speed_mps == pytest.approx(1.3, rel=0.1)


def test_metres_follow_a_change_of_resolution(square):
    small = MAST.track((3, 15), velocity(60, 1.3))
    box_xyxy, velocity_xy = (tuple(2 * v for v in vs) for vs in (small.box_xyxy, small.velocity_xy))
    large = replace(small, box_xyxy=box_xyxy, velocity_xy=velocity_xy)
    assert square.placement(large, Scene(0, (1280, 960), (large,))) == placed(square, small)


@pytest.mark.parametrize(
    "box",
    [
        pytest.param(standing(320, 20, 15), id="above the horizon"),
        pytest.param(standing(320, VIEW[1], 120), id="feet below the picture"),
        pytest.param(standing(320, 200, 150), id="too tall to be on this ground"),
    ],
)
def test_there_are_no_metres_for_a_box_that_is_not_on_the_ground(square, box):
    assert placed(square, track(0, box)) is None


def test_a_low_camera_gives_no_metres_near_its_horizon():
    mast = Mast(height_m=1.7, tilt_deg=0, view_deg=60)
    learner, near, far = watch(mast), mast.track((0, 10)), mast.track((0, 30))
    assert placed(learner, near).position_m[1] == pytest.approx(10, rel=0.15)
    assert learner.height_px(far.foot_xy, VIEW)
    assert placed(learner, far) is None


def test_a_camera_on_a_table_gives_no_metres():
    mast = Mast(height_m=0.8, tilt_deg=-5, view_deg=60)
    assert placed(watch(mast), mast.track((0, 6))) is None


def test_someone_whose_head_is_out_of_the_picture_has_no_height():
    mast = Mast(height_m=6, tilt_deg=35, view_deg=60)
    whole = mast.track((0, 24))
    left, top, right, bottom = whole.box_xyxy
    assert top < 0 < bottom
    assert placed(watch(mast), track(0, (left, 0, right, bottom))).height_m is None


def test_there_are_no_metres_until_five_people_have_walked():
    assert placed(GroundLearner(), MAST.track((0, 15))) is None
    assert placed(watch(MAST, people=4), MAST.track((0, 15))) is None


@pytest.mark.parametrize("jitter", [0, 0.015])
@pytest.mark.parametrize("heading_deg", [0, 45, 90])
def test_where_all_walk_on_one_line_speeds_along_it_are_right(heading_deg, jitter):
    both_ways = [heading_deg, heading_deg + 180]
    learner = watch(MAST, through=[(0, 15)], headings_deg=both_ways, jitter=jitter)
    placement = placed(learner, MAST.track((0, 15), velocity(heading_deg, 2)))
    assert placement.speed_mps == pytest.approx(2, rel=0.15)


def test_metres_reach_just_beyond_the_walked_ground():
    learner = watch(MAST, through=[(0, y) for y in (14, 15, 16)], headings_deg=[90, 270])
    beside, far = MAST.track((0, 12)), MAST.track((0, 7.5))
    assert learner.height_px(beside.foot_xy, VIEW) is None
    assert (
        placed(learner, beside).position_m[1] < placed(learner, MAST.track((0, 15))).position_m[1]
    )
    assert placed(learner, far) is None


@pytest.mark.parametrize(
    "mast",
    [
        pytest.param(Mast(12, 90, 70), id="straight down"),
        pytest.param(Mast(8, 65, 100), id="steep and wide"),
        pytest.param(Mast(1.7, 0, 60), id="level with the heads"),
        pytest.param(Mast(1.5, -5, 60), id="looking up"),
        pytest.param(Mast(40, 12, 8), id="far and narrow"),
    ],
)
def test_an_extreme_view_gives_sane_metres_or_none(mast):
    learner = watch(mast)
    for n, spot in enumerate(mast.spots(np.random.default_rng(1))[:60]):
        if placement := placed(learner, mast.track(spot, velocity(37 * n, 1.5))):
            assert placement.speed_mps == pytest.approx(1.5, rel=0.35)
            assert placement.height_m == pytest.approx(1.7, rel=0.2)
            assert math.isfinite(sum(placement.position_m))


@pytest.mark.parametrize("pace_mps", [0.2, 12])
def test_what_does_not_move_like_walkers_gives_no_metres(square, pace_mps):
    strides = [(*stride[:5], stride[5] * 1.3 / pace_mps) for stride in square.strides]
    learner = GroundLearner(square.samples, square.people, strides, square.aspect)
    assert placed(learner, MAST.track((0, 15))) is None


def test_labelled_tracks_on_pets_agree_with_its_survey(data):
    survey = Survey(data / "video/pets-s2l1")
    learner, errors = survey.errors(survey.scenes())
    assert learner.camera.height_m == pytest.approx(survey.height_m, rel=0.15)
    assert np.mean(errors["missing"]) < 0.3
    for kind in ("range", "distance", "speed"):
        assert np.median(np.abs(errors[kind])) < 0.15
    assert np.median(np.abs(errors["heading"])) < 10
