"""The CNN's search of a still picture, and what it is shown."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.boxes import Detections, heights, iou, share_inside
from detectors.cnn.consensus import merge_scales
from detectors.detector import DEFAULT_THRESHOLD
from detectors.frozen import FreezeWatch
from detectors.pixels import Levels
from detectors.suppression import fade_overlaps
from detectors.view import ViewMapper
from models.datasets import read_image, read_stills
from tests.builders import detections, pair, standing

SCALES = (1.4, 1.0, 0.7)


def noise(seed, shape=(120, 160), level=100, spread=30):
    return np.random.default_rng(seed).normal(level, spread, shape).clip(0, 255).astype(np.uint8)


def test_a_box_seen_at_every_scale_outranks_a_stronger_one_seen_at_one():
    person, post = standing(100, 200), standing(300, 200)
    found = {scale: detections(person, score=0.6) for scale in SCALES}
    found[1.0] = Detections(np.array([person, post]), np.array([0.6, 0.9]))
    assert merge_scales(found).boxes_xyxy == pytest.approx(np.array([person, post]))


def test_nothing_seen_at_any_scale_is_nothing():
    assert len(merge_scales({scale: detections() for scale in SCALES})) == 0


def test_people_shoulder_to_shoulder_both_stay_above_the_threshold():
    faded = fade_overlaps(detections(standing(100, 200), standing(110, 200), standing(101, 200)))
    assert (faded.scores > DEFAULT_THRESHOLD).sum() == 2


@given(st.integers(0, 10_000), st.integers(1, 400))
def test_fading_orders_the_boxes_and_keeps_the_best_as_it_was(seed, count):
    random = np.random.default_rng(seed)
    boxes = np.array([standing(*random.uniform(30, 300, 3)) for _ in range(count)])
    scores = random.uniform(0.05, 1, count)
    faded = fade_overlaps(Detections(boxes, scores))
    assert len(faded) <= 100
    assert faded.scores[0] == scores.max()
    assert (np.diff(faded.scores) <= 0).all()


@pytest.fixture(scope="module")
def loners(data):
    """Thermal pictures, each with the box of a tall person who has nobody near them."""
    found = []
    for still in read_stills(data / "eval/llvip")[::3]:
        boxes = still.people_xyxy
        alone = (share_inside(boxes + np.array([-20, -20, 20, 20]), boxes) > 0).sum(1) == 1
        chosen = boxes[alone & (heights(boxes) > 100)][:1]
        found += [(read_image(still.thermal, colour=False), box) for box in chosen]
    return found[:15]


def score_when_shown(detector, picture, box, length_px, lying):
    """The person's score in the middle of a 640 by 480 frame."""
    scale = length_px / (box[3] - box[1])
    picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    picture, box = (picture.T, box[[1, 0, 3, 2]] * scale) if lying else (picture, box * scale)
    shift = np.round((320, 240) - (box[:2] + box[2:]) / 2)
    move = np.hstack([np.eye(2), shift[:, None]])
    frame = cv2.warpAffine(picture, move, (640, 480), borderMode=cv2.BORDER_REPLICATE)
    view = ViewMapper().map(pair(thermal=frame))
    people = detector.search(view)
    on_them = iou(people.boxes_xyxy, (box + np.tile(shift, 2))[None])[:, 0] >= 0.5
    return people.scores[on_them].max(initial=0)


@pytest.mark.parametrize(
    ("length_px", "lying"), [(16, False), (40, False), (470, False), (40, True), (150, True)]
)
def test_people_are_found_from_16_px_to_filling_the_frame_and_lying(
    detector, loners, length_px, lying
):
    scores = [score_when_shown(detector, *loner, length_px, lying) for loner in loners]
    found = sum(score >= DEFAULT_THRESHOLD for score in scores)
    assert len(loners) >= 10
    assert found >= 0.8 * len(loners)


@pytest.mark.parametrize("capped", ["rgb", "thermal"])
def test_a_capped_sensor_gives_what_the_other_finds_alone(data, detector, capped):
    still = read_stills(data / "eval/llvip")[0]
    both = {"rgb": read_image(still.rgb, True), "thermal": read_image(still.thermal, False)}
    black = noise(0, both[capped].shape, level=3, spread=1.5)
    with_cap, alone = (
        detector.search(ViewMapper().map(pair(**both | {capped: picture})))
        for picture in (black, None)
    )
    assert len(alone)
    assert with_cap.scores.tolist() == alone.scores.tolist()


def test_one_small_faint_person_is_enough_to_keep_a_sensor():
    thermal = noise(0, (480, 640), level=40, spread=1)
    thermal[200:216, 300:306] += 20
    view = ViewMapper().map(pair(rgb=noise(1, (480, 640, 3)), thermal=thermal))
    assert view.passes == [(view.rgb, view.thermal)]


def test_shadows_are_lifted_by_night_but_not_by_day_nor_in_thermal():
    night = np.full((100, 100, 3), 30, np.uint8)
    night[:5], night[-5:] = 0, 255
    assert Levels(night).table[30] > 75
    assert Levels(night[..., 0].copy()).table[30] == Levels(255 - night).table[30] == 30


def sensors_left(rgb_seeds, thermal_seeds):
    """Which sensors each second's pair still has. The same seed is the same picture."""
    watch = FreezeWatch()
    sifted = [
        watch.sift(pair(time_s, noise(rgb, (120, 160, 3)), noise(thermal)))
        for time_s, (rgb, thermal) in enumerate(zip(rgb_seeds, thermal_seeds, strict=True))
    ]
    return [(bool(each.rgb), bool(each.thermal)) for each in sifted]


def test_a_frozen_sensor_is_left_out_after_eight_seconds_until_it_thaws():
    frozen, working = [0] * 12 + [1], range(13)
    assert sensors_left(working, frozen) == [(True, True)] * 9 + [(True, False)] * 3 + [
        (True, True)
    ]
    assert sensors_left(frozen, working)[11] == (False, True)


def test_a_scene_that_was_quiet_for_both_sensors_loses_neither():
    assert set(sensors_left([0] * 30 + [1, 2, 3], [0] * 33)) == {(True, True)}
