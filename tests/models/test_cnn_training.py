"""What the CNN is trained on, and what its loss asks of it."""

import math

import cv2
import numpy as np
import pytest

from detectors.boxes import iou
from models.cnn.cutouts import warm_people
from models.cnn.mosaics import Mosaics
from models.datasets import Still

BODY = (60, 30, 84, 110)


@pytest.fixture
def warm_body(tmp_path):
    picture = np.full((160, 160), 20, np.uint8)
    cv2.fillPoly(picture, [np.array([(72, 30), (84, 70), (72, 110), (60, 70)])], 220)
    cv2.imwrite(tmp_path / "body.png", picture)
    return Still(1, None, tmp_path / "body.png", np.array([BODY], float))


def test_a_warm_body_is_cut_out_along_its_outline(warm_body):
    (figure,) = warm_people(warm_body)
    assert (figure.mask > 0).sum() == pytest.approx(24 * 80 / 2, rel=0.25)


def test_every_owed_box_lies_on_a_figure_whether_real_or_pasted(warm_body):
    mosaics, contrasts, crowded = Mosaics([[warm_body] * 60], seed=0), [], 0
    for example in (mosaics.example() for _ in range(150)):
        people = example.labels.people_xyxy
        crowded += (iou(people, people) > 0).sum() > len(people)
        for left, top, right, bottom in people.round().astype(int):
            contrasts.append(np.ptp(example.pixels[top:bottom, left:right, 3]))
    assert np.mean(np.array(contrasts) > 20) > 0.95
    assert crowded > 10


def test_the_same_seed_gives_the_same_examples(warm_body):
    first, again, other = (Mosaics([[warm_body]], seed).example().pixels for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("reach_px", "cost"), [(30, 0), (6, math.log(2))])
def test_a_box_on_someone_not_owed_is_free_but_one_on_a_part_of_them_is_not(reach_px, cost):
    torch = pytest.importorskip("torch", reason="needs the train extra")
    from models.cnn.loss import detection_loss, stack_boxes

    logits = torch.full((1, 1, 8, 8), -30.0)
    logits[0, 0, 4, 4] = 0
    nobody, too_large = stack_boxes([np.empty((0, 4))]), stack_boxes([np.array([[0.0, 0, 64, 64]])])
    loss = detection_loss(logits, torch.full((1, 4, 8, 8), reach_px), nobody, too_large, nobody)
    assert loss.item() == pytest.approx(cost, abs=1e-4)
