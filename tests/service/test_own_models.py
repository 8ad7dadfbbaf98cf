import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.exports import blob_model, constant_model
from tests.footage import write_video
from tests.running import duskwatch, guarding, refusal, wait_for

RIGHT_HALF = [[0.5, 0], [1, 0], [1, 1], [0.5, 1]]


def block_at(left):
    """A hot block, 30 by 80 px, that no detector but the tests' own takes for a person."""
    picture = np.zeros((240, 320), np.uint8)
    picture[100:180, left : left + 30] = 255
    return picture


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "models").mkdir()
    blob_model(tmp_path / "models/own.onnx", "v8", classes=1)
    constant_model(tmp_path / "models/classifier.onnx", np.zeros((1, 1000)))
    write_video(tmp_path / "yard.mp4", [block_at(100 + 5 * frame) for frame in range(30)])
    (tmp_path / "thermal").mkdir()
    cv2.imwrite(tmp_path / "thermal/yard.png", block_at(200))
    return tmp_path


def site_with(folder, **settings):
    cameras = {"yard": {"thermal": "yard.mp4", **guarding(RIGHT_HALF)}}
    (folder / "site.yaml").write_text(json.dumps(settings | {"cameras": cameras}))
    return folder / "site.yaml"


def test_detect_takes_an_export_and_a_provider(folder):
    options = "--detector", folder / "models/own.onnx", "--provider", "CPUExecutionProvider"
    done = duskwatch("detect", folder, *options, "--out", folder / "found.json")
    assert done.returncode == 0, done.stderr
    (found,) = json.loads((folder / "found.json").read_text())
    assert found["bbox"] == [200, 100, 30, 80]


@pytest.mark.parametrize("in_the_site", [True, False])
def test_run_takes_the_model_beside_the_site_file_unless_told_otherwise(folder, in_the_site):
    if in_the_site:
        site, options = site_with(folder, detector="models/own.onnx"), []
    else:
        site = site_with(folder, detector="gone.onnx", provider="gone")
        options = ["--detector", folder / "models/own.onnx", "--provider", "cpu"]
    done = duskwatch("run", "--site", site, *options, "--out", folder / "out")
    assert done.returncode == 0, done.stderr
    tracks = np.loadtxt(folder / "out/tracks.txt", delimiter=",")
    assert set(tracks[:, 1]) == {1}
    assert tracks[:, 2] == pytest.approx(100 + 5 * (tracks[:, 0] - 1), abs=4)
    assert len((folder / "out/alarms.jsonl").read_text().splitlines()) == 1


def test_serve_alarms_with_the_model_and_keeps_it_out_of_the_api_process(folder, start_service):
    service = start_service("serve", site_with(folder, detector="models/own.onnx", provider="cpu"))
    assert wait_for(lambda: service.alarms("intrusion"))[0]["camera"] == "yard"
    loaded = Path(f"/proc/{service.process.pid}/maps").read_text()
    assert [name for name in ("/onnxruntime/", "/cv2/", "/numba/") if name in loaded] == []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"detector": "models/gone.onnx"}, "models/gone.onnx"),
        ({"detector": "models/classifier.onnx"}, "gives output0 (1, 1000)"),
        ({"provider": "rknpu"}, "'rknpu' is not installed; ONNX Runtime here has"),
        ({"model": "own.onnx"}, "did you mean 'detector'?"),
    ],
)
def test_serve_refuses_a_bad_model_or_provider_at_the_start(folder, settings, cause):
    assert cause in refusal(duskwatch("serve", site_with(folder, **settings), "--port", 0))


def test_a_missing_provider_is_never_replaced_by_the_cpu(folder):
    for command in (["detect", folder], ["run", "--thermal", folder / "yard.mp4"]):
        done = duskwatch(*command, "--provider", "rknpu", "--out", folder / "out")
        assert "CPUExecutionProvider" in refusal(done)
        assert not (folder / "out").exists()
