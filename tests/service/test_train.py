"""`duskwatch train`, on real pictures of a kind that the shipped detectors have not seen."""

import json
from collections import Counter
from contextlib import suppress

import cv2
import pytest

from detectors.detector import ModelError
from models import PERSON_CNN
from models.datasets import read_image, read_stills
from tests.running import duskwatch, refusal


@pytest.fixture(scope="module")
def site(data, tmp_path_factory):
    """One thermal camera, which hangs upside down, with YOLO labels."""
    folder = tmp_path_factory.mktemp("site")
    for part in ("thermal", "labels"):
        (folder / part).mkdir()
    stills = [still for still in read_stills(data / "train/camel") if len(still.people_xyxy)]
    (view, _), *_ = Counter(still.thermal.stem[:2] for still in stills).most_common()
    for number, still in enumerate(s for s in stills if s.thermal.stem.startswith(view)):
        picture = read_image(still.thermal, colour=False)
        cv2.imwrite(folder / f"thermal/{number}.png", picture[::-1])
        boxes = (still.people_xyxy / (picture.shape[::-1] * 2)).clip(0, 1)
        rows = [f"0 {(a + c) / 2} {1 - (b + d) / 2} {c - a} {d - b}\n" for a, b, c, d in boxes]
        (folder / f"labels/{number}.txt").write_text("".join(rows))
    return folder


@pytest.fixture
def training():
    return pytest.importorskip("models.cnn.training", reason="needs the train extra")


def before_and_after(out):
    report = json.loads((out.with_name("own-report") / "report.json").read_text())
    return [row["figures"]["ap50"] for row in report["sets"][0]["rows"]]


def test_fine_tuning_gains_on_held_out_pictures_and_can_be_carried_further(
    training, site, tmp_path
):
    out = tmp_path / "own.onnx"
    done = duskwatch("train", site, "--steps", 120, "--out", out)
    assert done.returncode == 0, done.stderr
    before, after = before_and_after(out)
    assert after > before + 0.05
    further = tmp_path / "further" / "own.onnx"
    duskwatch("train", site, "--detector", out, "--steps", 1, "--out", further)
    assert before_and_after(further) == pytest.approx([after, after], abs=0.05)


def test_training_afresh_with_nothing_held_out_gives_a_detector(training, site, tmp_path):
    out = tmp_path / "own.onnx"
    done = duskwatch("train", site, "--afresh", "--steps", 2, "--hold-out", 0, "--out", out)
    assert "with 0 held out" in done.stdout
    assert duskwatch("detect", site, "--detector", out, "--out", tmp_path / "f").returncode == 0


def test_an_interrupted_run_resumes_but_no_other_takes_its_checkpoint(
    training, site, tmp_path, monkeypatch
):
    monkeypatch.setattr(training, "CHECKPOINT_STEPS", 2)
    steps_seen = []

    def train(seed, stop_at=None):
        def on_progress(done, total, message):
            steps_seen.append(done)
            if done == stop_at:
                raise KeyboardInterrupt

        options = {"start": PERSON_CNN, "steps": 5, "threads": 1, "on_progress": on_progress}
        training.train([read_stills(site)], tmp_path / "own.onnx", seed=seed, **options)

    with suppress(KeyboardInterrupt):
        train(seed=0, stop_at=3)
    with pytest.raises(ModelError, match="other data or options"):
        train(seed=1)
    train(seed=0)
    assert steps_seen == [1, 2, 3, 3, 4, 5]
    assert {path.name for path in tmp_path.iterdir()} == {"own.onnx", "own.safetensors"}


@pytest.mark.parametrize(
    ("options", "out", "cause"),
    [
        (["--detector", "acf"], "own.onnx", "must end in .npz"),
        (["--detector", "hog", "--steps", 5], "own.npz", "--steps is for the CNN"),
        ([], "own.npz", "unless --detector is acf or hog"),
        (["--detector", "yolo"], "own.onnx", "no detector 'yolo'"),
    ],
)
def test_options_that_do_not_fit_are_refused(tmp_path, options, out, cause):
    assert cause in refusal(duskwatch("train", tmp_path, *options, "--out", tmp_path / out))


def test_a_model_without_its_float_weights_cannot_be_fine_tuned(training, site, tmp_path):
    (tmp_path / "lone.onnx").write_bytes(PERSON_CNN.read_bytes())
    done = duskwatch("train", site, "--detector", tmp_path / "lone.onnx", "--out", tmp_path / "o")
    assert "lone.safetensors" in refusal(done)


def test_acf_is_trained_and_compared_with_the_shipped_one(site, tmp_path):
    done = duskwatch("train", site, "--detector", "acf", "--out", tmp_path / "own.npz")
    assert done.returncode == 0, done.stderr
    before, after = before_and_after(tmp_path / "own.npz")
    assert after > before
