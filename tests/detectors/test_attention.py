import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.attention import Attention
from detectors.boxes import share_inside
from detectors.foreground.movement import MovementWatch
from detectors.ground import GroundLearner
from detectors.regions import cost_px, sweep_tiles
from detectors.sweep import Sweep
from tests.builders import VIEW, expected, standing, view

SWEEP = sweep_tiles(VIEW)
BACKGROUND = np.tile(np.linspace(40, 120, 640).astype(np.uint8), (480, 1))


def plans(frames, people=(), is_armed=lambda box: False, moving=False):
    """The plan for each pair of pictures, which come five a second."""
    views = [view(index / 5, *frame) for index, frame in enumerate(frames)]
    watch, attention = MovementWatch(moving), Attention(views[0], GroundLearner(), is_armed)
    return [attention.plan(each, people, watch.update(each)) for each in views]


def warm(*boxes, by=110):
    picture = BACKGROUND.copy()
    for left, top, right, bottom in (map(int, box) for box in boxes):
        picture[top:bottom, left:right] += by
    return picture


def shows(regions, box, least_scale=0):
    boxes = np.reshape([r.box_xyxy for r in regions if r.scale >= least_scale], (-1, 4))
    return share_inside(np.array([box]), boxes).max(initial=0) > 0.99


def swept(picture_at, duration_s, fps=5, people_at=lambda time_s: (), dulled_share=0):
    sweep, times_s = Sweep(VIEW, 0.0), np.arange(duration_s * fps) / fps
    return [
        (time_s, region)
        for time_s in times_s
        for region in sweep.due(
            view(time_s, None, picture_at(time_s)), people_at(time_s), dulled_share
        )
    ]


def test_a_still_scene_and_a_jump_in_exposure_cost_nothing_after_the_first_frame():
    first, *later = plans([(None, BACKGROUND)] * 5 + [(None, BACKGROUND + 40)] * 5)
    assert set(first.regions) == set(SWEEP)
    assert not any(plan.regions for plan in later)


def test_someone_who_appears_in_thermal_is_looked_at_while_colour_is_all_rain():
    random, person = np.random.default_rng(0), standing(500, 400, 40)
    rain = [random.integers(0, 255, (480, 640, 3), np.uint8) for _ in range(4)]
    (region,) = plans(list(zip(rain, [BACKGROUND] * 3 + [warm(person)], strict=True)))[-1].regions
    assert shows([region], person)


def test_someone_who_shows_in_colour_alone_is_looked_at_at_once():
    person = standing(500, 400, 40)
    colour = [np.dstack([picture] * 3) for picture in [BACKGROUND] * 3 + [warm(person)]]
    assert shows(plans([(rgb, BACKGROUND) for rgb in colour])[-1].regions, person)


def test_a_crowd_is_capped_and_motion_in_an_armed_zone_still_goes_first():
    crowd = [
        expected(standing(x, y, 26), settled=False)
        for x in range(20, 640, 45)
        for y in range(40, 330, 55)
    ]
    intruder = standing(300, 460)
    frames = [(None, BACKGROUND), (None, warm(intruder))]
    plan = plans(frames, crowd, is_armed=lambda box: box[3] > 0.8)[-1]
    assert shows(plan.regions, intruder)
    assert cost_px(plan.regions) < cost_px(SWEEP) / 3
    assert 0 < len(plan.unsought) < len(crowd)


@given(st.sampled_from([(160, 120), (336, 256), (960, 540)]), st.integers(0, 80), st.booleans())
def test_no_frame_costs_more_than_one_full_sweep(size_wh, people, moving):
    random = np.random.default_rng(people)
    frames = [(None, random.integers(0, 255, size_wh[::-1], np.uint8)) for _ in range(3)]
    crowd = [
        expected(standing(*random.uniform((0, 30), size_wh), random.uniform(10, 30)))
        for _ in range(people)
    ]
    costs = [cost_px(plan.regions) for plan in plans(frames, crowd, moving=moving)]
    assert max(costs) <= cost_px(sweep_tiles(size_wh)) + 1e-6


def test_a_moving_mount_is_searched_everywhere_in_every_frame():
    for plan in plans([(None, BACKGROUND)] * 4, moving=True):
        assert shows(plan.regions, (0, 0, *VIEW), least_scale=1)


def test_someone_still_is_passed_over_until_something_on_them_moves():
    box = standing(300, 300)
    frames = [(None, warm(box))] * 3 + [(None, warm(standing(320, 300)))]
    *_, resting, stirring = plans(frames, [expected(box, speed=0)])
    assert (resting.unsought, stirring.unsought) == ({0}, set())


@given(st.sampled_from([1, 3, 5]), st.floats(1, 9), st.integers(10, 630), st.integers(20, 480))
def test_a_small_faint_arrival_anywhere_is_swept_within_five_seconds(fps, arrives_s, x, y):
    person = standing(x, y, 20)
    there = warm(person, by=12)
    regions = swept(lambda t: there if t >= arrives_s else BACKGROUND, arrives_s + 5, fps)
    assert shows([region for time_s, region in regions if time_s >= arrives_s], person, 1)


def test_what_has_not_changed_is_still_searched_but_seldom():
    later = [region for time_s, region in swept(lambda t: BACKGROUND, 33) if time_s > 0]
    assert sorted(later, key=SWEEP.index) == SWEEP


def test_the_place_of_someone_still_is_searched_once_their_track_ends():
    person = standing(100, 100, 30)
    tracked = [expected(person, speed=0)]
    regions = swept(lambda t: warm(person), 11, people_at=lambda t: tracked if t < 6 else [])
    assert not shows([region for time_s, region in regions if 0 < time_s < 6], person, 1)
    assert shows([region for time_s, region in regions if time_s >= 6], person, 1)


@pytest.mark.parametrize(("dulled_share", "sweeps"), [(0, 2), (0.9, 12)])
def test_the_sweep_hastens_when_weather_hides_motion(dulled_share, sweeps):
    def snow(time_s):
        return np.random.default_rng(round(5 * time_s)).integers(0, 255, (480, 640), np.uint8)

    later = [region for time_s, region in swept(snow, 8.2, dulled_share=dulled_share) if time_s]
    assert later.count(SWEEP[0]) == sweeps


def test_a_long_gap_costs_one_sweep_and_no_more():
    sweep, other = Sweep(VIEW, 0.0), np.dstack([BACKGROUND] * 3)
    first = sweep.due(view(0.0, None, BACKGROUND), (), 0)
    assert set(first) == set(sweep.due(view(3600.0, other), (), 0)) == set(SWEEP)
