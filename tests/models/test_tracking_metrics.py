import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.datasets import MotFrame, read_mot
from models.datasets.mot import Identified
from models.datasets.mot_results import read_tracks
from models.evaluation.overlaps import overlaps_of
from models.evaluation.tracking import count_tracks, measure_tracks
from tests.sequences import reference_figures, write_sequence

SEEDS = st.integers(0, 2**32 - 1)


def figures_of(*clips):
    return measure_tracks([count_tracks(overlaps_of(*clip)) for clip in clips])


def read(folder):
    return read_mot(folder / "gt.txt"), read_tracks(folder / "tracks.txt")


def walk(frames, id_at):
    """One box that moves a pixel a frame."""
    return {n: Identified(np.array([id_at(n)]), np.array([[n, 0, n + 20.0, 50]])) for n in frames}


def as_truth(tracks):
    return {
        number: MotFrame(ids, boxes, np.empty((0, 4)), np.ones(len(ids)), ())
        for number, (ids, boxes) in tracks.items()
    }


@pytest.fixture(scope="module")
def sequence(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sequence")
    return lambda seed: read(write_sequence(folder, seed, frames=12))


@pytest.mark.parametrize("seeds", [[0], [1], [2], [3], [4, 5, 6, 7, 8]])
def test_every_figure_agrees_with_trackeval_alone_and_combined(tmp_path, seeds):
    folders = [write_sequence(tmp_path / f"walk-{seed}", seed) for seed in seeds]
    figures = figures_of(*map(read, folders))
    assert figures.id_switches
    assert vars(figures) == pytest.approx(reference_figures(folders))


def test_a_track_that_changes_id_half_way_scores_the_closed_form():
    truth = as_truth(walk(range(1, 101), lambda n: 1))
    figures = figures_of((truth, walk(range(1, 101), lambda n: 1 + (n > 50))))
    assert (figures.detection_accuracy, figures.association_accuracy) == (1, 0.5)
    assert figures.hota == pytest.approx(0.5**0.5)
    assert (figures.mota, figures.idf1, figures.id_switches) == (0.99, 0.5, 1)


def test_no_tracks_score_nothing_and_no_labels_give_no_shares():
    tracks = walk(range(1, 11), lambda n: 1)
    unseen, unlabelled = figures_of((as_truth(tracks), {})), figures_of(({}, tracks))
    assert (unseen.hota, unseen.mota, unseen.idf1, unseen.missed_boxes) == (0, 0, 0, 10)
    assert (unlabelled.hota, unlabelled.mota, unlabelled.false_boxes) == (None, None, 10)


@given(SEEDS)
def test_the_labels_score_full_marks_against_themselves(sequence, seed):
    truth, _ = sequence(seed)
    tracks = {
        number: Identified(frame.ids + 7, frame.people_xyxy) for number, frame in truth.items()
    }
    figures = figures_of((truth, tracks))
    assert (figures.hota, figures.mota, figures.idf1) == pytest.approx((1, 1, 1))


@given(SEEDS)
def test_neither_the_choice_of_ids_nor_the_order_of_rows_matters(sequence, seed):
    truth, tracks = sequence(seed)
    renamed = {n: Identified(10**12 - ids[::-1], boxes[::-1]) for n, (ids, boxes) in tracks.items()}
    assert vars(figures_of((truth, renamed))) == pytest.approx(vars(figures_of((truth, tracks))))


@given(SEEDS)
def test_hota_and_idf1_are_the_same_with_labels_and_tracks_exchanged(sequence, seed):
    truth, tracks = sequence(seed)
    people = {number: Identified(frame.ids, frame.people_xyxy) for number, frame in truth.items()}
    one, other = figures_of((as_truth(people), tracks)), figures_of((as_truth(tracks), people))
    assert (one.hota, one.idf1) == pytest.approx((other.hota or 0, other.idf1 or 0))


def test_memory_does_not_grow_with_the_product_of_the_ids():
    frames = range(1, 2001)
    clip = as_truth(walk(frames, lambda n: n)), walk(frames, lambda n: n)
    tracemalloc.start()
    figures = figures_of(clip)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert figures.idf1 == 1
    assert peak_bytes < len(frames) ** 2  # a table of pairs would take 8 bytes for each
