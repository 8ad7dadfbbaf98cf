from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.special import expit

from detectors.acf.files import load_window_detector, read_arrays
from detectors.acf.model import WindowModel
from detectors.boxes import Detections, iou
from detectors.detector import DEFAULT_THRESHOLD
from models.acf.boosting import boost, with_colour
from models.acf.fitting import PERSON_WEIGHT, UNCALIBRATED, fit_calibration
from models.acf.selection import read_view
from models.acf.training import train_acf, train_hog
from models.datasets import DatasetError, Still


class InterruptionError(Exception):
    pass


def draw_set(folder, count, seed, sensors=("thermal",)):
    """Small pictures of one stick figure each, beside a post and a wheel that are as bright."""
    random, stills = np.random.default_rng(seed), []
    for index in range(count):
        picture = cv2.resize(random.integers(20, 110, (6, 8), np.uint8), (128, 96))
        x, top, unit = random.integers(20, 60), random.integers(4, 20), random.integers(5, 8)
        cv2.circle(picture, (x, top + unit), unit, 230, -1)
        cv2.line(picture, (x, top + 3 * unit), (x, top + 5 * unit), 200, 2 * unit)
        for side in (-1, 1):
            foot = x + side * 3 * unit // 2, top + 10 * unit - 2
            cv2.line(picture, (x, top + 5 * unit), foot, 200, unit - 1)
        cv2.line(picture, (random.integers(85, 120), 10), (100, 60), 210, 6)
        cv2.circle(picture, (random.integers(85, 120), 78), 10, 220, 3)
        paths = {sensor: folder / f"{sensor}-{seed}-{index}.png" for sensor in sensors}
        for path in paths.values():
            cv2.imwrite(path, picture)
        box = np.array([[x - 2 * unit, top, x + 2 * unit, top + 10 * unit]], float)
        stills.append(Still(index, paths.get("rgb"), paths.get("thermal"), box))
    return stills


def learn(stills, out, train=train_acf, seed=0, threads=1, stop_at=None):
    reports = []

    def on_progress(*report):
        reports.append(report)
        if report[0] == stop_at:
            raise InterruptionError

    train([stills], out, seed=seed, threads=threads, on_progress=on_progress)
    return reports


def contents(path):
    return {name: array.tobytes() for name, array in read_arrays(path).items()}


def sums(trees, windows):
    count, length = windows.shape
    unbounded = replace(trees, floors=trees.floors - np.inf)
    return unbounded.run(windows.ravel(), np.arange(count) * length, np.arange(length))[1]


@pytest.mark.parametrize(
    ("train", "sensors", "models"),
    [
        (train_acf, ["thermal"], {"thermal"}),
        (train_acf, ["rgb", "thermal"], {"rgb", "thermal", "both"}),
        (train_hog, ["rgb"], {"rgb"}),
    ],
)
def test_a_dozen_pictures_teach_each_sensor_the_figure(tmp_path, train, sensors, models):
    reports = learn(draw_set(tmp_path, 12, 0, sensors), tmp_path / "own.npz", train)
    detector = load_window_detector(tmp_path / "own.npz")
    assert set(detector.models) == models
    assert [report[:2] for report in reports] == [
        (n + 1, len(reports)) for n in range(len(reports))
    ]
    assert [path.name for path in tmp_path.glob("own*")] == ["own.npz"]
    for still in draw_set(tmp_path, 4, 1, sensors):
        found = detector.search(read_view(still, "both"))
        assert iou(found.boxes_xyxy[:1], still.people_xyxy) > 0.7
        assert found.scores[0] > DEFAULT_THRESHOLD


def test_resuming_and_threads_change_nothing_but_the_seed_does(tmp_path):
    stills = draw_set(tmp_path, 3, 0)
    learn(stills, tmp_path / "straight.npz")
    with pytest.raises(InterruptionError):
        learn(stills, tmp_path / "resumed.npz", stop_at=4)
    assert not (tmp_path / "resumed.npz").exists()
    reports = learn(stills, tmp_path / "resumed.npz", threads=2)
    learn(stills, tmp_path / "reseeded.npz", seed=1)
    assert [done for done, _, _ in reports[:2]] == [4, 5]
    assert contents(tmp_path / "resumed.npz") == contents(tmp_path / "straight.npz")
    assert contents(tmp_path / "reseeded.npz") != contents(tmp_path / "straight.npz")


@pytest.mark.parametrize("change", ["data", "damage"])
def test_a_checkpoint_that_does_not_belong_is_ignored(tmp_path, change):
    stills = draw_set(tmp_path, 3, 0)
    with pytest.raises(InterruptionError):
        learn(stills, tmp_path / "own.npz", stop_at=2)
    if change == "data":
        stills.pop()
    else:
        (tmp_path / "own.npz.checkpoint").write_text("words")
    with pytest.raises(InterruptionError):
        learn(stills, tmp_path / "own.npz", stop_at=1)


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ((10, 10, 90, 30), "no upright people"),
        ((10, 10, 14, 20), "no upright people"),
        ((500, 10, 530, 80), "outside their pictures"),
    ],
)
def test_data_with_nobody_to_learn_from_is_refused(tmp_path, box, cause):
    stills = [replace(s, people_xyxy=np.array([box], float)) for s in draw_set(tmp_path, 2, 0)]
    with pytest.raises(DatasetError, match=cause):
        learn(stills, tmp_path / "own.npz")


def test_boosting_learns_a_rule_that_no_single_feature_shows():
    random = np.random.default_rng(0)
    windows = random.integers(0, 256, (3000, 160), np.uint8)
    is_person = (windows[:, 5] > 127) != (windows[:, 90] > 127)
    taught, truth = windows[:2500], is_person[:2500]
    trees = boost(taught[truth], taught[~truth], None, 150, 0.0, random)
    assert np.mean((sums(trees, windows[2500:]) > 0) == is_person[2500:]) > 0.9


def test_the_combined_model_starts_by_ignoring_colour():
    random = np.random.default_rng(0)
    both = random.integers(0, 256, (200, 160, 18), np.uint8)
    thermal, both = both[..., 10:].reshape(200, -1).copy(), both.reshape(200, -1)
    trees = boost(thermal[:100], thermal[100:], None, 5, 0.0, random)
    model = WindowModel(trees, random.normal(size=(1281, 4)).astype(np.float32), UNCALIBRATED)
    widened = with_colour(model)
    assert sums(widened.classifier, both).tolist() == sums(trees, thermal).tolist()
    shifts = thermal @ model.box_weights[:-1] + model.box_weights[-1]
    assert both @ widened.box_weights[:-1] + widened.box_weights[-1] == pytest.approx(
        shifts, abs=0.1
    )


def test_calibration_recovers_the_curve_that_drew_the_data():
    random, box = np.random.default_rng(0), np.array([[0.0, 0, 20, 50]])
    evidence = random.uniform(-2, 10, 3000)
    is_person = random.random(3000) < expit(0.8 * evidence - 4)
    results = [
        (Still(0, None, None, box[: int(real)]), Detections(box, expit(UNCALIBRATED[:1] * value)))
        for value, real in zip(evidence, is_person, strict=True)
    ]
    expected = 0.8, -4 + np.log(PERSON_WEIGHT)
    assert fit_calibration(results) == pytest.approx(expected, rel=0.1)
