"""`duskwatch eval` on tracks and alarms."""

import shutil

import pytest

from service.errors import InputError
from service.evaluation.clips import clip_settings
from service.evaluation.results import evaluate_results
from service.evaluation.sets import evaluate_sets
from service.replay import replay
from tests.evaluating import Bright, drawn, report_of
from tests.footage import write_video
from tests.sequences import reference_figures, write_sequence


def write_tracks(path, frames):
    """The walker's own boxes, in the given frames."""
    path.write_text("".join(f"{n},5,{94 + 6 * n},100,40,100,1,-1,-1,-1\n" for n in frames))
    return path


def test_live_tracks_and_alarms_are_scored_alone_and_together(walk, tmp_path):
    empty = shutil.copytree(walk, tmp_path / "unlabelled")
    (empty / "gt.txt").write_text("")
    detector = Bright()
    sections = evaluate_sets([walk, empty], {"bright": detector}, ladder=False).sets
    (one,), (nobody,), (together,) = (section.tracking for section in sections)
    assert detector.searches == 0
    assert (one.frames, one.tracks.false_boxes, one.tracks.id_switches) == (20, 0, 0)
    assert 0.8 <= one.tracks.mota == 1 - one.tracks.missed_boxes / 20
    assert (one.alarms.found, one.alarms.false) == (1, 0)
    assert one.alarms.delays_s == pytest.approx([one.tracks.missed_boxes / 10])
    assert (nobody.tracks.hota, nobody.alarms.events, nobody.alarms.false) == (None, 0, 1)
    assert together.tracks.mota == pytest.approx(0)
    assert together.alarms.false_per_hour == pytest.approx(3600 / 4)


def test_the_ladder_leaves_the_live_figures_as_they_are(walk):
    full, quick = (evaluate_sets([walk], {"bright": Bright()}, ladder=on) for on in (True, False))
    assert full.sets[0].tracking == quick.sets[0].tracking


@pytest.mark.parametrize(
    ("id_of", "cause"),
    [(lambda frame: -1, "line 1: the box has no id"), (lambda frame: frame, "no id is used in")],
)
def test_labels_without_ids_give_alarms_but_no_tracking_figure(walk, tmp_path, id_of, cause):
    named = shutil.copytree(walk, tmp_path / "named")
    rows = (f"{n},{id_of(n)},{94 + 6 * n},100,40,100\n" for n in range(1, 61))
    (walk / "gt.txt").write_text("".join(rows))
    bare, one, together = evaluate_sets([walk, named], {"bright": Bright()}, ladder=False).sets
    assert (bare.tracking[0].tracks, bare.tracking[0].alarms.found) == (None, 1)
    assert cause in bare.notes[0]
    assert together.tracking[0].tracks == one.tracking[0].tracks
    assert "1 of 2" in together.notes[0]
    with pytest.raises(InputError, match=f"without ids.*{cause}"):
        evaluate_results(walk, [write_tracks(tmp_path / "tracks.txt", range(1, 61))])


def test_the_options_set_the_zones_and_the_rate_and_the_page_shows_the_events(walk, tmp_path, page):
    # The walker's feet go from 0.09 to 0.37 of the width.
    zones = "--zone", "0.2,0 0.3,0 0.3,1 0.2,1", "--zone", "0.5,0 1,0 1,1 0.5,1"
    options = "--no-ladder", "--fps", 5, "--mount", "moving"
    table, report = report_of(tmp_path / "out", walk, *zones, *options)
    (section,) = report["sets"]
    (row,) = section["tracking"]
    assert (section["rows"], row["alarms"]["events"]) == ([], 1)
    assert row["frames"] == pytest.approx(2 * 5, abs=1)
    page.goto((tmp_path / "out/report.html").as_uri())
    for heading in ("HOTA", "MOTA", "IDF1", "Late", "False per hour"):
        assert heading in table
        assert heading in page.locator("th").all_inner_texts()


def test_a_file_of_tracks_scores_as_trackeval_scores_it(tmp_path):
    folder = write_sequence(tmp_path / "crossing", seed=1)
    _, report = report_of(tmp_path, folder / "gt.txt", "--results", folder / "tracks.txt")
    assert report["sets"][0]["tracking"][0]["tracks"] == pytest.approx(reference_figures([folder]))


@pytest.mark.parametrize("with_video", [True, False])
@pytest.mark.parametrize("stride", [1, 3, 6])
def test_tracks_are_scored_on_the_frames_that_the_tracker_saw(walk, tmp_path, stride, with_video):
    if not with_video:
        (walk / "thermal.mp4").unlink()
    file = write_tracks(tmp_path / "tracks.txt", range(7, 61, stride))
    (row,) = evaluate_results(walk, [file]).sets[0].tracking
    assert (row.frames, row.tracks.mota) == (60 / stride, pytest.approx(0.9))


def test_runs_file_scores_as_the_live_pipeline_though_its_frames_are_uneven(walk, tmp_path):
    boxes = [(100 + 6 * frame, 100, 140 + 6 * frame, 200) for frame in range(60)]
    write_video(walk / "thermal.mp4", [drawn(box, (640, 240)) for box in boxes], fps=25)
    replay("walk", clip_settings(walk), Bright(), tmp_path / "run")
    file = tmp_path / "run/tracks.txt"
    (live,) = evaluate_sets([walk], {"bright": Bright()}, ladder=False).sets[0].tracking
    (read,) = evaluate_results(walk / "gt.txt", [file]).sets[0].tracking
    assert read.frames == live.frames == 24
    assert vars(read.tracks) == pytest.approx(vars(live.tracks), abs=0.01)
    (walk / "thermal.mp4").unlink()
    assert "skips many frames" in evaluate_results(walk, [file]).sets[0].notes[0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,-1,5,5,20,50,0.9", "line 1: the box has no id"),
        ("1,2,5,5,20,50,1\n1,2,90,5,20,50,1", "line 2: the id 2 is used twice"),
    ],
)
def test_detections_are_not_taken_for_tracks(walk, tmp_path, rows, cause):
    (tmp_path / "det.txt").write_text(rows)
    with pytest.raises(InputError, match=cause):
        evaluate_results(walk, [tmp_path / "det.txt"])
