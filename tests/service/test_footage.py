"""The whole pipeline on real footage."""

import json

import numpy as np
import pytest

from detectors.boxes import iou
from service.config.site import CameraSettings
from service.replay import replay
from tests.running import guarding
from tests.watching import WHOLE_VIEW


@pytest.fixture
def watch(data, detector, tmp_path):
    def watch(clip, *sensors, fps=10):
        sources = {sensor: str(data / "video" / clip / f"{sensor}.mp4") for sensor in sensors}
        replay(clip, CameraSettings(**sources, **guarding(WHOLE_VIEW), fps=fps), detector, tmp_path)
        rows = [line.split(",") for line in (tmp_path / "tracks.txt").read_text().splitlines()]
        alarms = (tmp_path / "alarms.jsonl").read_text("utf-8").splitlines()
        return np.array(rows, float).reshape(-1, 10), list(map(json.loads, alarms))

    return watch


def test_people_hidden_by_smoke_are_tracked_and_alarm(watch):
    tracks, alarms = watch("m3svd-smoke", "rgb", "thermal")
    colour_alone, _ = watch("m3svd-smoke", "rgb")
    assert len(tracks) > 300 > 3 * len(colour_alone)
    assert [alarm["kind"] for alarm in alarms] == ["intrusion"]


@pytest.mark.parametrize("fps", [5, 10, 30])
def test_a_motorway_raises_no_alarm(watch, fps):
    assert watch("camel-10", "thermal", fps=fps)[1] == []


@pytest.mark.parametrize(
    ("clip", "sensor", "step"), [("camel-08", "thermal", 3), ("pets-s2l1", "rgb", 1)]
)
def test_tracks_lie_on_the_labelled_people(watch, data, clip, sensor, step):
    tracks, _ = watch(clip, sensor)
    truth = np.loadtxt(data / "video" / clip / "gt.txt", delimiter=",")
    truth, found = truth[(truth[:, 0] - 1) % step == 0], 0
    for frame in np.unique(truth[:, 0]):
        boxes = (rows[rows[:, 0] == frame, 2:6] for rows in (truth, tracks))
        overlaps = iou(*(np.hstack([b[:, :2], b[:, :2] + b[:, 2:]]) for b in boxes))
        found += (overlaps.max(1, initial=0) >= 0.5).sum()
    assert found / len(truth) > 0.75
    assert found / len(tracks) > 0.6
