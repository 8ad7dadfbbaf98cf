import json

import cv2
import pytest

from service.demo.simulator import Simulator
from tests.running import duskwatch, refusal


@pytest.fixture
def stills(tmp_path):
    for sensor, pixels in Simulator().render(28).items():
        (tmp_path / "set" / sensor).mkdir(parents=True)
        cv2.imwrite(
            tmp_path / "set" / sensor / f"dusk.{'jpg' if sensor == 'rgb' else 'png'}", pixels
        )
    return tmp_path / "set"


def detect(folder, *options):
    done = duskwatch("detect", folder, *options, "--out", folder.parent / "found.json")
    assert done.returncode == 0, done.stderr
    return json.loads((folder.parent / "found.json").read_text())


def label(folder, file_name="dusk.jpg"):
    annotation = {"image_id": 41, "category_id": 1, "bbox": [270, 200, 34, 96]}
    labels = {"images": [{"id": 41, "file_name": file_name}], "annotations": [annotation]}
    (folder / "labels.json").write_text(json.dumps(labels))


def test_image_ids_are_stems_unless_there_are_labels(stills):
    assert {found["image_id"] for found in detect(stills)} == {"dusk"}
    label(stills)
    assert {found["image_id"] for found in detect(stills, "--use", "thermal")} == {41}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "rgb/dusk.jpg").write_text("words"), "dusk.jpg is damaged"),
        (lambda folder: (folder / "labels.json").write_text("[]"), "is not COCO labels"),
        (lambda folder: label(folder, "gone.jpg"), "lists gone.jpg, which is missing"),
        (lambda folder: folder.rename(folder.with_name("moved")), "is not a folder"),
    ],
)
def test_a_bad_set_gets_one_message(stills, spoil, cause):
    spoil(stills)
    assert cause in refusal(duskwatch("detect", stills, "--out", stills.parent / "found.json"))
