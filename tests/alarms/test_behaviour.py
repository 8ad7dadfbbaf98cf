import csv
import gzip
from collections import defaultdict

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from alarms.behaviour.chain import BehaviourModel
from alarms.behaviour.paths import PathSampler
from alarms.behaviour.scorer import PATHS_NEEDED, QUANTILE, BehaviourScorer
from tests.builders import VIEW, scene, standing, track


def walk(y, speed_px, fps=10, slope=0.0):
    """Observations of someone 80 px tall who crosses the view from the left."""
    times = np.arange(0, 600 / speed_px, 1 / fps)
    return [(t, 20 + speed_px * t, y + slope * speed_px * t, 80) for t in times]


def path_of(observations, view_wh=VIEW):
    sampler = PathSampler(view_wh)
    return np.array([step for seen in observations for step in sampler.add(*seen)])


def normal_paths(count, seed):
    random = np.random.default_rng(seed)
    return [path_of(walk(random.uniform(200, 280), random.normal(64, 8))) for _ in range(count)]


@pytest.fixture(scope="module")
def model():
    return BehaviourModel.fit(normal_paths(300, seed=0), QUANTILE)


def watch(scorer, observations, rule_breakers=()):
    """The reasons given for one person, who then leaves."""
    reasons = set()
    for time_s, x, y, height in observations:
        person = scene(time_s, track(1, standing(x, y, height)))
        reasons |= {finding.reason for finding in scorer.check(person, rule_breakers)}
    scorer.check(scene(1000), ())
    return reasons


@pytest.mark.parametrize("fps", [2, 7, 10, 30])
def test_speed_is_in_body_heights_a_second_at_any_frame_rate(fps):
    assert path_of(walk(240, 64, fps))[:, 2] == pytest.approx(64 / 80)


@pytest.mark.parametrize(
    ("observations", "words"),
    [
        (walk(240, 220), "ran at 2.8 body heights a second at the centre of the view; 0 of 300"),
        (walk(240, 64, slope=0.35), "went where people do not walk"),
        ([(t / 10, 300, 240, 80) for t in range(50)], "stood still at the centre"),
    ],
)
def test_odd_behaviour_alarms_with_its_reason_and_is_not_learned(model, observations, words):
    scorer = BehaviourScorer()
    scorer.model = model
    (reason,) = watch(scorer, observations)
    assert words in reason
    assert not scorer.paths


def test_the_quantile_holds_on_new_tracks():
    model = BehaviourModel.fit(normal_paths(300, seed=0), quantile=0.9)
    alarms = [model.score(path) > model.threshold for path in normal_paths(600, seed=1)]
    assert 0.04 < np.mean(alarms) < 0.16


def test_nothing_alarms_while_it_is_still_learning():
    scorer = BehaviourScorer(normal_paths(PATHS_NEEDED - 1, seed=0))
    assert scorer.take_lesson() is None
    assert not watch(scorer, walk(240, 220))
    assert len(scorer.take_lesson()) == PATHS_NEEDED
    assert scorer.take_lesson() is None


def test_a_trespasser_gets_no_second_alarm_and_is_not_learned(model):
    scorer = BehaviourScorer()
    scorer.model = model
    assert not watch(scorer, walk(400, 64), rule_breakers={1})
    assert not scorer.paths


def test_straying_just_before_a_trespass_is_not_a_second_alarm(model):
    scorer = BehaviourScorer()
    scorer.model = model
    straying = walk(240, 64, slope=0.35)
    odd_from = next(
        n for n in range(20, 99) if model.score(path_of(straying[:n])) > model.threshold
    )
    assert not watch(scorer, straying[: odd_from + 5])


def test_a_model_fits_when_everyone_stands_on_one_spot():
    model = BehaviourModel.fit([np.tile((0.5, 0.5, 0.0), (10, 1))] * PATHS_NEEDED, QUANTILE)
    assert model.score(path_of(walk(240, 64))) > model.threshold


def labelled_paths(file, view_wh):
    tracks = defaultdict(list)
    with gzip.open(file, "rt") as lines:
        for row in csv.DictReader(lines):
            keys = ("frame", "x1", "y1", "x2", "y2", "abnormal")
            tracks[row["clip"], row["track"]].append([float(row[key]) for key in keys])
    for rows in tracks.values():
        seen = [(f / 25, (x1 + x2) / 2, y2, y2 - y1) for f, x1, y1, x2, y2, _ in sorted(rows)]
        if len(rows) >= 25 and len(path := path_of(seen, view_wh)) > 1:
            yield path, any(row[-1] for row in rows)


@pytest.mark.parametrize(
    ("site", "view_wh"), [("avenue", (640, 360)), ("shanghaitech-01", (856, 480))]
)
def test_labelled_anomalies_score_higher_on_real_tracks(data, site, view_wh):
    train, test = (
        list(labelled_paths(data / f"paths/{site}-{part}.csv.gz", view_wh))
        for part in ("train", "test")
    )
    model = BehaviourModel.fit([path for path, _ in train], QUANTILE)
    area = roc_auc_score([odd for _, odd in test], [model.score(path) for path, _ in test])
    print(f"{site}: ROC AUC {area:.3f}")
    assert area > 0.7
