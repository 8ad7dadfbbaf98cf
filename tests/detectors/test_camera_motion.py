"""The camera's own motion, on real pictures that are moved by known amounts."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.foreground.alignment import align
from detectors.foreground.movement import MovementWatch
from tests.builders import view
from tests.overlays import shaken, shakes
from tests.stage import FPS, load_stage, striding
from tests.watching import share_found, watch

both_sensors = pytest.mark.parametrize("sensor", ["rgb", "thermal"])


def moved(picture, motion):
    return cv2.warpAffine(picture, motion, picture.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


def movements(sensor, pictures):
    watching = MovementWatch(always_moving=False)
    return [watching.update(view(n / FPS, **{sensor: p})) for n, p in enumerate(pictures)]


@both_sensors
@given(
    x=st.floats(-25, 25), y=st.floats(-18, 18), turn=st.floats(-2, 2), zoom=st.floats(0.98, 1.02)
)
def test_a_known_motion_is_measured_to_a_third_of_a_pixel(data, sensor, x, y, turn, zoom):
    (layer,) = view(**{sensor: load_stage(data, sensor).background}).layers.values()
    motion = cv2.getRotationMatrix2D((80, 60), turn, zoom) + np.array([[0, 0, x], [0, 0, y]])
    darker = cv2.convertScaleAbs(moved(layer.thumbnail, motion), alpha=0.8, beta=10)
    points = np.array([[40, 120, 80], [30, 30, 90], [1, 1, 1]])
    assert align(layer.thumbnail, darker) @ points == pytest.approx(motion @ points, abs=0.33)


def test_a_blank_picture_and_a_cut_to_another_scene_give_no_motion(data):
    one, other = (
        cv2.resize(load_stage(data, s).background, (160, 120)) for s in ("rgb", "thermal")
    )
    assert align(np.full_like(other, 90), np.full_like(other, 90)) is None
    assert align(np.ascontiguousarray(one[..., 1]), other) is None


@both_sensors
def test_a_train_that_fills_a_third_of_the_view_is_not_the_camera_moving(data, sensor):
    stage = load_stage(data, sensor)
    rows = slice(stage.size_wh[1] // 3, 2 * stage.size_wh[1] // 3)
    pictures = list(stage.film([[]] * 2 * FPS))
    for index, picture in enumerate(pictures):
        picture[rows] = np.roll(picture[: rows.stop - rows.start], 9 * index, 1)
    assert all(movement.camera is None for movement in movements(sensor, pictures))


@both_sensors
def test_shake_is_measured_in_view_pixels_and_is_not_travel(data, sensor):
    seen = movements(sensor, shaken(load_stage(data, sensor).film([[]] * 3 * FPS)))
    steps = np.diff([shake for shake, _ in zip(shakes(), seen, strict=False)], axis=0)
    centre = (*np.divide(load_stage(data, sensor).size_wh, 2), 1)
    measured = [(0, 0) if m.camera is None else m.camera @ centre - centre[:2] for m in seen[1:]]
    assert np.median(np.abs(measured - steps)[2:]) < 0.3
    assert not any(movement.travelling for movement in seen)


@both_sensors
def test_someone_keeps_their_track_while_the_camera_swings_to_and_fro(data, detector, sensor):
    stage = load_stage(data, sensor)
    walker = striding(stage.walks[0], stage.place(0.3, 0.75), stage.size_wh[1] / 7, 4 * FPS)
    swings = [0.15 * stage.size_wh[0] * np.sin(max(n - FPS, 0) / 2.5) for n in range(len(walker))]
    pictures = [
        moved(picture, np.array([[1, 0, swing], [0, 1, 0]]))
        for picture, swing in zip(stage.film(zip(walker)), swings, strict=True)
    ]
    shown = [
        f.at((f.box[0] + f.box[2]) / 2 + s, f.box[3]) for f, s in zip(walker, swings, strict=True)
    ]
    ids = watch(detector, sensor, pictures).ids_on(shown)[5:]
    assert share_found(ids) > 0.9
    assert len(set(ids) - {None}) == 1
