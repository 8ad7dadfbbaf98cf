"""`duskwatch run` on simulated footage. It tests the logic, and says nothing of accuracy."""

import json
from datetime import datetime

import cv2
import numpy as np
import pytest

from service.demo.camera import VIEW_WH, project
from service.demo.people import TRESPASSER_STARTS_S, trespasser
from service.demo.station import rails_zone
from tests.footage import CLIP_STARTS_S, RAILS, read_video, write_video
from tests.running import duskwatch, guarding, refusal, write_site


def results(out):
    alarms = [json.loads(line) for line in (out / "alarms.jsonl").read_text("utf-8").splitlines()]
    return np.loadtxt(out / "tracks.txt", delimiter=",", ndmin=2), alarms


def entry_time_s():
    """When the trespasser's feet cross the zone's edge, by the simulator's geometry."""
    times_s, walk = np.arange(0, 6, 0.01), trespasser(TRESPASSER_STARTS_S)
    x, y = (project([walk.position(CLIP_STARTS_S + t) for t in times_s])[0] / VIEW_WH).T
    (_, left), (_, right), *_ = rails_zone()
    return times_s[y > left + x * (right - left)][0]


def run(out, *arguments):
    done = duskwatch("run", *arguments, "--out", out)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(scope="module")
def baseline(clip, tmp_path_factory):
    out = tmp_path_factory.mktemp("baseline")
    sources = "--rgb", clip / "rgb.mp4", "--thermal", clip / "thermal.mp4"
    return out, run(out, *sources, "--zone", RAILS, "--video")


def test_a_trespasser_is_one_alarm_with_a_reason_a_snapshot_and_a_video(baseline):
    out, printed = baseline
    tracks, (alarm,) = results(out)
    assert (alarm["kind"], alarm["state"], alarm["priority"]) == (
        "intrusion",
        "unacknowledged",
        "high",
    )
    assert "A person is in the zone" in alarm["reason"]
    assert datetime.fromisoformat(alarm["raised_at"]).tzinfo
    assert -0.2 < alarm["time_s"] - entry_time_s() < 0.5
    assert cv2.imread(out / alarm["snapshot"]).shape == (480, 1280, 3)
    assert len(read_video(out / "annotated.mp4", "gray")) == tracks[:, 0].max() == 60
    assert json.loads((out / "summary.json").read_text())["frames"] == 60
    assert "taken as registered" in printed
    assert "still being learned" in printed


def test_a_site_file_gives_the_same_tracks_as_options_do(baseline, clip, tmp_path):
    camera = {"rgb": clip / "rgb.mp4", "thermal": clip / "thermal.mp4", **guarding(rails_zone())}
    run(tmp_path, "--site", write_site(tmp_path, gate=camera, other=camera), "--camera", "gate")
    assert (tmp_path / "tracks.txt").read_text() == (baseline[0] / "tracks.txt").read_text()
    assert [(a["camera"], a["zone"]) for a in results(tmp_path)[1]] == [("gate", "rails")]


def test_folders_pair_by_name_even_with_a_picture_missing(baseline, clip, tmp_path):
    for sensor, layout in (("rgb", "bgr24"), ("thermal", "gray")):
        (tmp_path / sensor).mkdir()
        for number, pixels in enumerate(read_video(clip / f"{sensor}.mp4", layout), 1):
            deep = pixels.astype(np.uint16) * 4 + 29_000 if sensor == "thermal" else pixels
            cv2.imwrite(tmp_path / sensor / f"frame{number}.PNG", deep)
    (tmp_path / "rgb/frame3.PNG").unlink()
    run(tmp_path, "--rgb", tmp_path / "rgb", "--thermal", tmp_path / "thermal", "--zone", RAILS)
    tracks, (alarm,) = results(tmp_path)
    assert tracks[:, 0].max() == 60
    assert abs(alarm["frame"] - results(baseline[0])[1][0]["frame"]) <= 2


def test_a_calibration_puts_thermal_people_in_large_colour_pixels(baseline, clip, tmp_path):
    """The colour camera is black and 1920×1440; the thermal one is mounted upside down."""
    thermal = [cv2.flip(picture, -1) for picture in read_video(clip / "thermal.mp4", "gray")]
    write_video(tmp_path / "thermal.mp4", thermal)
    write_video(tmp_path / "rgb.mp4", [np.zeros((1440, 1920, 3), np.uint8)] * 60)
    (tmp_path / "h.json").write_text(
        json.dumps({"homography": [[-6, 0, 1916.5], [0, -6, 1436.5], [0, 0, 1]]})
    )
    sources = "--rgb", tmp_path / "rgb.mp4", "--thermal", tmp_path / "thermal.mp4"
    printed = run(tmp_path, *sources, "--calibration", tmp_path / "h.json", "--zone", RAILS)
    found, expected = (
        t[t[:, 0] == 15][:, 2:6] for t, _ in (results(tmp_path), results(baseline[0]))
    )
    assert np.sort(found, 0) / 3 == pytest.approx(np.sort(expected, 0), abs=8)
    assert "registered" not in printed


def test_an_unaligned_pair_says_so_and_still_alarms(clip, tmp_path):
    write_video(tmp_path / "rgb.mp4", [np.zeros((360, 640, 3), np.uint8)] * 60)
    sources = "--rgb", tmp_path / "rgb.mp4", "--thermal", clip / "thermal.mp4"
    assert "differ in shape" in run(tmp_path, *sources, "--zone", RAILS)
    assert len(results(tmp_path)[1]) == 1


@pytest.mark.parametrize(
    ("name", "options"), [("cut.mp4", {"movflags": "faststart"}), ("cut.mkv", {})]
)
def test_a_truncated_recording_keeps_the_results_up_to_the_cut(clip, tmp_path, name, options):
    path = write_video(tmp_path / name, read_video(clip / "thermal.mp4", "gray"), **options)
    run(tmp_path, "--thermal", path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    message = refusal(duskwatch("run", "--thermal", path, "--zone", RAILS, "--out", tmp_path))
    tracks, alarms = results(tmp_path)
    assert f"{name} is truncated at" in message
    assert 35 < tracks[:, 0].max() < 52
    assert len(alarms) == 1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.mp4", None, "does not exist"),
        ("empty.mp4", b"", "is empty"),
        ("words.mp4", b"not a video at all\n" * 99, "is not a video"),
        ("notes.txt", b"not a video at all\n" * 999, "is not a video"),
        (
            "unfinished.mp4",
            b"\0\0\0\x14ftypisom\0\0\2\0isom\0\0\1\0mdat" + bytes(99),
            "is truncated",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_recording_gets_one_message(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    message = refusal(duskwatch("run", "--rgb", name, "--out", "out", cwd=tmp_path))
    assert f"{name} {cause}" in message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--zone", "0,0 1,1 1,0 0,1", "--zone: the zone crosses itself"),
        ("--zone", "left half", "is not corners"),
        ("--fps", "0", "--fps: Input should be greater than"),
        ("--detector", "magic", "there is no detector 'magic'"),
        ("--detector", __file__, "is not an ONNX model"),
        ("--thermal", "rtsp://127.0.0.1/live", "duskwatch serve"),
    ],
    ids=["crossed", "words", "fps", "name", "file", "stream"],
)
def test_a_bad_option_gets_one_message(clip, tmp_path, option, value, cause):
    assert cause in refusal(
        duskwatch("run", "--rgb", clip / "rgb.mp4", option, value, "--out", tmp_path)
    )
