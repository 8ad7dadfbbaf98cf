import pytest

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
