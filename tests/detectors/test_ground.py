import pickle

import numpy as np
import pytest

from calibration.ground import fit_ground_plane
from detectors.ground import GroundLearner
from tests.builders import VIEW, detections, scene, standing, track


def adult_px(y):
    return 0.3 * y - 10


@pytest.fixture(scope="module")
def platform():
    """Eight adults have walked along the band from y = 190 to y = 295."""
    learner = GroundLearner()
    for person, y in enumerate(range(190, 300, 15), 1):
        for x in range(40, 600, 8):
            learner.learn(scene(0, track(person, standing(x, y, adult_px(y)))))
    return learner


def test_the_plane_is_learned_from_tracks(platform):
    assert platform.height_px((300, 250), VIEW) == pytest.approx(adult_px(250), rel=0.02)


@pytest.mark.parametrize(
    ("box", "score", "kept"),
    [
        pytest.param(standing(300, 250, 200), 0.4, False, id="a lamp post"),
        pytest.param(standing(300, 250, 12), 0.4, False, id="a bird"),
        pytest.param(standing(300, 250, 200), 0.8, True, id="a confident detection"),
        pytest.param(standing(300, 250, 22), 0.4, True, id="a crouching child"),
        pytest.param((270, 238, 330, 250), 0.4, True, id="a lying body"),
        pytest.param(standing(300, 440, 25), 0.4, True, id="where nobody has walked"),
    ],
)
def test_only_the_impossible_is_pruned(platform, box, score, kept):
    assert len(platform.prune(detections(box, score=score), VIEW)) == kept


def test_what_stands_still_teaches_nothing():
    learner = GroundLearner()
    for frame in range(200):
        learner.learn(scene(frame / 10, *(track(n, standing(60 * n, 300)) for n in range(1, 9))))
    assert learner.samples == learner.strides == []


def test_only_the_impossible_is_pruned_from_among_others(platform):
    adult, post = standing(200, 250, adult_px(250)), standing(300, 250, 200)
    kept = platform.prune(detections(post, adult, post, score=0.4), VIEW)
    assert kept.boxes_xyxy.tolist() == [list(adult)]
    assert len(platform.prune(detections(), VIEW)) == 0


def test_a_long_watch_keeps_little_and_refits_seldom():
    learner, plane, fits = GroundLearner(), None, 0
    for frame in range(20_000):
        person, x, y = frame // 20 + 1, 40 + frame % 20 * 25, 200 + frame // 20 % 5 * 10
        learner.learn(scene(frame / 2, track(person, standing(x, y, adult_px(y)))))
        plane, fits = learner.plane, fits + (learner.plane is not plane)
    assert 10 < fits < 40
    assert len(pickle.dumps(learner)) < 30_000


def test_the_plane_predicts_labelled_heights_on_pets(data):
    left, top, width, height = np.loadtxt(data / "video/pets-s2l1/gt.txt", delimiter=",")[:, 2:6].T
    samples = np.column_stack([(left + width / 2) / 768, (top + height) / 576, height / 576])
    plane = fit_ground_plane(samples[: len(samples) // 2])
    later = [(plane.height_at(x, y), h) for x, y, h in samples[len(samples) // 2 :]]
    errors = [abs(predicted / labelled - 1) for predicted, labelled in later if predicted]
    assert len(errors) > 0.7 * len(later)
    assert np.median(errors) < 0.1
