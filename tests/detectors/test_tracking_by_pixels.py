"""What pixels add to the tracker: appearance, carrying and stillness. Detections are given."""

import numpy as np
import pytest

from detectors.tracking.tracker import Tracker
from tests.builders import VIEW, detections, standing, view
from tests.stage import FPS, load_stage, striding
from tests.watching import ids_on

both_sensors = pytest.mark.parametrize("sensor", ["rgb", "thermal"])
# A coat and trousers, for two people.
CLOTHES = {
    "rgb": [((200, 30, 30), (30, 30, 30)), ((30, 30, 200), (220, 220, 220))],
    "thermal": [(250, 130), (130, 250)],
}


def follow(sensor, pictures, boxes, tracker=None, blind=False):
    tracker, scenes = tracker or Tracker(), []
    for index, (picture, found) in enumerate(zip(pictures, boxes, strict=True)):
        shown = view(index / FPS, **{sensor: picture})
        tracker.predict(shown.time_s, shown.size_wh)
        scenes.append(tracker.update(detections(*found), None if blind else shown))
    return scenes


def dressed(sensor, boxes):
    """A picture of those of the two people who have a box."""
    picture = np.full((*VIEW[::-1], 3) if sensor == "rgb" else VIEW[::-1], 90, np.uint8)
    picture[:8], picture[-8:] = 0, 255
    for box, (coat, trousers) in zip(boxes, CLOTHES[sensor], strict=False):
        if box:
            left, top, right, bottom = map(int, box)
            picture[top:bottom, left:right] = coat
            picture[(top + bottom) // 2 : bottom, left:right] = trousers
    return picture


def play(sensor, frames, blind=False):
    found = [[box for box in boxes if box] for boxes in frames]
    return follow(sensor, [dressed(sensor, boxes) for boxes in frames], found, blind=blind)


@both_sensors
def test_two_people_who_meet_behind_a_pillar_and_turn_back_keep_their_ids(sensor):
    frames = []
    for time_s in np.arange(6 * FPS) / FPS:
        apart = 50 * abs(time_s - 3)
        frames.append(
            [standing(320 + side * apart, 300) if apart > 22 else None for side in (-1, 1)]
        )
    by_motion, by_looks = (play(sensor, frames, blind) for blind in (True, False))
    assert ids_on(by_motion[-1], frames[-1]) == [2, 1]
    assert ids_on(by_looks[-1], frames[-1]) == [1, 2]


@both_sensors
@pytest.mark.parametrize(("who", "id"), [(0, 1), (1, 2)], ids=["the same person", "another"])
def test_whoever_comes_back_from_behind_a_van_is_known_by_their_looks(sensor, who, id):
    going = [[standing(200 + 6 * n, 300)] for n in range(2 * FPS)]
    coming = [[None] * who + [standing(290 - 6 * n, 330)] for n in range(2 * FPS)]
    (track,) = play(sensor, going + [[]] * 25 + coming)[-1].tracks
    assert track.id == id


@both_sensors
@pytest.mark.parametrize("carry", ["klt", "meanshift"])
def test_pixels_carry_someone_who_stops_while_the_detector_misses_them(data, sensor, carry):
    stage = load_stage(data, sensor)
    path = striding(stage.walks[0], stage.place(0.2, 0.8), stage.size_wh[1] / 6, 2 * FPS)
    boxes = [[figure.box] for figure in path] + [[]] * 3
    pictures = list(stage.film(zip(path + path[-1:] * 3)))

    def overshoot(tracker):
        (track,) = follow(sensor, pictures, boxes, tracker)[-1].tracks
        return abs(track.foot_xy[0] - (path[-1].box[0] + path[-1].box[2]) / 2)

    assert overshoot(Tracker(carry)) < 0.7 * overshoot(Tracker("kalman"))


@both_sensors
def test_someone_still_whom_the_detector_loses_is_kept_until_their_pixels_go(data, sensor):
    stage = load_stage(data, sensor)
    body = stage.walks[0][0].sized(stage.size_wh[1] / 6).tilted(90).at(*stage.place(0.35, 0.75))
    pictures = stage.film([[body]] * 10 * FPS + [[]] * FPS)
    scenes = follow(sensor, pictures, [[body.box]] * FPS + [[]] * 10 * FPS)
    assert [[track.id for track in scene.seen] for scene in scenes[FPS:-FPS]] == [[1]] * 9 * FPS
    assert scenes[-1].tracks == ()
