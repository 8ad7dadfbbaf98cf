import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_curve

from detectors.boxes import Detections
from models.datasets import Still
from models.evaluation.matching import Outcomes, match
from models.evaluation.metrics import ap50, log_average_miss_rate, measure, operating_point
from models.evaluation.mistakes import worst_mistakes
from models.scoring import average_precision
from tests.builders import standing
from tests.crowds import coco_ap50, crowds

ANN, BOB, CAT = (standing(x, 300) for x in (100, 200, 300))
LAMP, POST = standing(450, 300), standing(550, 300)
seeds = st.integers(0, 2**32)


def picture(people, *scored, ignored=()):
    people, ignored, boxes = (
        np.array(own, float).reshape(-1, 4) for own in (people, ignored, [b for b, _ in scored])
    )
    scores = np.array([score for _, score in scored])
    return Still(0, None, None, people, ignored), Detections(boxes, scores)


@pytest.mark.parametrize("seed", range(4))
def test_ap50_agrees_with_pycocotools_on_overlapping_people_crowds_and_equal_scores(seed):
    results = crowds(seed, pictures=30)
    assert average_precision(results) == pytest.approx(coco_ap50(results), abs=1e-9)


def test_ap50_takes_the_best_precision_at_or_beyond_each_recall():
    scored = (ANN, 0.9), (LAMP, 0.8), (POST, 0.7), (BOB, 0.6), (CAT, 0.5)
    result = picture([ANN, BOB, CAT, standing(30, 300)], *scored)
    assert average_precision([result]) == pytest.approx((1 + 3 / 5 + 3 / 5 + 0) / 4)


def test_the_miss_rate_is_the_geometric_mean_at_nine_rates_of_false_boxes():
    # One false box in 20 pictures is 0.05 a picture, which three of the nine rates fall short of.
    result = picture([ANN, BOB, CAT], (ANN, 0.9), (LAMP, 0.8), (BOB, 0.7))
    outcomes = match([result, *[picture([])] * 19])
    assert log_average_miss_rate(outcomes) == pytest.approx((2 / 3) ** (3 / 9) * (1 / 3) ** (6 / 9))


@pytest.mark.parametrize(
    ("result", "owed", "found", "false"),
    [
        pytest.param(picture([ANN], (ANN, 0.9), (ANN, 0.8)), 1, 1, 1, id="a second box"),
        pytest.param(picture([(0, 0, 10, 40)], ((0, 0, 10, 20), 1)), 1, 1, 0, id="IoU of a half"),
        pytest.param(picture([(0, 0, 10, 41)], ((0, 0, 10, 20), 1)), 1, 0, 1, id="just under"),
        pytest.param(picture([(0, 0, 8, 19)]), 0, 0, 0, id="19 px, missed"),
        pytest.param(picture([(0, 0, 8, 19)], ((0, 0, 8, 19), 1)), 0, 0, 0, id="19 px, found"),
        pytest.param(picture([(0, 0, 8, 20)], ((0, 0, 8, 15), 1)), 1, 1, 0, id="a short hit"),
        pytest.param(picture([], ((0, 0, 8, 15), 1)), 0, 0, 0, id="a 15 px false box"),
        pytest.param(picture([], ((0, 0, 8, 16), 1)), 0, 0, 1, id="a 16 px false box"),
        pytest.param(picture([], (ANN, 1), ignored=[(0, 0, 640, 480)]), 0, 0, 0, id="in a crowd"),
        pytest.param(picture([ANN], (ANN, 0.6), *[(LAMP, 0.9)] * 100), 1, 0, 100, id="box 101"),
    ],
)
def test_what_is_owed_and_what_is_held_against(result, owed, found, false):
    outcomes = match([result])
    point = operating_point(outcomes, 0.5)
    assert (outcomes.people, point.found, point.false_boxes) == (owed, found, false)


def test_finding_nobody_scores_nothing_and_owing_nobody_has_no_score():
    blind, empty = (measure(match([r]), 0.5) for r in (picture([ANN]), picture([], (LAMP, 0.9))))
    assert (blind.ap50, blind.miss_rate, blind.operating.precision) == (0, 1, None)
    assert (empty.ap50, empty.miss_rate, empty.operating.false_boxes) == (None, None, 1)


@given(seeds)
def test_the_best_threshold_is_that_of_scikit_learns_curve(seed):
    outcomes = match(crowds(seed, pictures=5))
    boxes = outcomes[np.isfinite(outcomes.scores)]
    precision, recall, _ = precision_recall_curve(boxes.is_person, boxes.scores)
    recall = recall * boxes.people / outcomes.people
    expected = np.max(2 * precision * recall / np.maximum(precision + recall, 1e-12))
    assert measure(outcomes, 0.5).best.f1 == pytest.approx(expected)


def test_a_person_counts_by_labelled_height_and_a_false_box_by_its_own():
    small, tall = standing(100, 300, 39), standing(300, 300, 200)
    scored = (standing(500, 300, 170), 0.9), (standing(100, 300, 42), 0.8), (tall, 0.7)
    bands = measure(match([picture([small, tall], *scored)]), 0.5).by_height
    assert [(band.from_px, band.people, band.ap50) for band in bands] == [
        (20, 1, 1),
        (40, 0, None),
        (80, 0, None),
        (160, 1, 0.5),
    ]


@given(seeds, st.integers(0, 6))
def test_sets_joined_score_as_one_set(seed, split):
    results = crowds(seed, pictures=6)
    joined = Outcomes.join([match(results[:split]), match(results[split:])])
    assert measure(joined, 0.5) == measure(match(results), 0.5)
    assert worst_mistakes(joined, 0.5) == worst_mistakes(match(results), 0.5)


@given(seeds)
def test_only_the_order_of_scores_matters(seed):
    results = crowds(seed, pictures=5)
    logits = [(still, Detections(own.boxes_xyxy, 9 * own.scores - 5)) for still, own in results]
    for figure in (ap50, log_average_miss_rate):
        assert math.isclose(figure(match(logits)), figure(match(results)))


def test_the_worst_errors_come_first_and_one_place_is_shown_once():
    first = picture([ANN, BOB], (ANN, 0.9), (BOB, 0.3), (LAMP, 0.6), (standing(30, 300), 0.4))
    second = picture([CAT], (LAMP, 0.7), (POST, 0.8))
    assert [
        (each.kind, each.picture, each.box_xyxy, each.score)
        for each in worst_mistakes(match([first, second]), 0.5)
    ] == [
        ("false box", 1, POST, 0.8),
        ("false box", 1, LAMP, 0.7),
        ("miss", 1, CAT, None),
        ("miss", 0, BOB, 0.3),
    ]
