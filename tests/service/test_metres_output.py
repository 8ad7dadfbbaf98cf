"""Metres in the data folder, the live tracks and the results of a run."""

import csv
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from alarms.behaviour.scorer import BehaviourScorer
from detectors.ground import GroundLearner
from service import learned
from service.config.site import CameraSettings
from service.pipeline import Pipeline
from service.records import LiveTrack
from service.results import ResultWriter
from tests.builders import VIEW, pair, scene, standing, track
from tests.walkers import Mast, placed, velocity, watch

MAST = Mast(height_m=6, tilt_deg=20, view_deg=60)
WALKER, WAITER = MAST.track((3, 15), velocity(90, 1.4)), MAST.track((-2, 12))
FLIER = track(0, standing(320, 20, 15))


@pytest.fixture(scope="module")
def ground():
    return watch(MAST)


def test_metres_survive_a_restart(ground, tmp_path):
    learned.save(tmp_path / "gate.npz", ground, BehaviourScorer())
    restarted, _ = learned.load(tmp_path / "gate.npz")
    assert placed(restarted, WALKER).position_m == pytest.approx((3, 15), rel=0.1)
    assert placed(restarted, WALKER) == placed(ground, WALKER)


def test_a_file_with_no_strides_opens_whole(tmp_path):
    """The arrays are those that release 0.1.0 wrote."""
    samples = [(x / 20, y / 10, y / 40) for y in range(4, 8) for x in range(20)]
    np.savez(
        tmp_path / "gate.npz",
        version=1,
        ground_samples=samples,
        ground_people=9,
        path_steps=np.full((15, 3), 0.25, np.float32),
        path_lengths=[6, 9],
    )
    ground, behaviour = learned.load(tmp_path / "gate.npz")
    assert (sorted(ground.samples), ground.people) == (sorted(samples), 9)
    assert ground.height_px((200, 288), VIEW) == pytest.approx(288 / 4)
    assert [len(path) for path in behaviour.paths] == [6, 9]
    assert placed(ground, track(1, standing(200, 288, 72))) is None
    assert [path.name for path in tmp_path.iterdir()] == ["gate.npz"]


def test_a_camera_that_has_seen_nobody_is_read_back(tmp_path):
    learned.save(tmp_path / "gate.npz", GroundLearner(), BehaviourScorer())
    assert learned.load(tmp_path / "gate.npz")[0].strides == []
    assert (tmp_path / "gate.npz").exists()


def test_a_live_track_has_metres_or_nulls(ground):
    walker, waiter, flier = (
        LiveTrack.of(t, scene(0, t), False, placed(ground, t)).model_dump(mode="json")
        for t in (WALKER, WAITER, FLIER)
    )
    figures = *walker["position_m"], walker["speed_mps"], walker["heading_deg"], walker["height_m"]
    assert figures == pytest.approx((3, 15, 1.4, 90, 1.7), rel=0.1)
    assert (waiter["speed_mps"], waiter["heading_deg"]) == (0, None)
    assert {flier[key] for key in ("position_m", "speed_mps", "heading_deg", "height_m")} == {None}


def test_a_run_writes_metres_beside_plain_mot_tracks(ground, detector, tmp_path):
    settings = CameraSettings.model_validate({"thermal": "clip.mp4"})
    empty = Pipeline(settings, detector).step(pair(thermal=np.zeros(VIEW[::-1], np.uint8)))
    with closing(ResultWriter(tmp_path, "gate", settings, ground, video=False)) as writer:
        writer.add(replace(empty, scene=scene(0, WALKER, WAITER, FLIER)), frame=7)
    walker, waiter = csv.DictReader((tmp_path / "metres.csv").read_text().splitlines())
    truth = {"x_m": 3, "y_m": 15, "speed_mps": 1.4, "heading_deg": 90, "height_m": 1.7}
    assert (walker.pop("frame"), walker.pop("track")) == ("7", "0")
    assert {key: float(value) for key, value in walker.items()} == pytest.approx(truth, rel=0.1)
    assert (waiter["speed_mps"], waiter["heading_deg"]) == ("0.00", "")
    assert np.loadtxt(tmp_path / "tracks.txt", delimiter=",")[:, 7:].tolist() == [[-1] * 3] * 3
