import numpy as np
import pytest

from detectors.boxes import Detections
from detectors.tracking.tracker import Tracker
from tests.builders import VIEW, detections, standing


def follow(found_at, duration_s, fps=10):
    tracker, scenes = Tracker(), []
    for frame in range(round(duration_s * fps)):
        tracker.predict(frame / fps, VIEW)
        scenes.append(tracker.update(found_at(frame / fps)))
    return scenes


def ids(scenes):
    return {track.id for scene in scenes for track in scene.tracks}


@pytest.mark.parametrize(
    ("fps", "speed_px"), [(1, 80), (2, 60), (5, 60), (10, 60), (30, 60), (10, 240)]
)
def test_a_walker_or_runner_is_one_track_at_any_frame_rate(fps, speed_px):
    scenes = follow(lambda t: detections(standing(40 + speed_px * t, 300)), 500 / speed_px, fps)
    assert ids(scenes) == {1}
    expected = (40 + speed_px * scenes[-1].time_s, 300)
    assert scenes[-1].tracks[0].foot_xy == pytest.approx(expected, abs=1)


def test_two_people_who_cross_keep_their_ids():
    scenes = follow(
        lambda t: detections(standing(100 + 60 * t, 300), standing(400 - 60 * t, 304)), 5
    )
    first, second = scenes[-1].tracks
    assert (first.id, second.id) == (1, 2)
    assert first.foot_xy[0] > 380 > 120 > second.foot_xy[0]


def test_a_track_survives_an_occlusion_and_a_dip_in_score():
    def found(t):
        boxes = [] if 2 < t < 3.4 else [standing(100 + 50 * t, 300)]
        return detections(*boxes, score=0.25 if 4 < t < 4.6 else 0.8)

    scenes = follow(found, 6)
    assert ids(scenes) == ids(scenes[-1:]) == {1}


def test_someone_who_enters_does_not_inherit_the_track_of_someone_who_left():
    def found(t):
        x = 200 - 60 * t if t < 3.1 else 16 + 60 * (t - 3.9)
        return detections(*[standing(x, 300)] * (not 3.1 <= t < 3.9))

    assert ids(follow(found, 6)) == {1, 2}


def test_a_flicker_is_never_reported():
    assert not ids(follow(lambda t: detections(*[standing(99, 300)] * (t % 1 < 0.05)), 9))


def test_a_track_that_sticks_to_the_background_ends():
    scenes = follow(lambda t: detections(standing(100, 300), score=0.8 if t < 2 else 0.25), 12)
    assert (ids(scenes[:20]), ids(scenes[-20:])) == ({1}, set())


def test_a_doubtful_figure_counts_only_once_it_moves():
    def found(t):
        return detections(standing(100, 300), standing(300 + 50 * t, 300), score=0.5)

    (walker,) = follow(found, 4)[-1].tracks
    assert walker.foot_xy[0] > 400


def test_a_weak_box_goes_only_to_a_track_that_no_strong_one_takes():
    def found(t):
        person, shadow = standing(100 + 50 * t, 300), standing(103 + 50 * t, 300)
        return Detections(np.array([shadow, person]), np.array([0.3, 0.8]))

    (track,) = follow(found, 3)[-1].tracks
    assert track.foot_xy[0] == pytest.approx(100 + 50 * 2.9, abs=0.5)
    assert track.score == pytest.approx(0.8)


@pytest.mark.parametrize("fps", [5, 10, 30])
@pytest.mark.parametrize("falls_for_s", [0.4, 1.0])
def test_someone_who_falls_keeps_their_track(fps, falls_for_s):
    def found(t):
        angle = np.clip((t - 2) / falls_for_s, 0, 1) ** 2 * np.pi / 2
        x, (sine, cosine) = 100 + 50 * min(t, 2), (np.sin(angle), np.cos(angle))
        return detections(
            (x - 16 * cosine, 300 - 80 * cosine - 28 * sine, x + 16 * cosine + 80 * sine, 300)
        )

    scenes = follow(found, 4, fps)
    assert ids(scenes) == {1}
    assert scenes[-1].tracks[0].box_xyxy == pytest.approx((200, 272, 280, 300), abs=6)


@pytest.mark.parametrize(("fps", "speed_px"), [(3, 60), (10, 60), (5, 120), (10, 200)])
def test_someone_who_turns_about_keeps_their_track(fps, speed_px):
    def found(t):
        return detections(standing(560 - speed_px * np.hypot(t - 2, 0.3), 300))

    scenes = follow(found, 4, fps)
    assert ids(scenes) == {1}


def test_what_darts_faster_than_anyone_runs_is_never_reported():
    assert not ids(follow(lambda t: detections(standing(20 + 400 * t, 300, 40)), 1.5, fps=30))


def test_a_track_knows_its_velocity():
    scenes = follow(lambda t: detections(standing(100 + 60 * t, 300 - 20 * t)), 3)
    assert scenes[-1].tracks[0].velocity_xy == pytest.approx((60, -20), abs=1)
