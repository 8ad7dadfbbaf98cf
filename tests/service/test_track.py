import random

import numpy as np
import pytest

from detectors.tracking.tracker import Tracker
from models.datasets.mot_results import read_detections
from service.errors import InputError
from service.tracking import track_file
from tests.running import duskwatch, refusal

HEADER = "frame,id,bb_left,bb_top,bb_width,bb_height,conf"


def walkers(frames=range(1, 31), tail=",0.9,-1,-1,-1", left=100):
    """Two people, 200 px apart, who move 4 px a frame."""
    return [
        f"{frame},-1,{left + 4 * (frame - frames[0])}.5,{top},40,100{tail}"
        for frame in frames
        for top in (20, 220)
    ]


@pytest.fixture
def track(tmp_path):
    def run(lines):
        (tmp_path / "det.txt").write_text("\n".join(lines), "utf-8")
        track_file(tmp_path / "det.txt", 10, tmp_path / "tracks.txt")
        rows = [line.split(",") for line in (tmp_path / "tracks.txt").read_text().splitlines()]
        return np.array(rows, float).reshape(-1, 10)

    return run


def test_the_command_gives_each_walker_one_id(tmp_path):
    (tmp_path / "det.txt").write_text("\n".join(walkers()))
    done = duskwatch("track", tmp_path / "det.txt", "--fps", 10, "--out", tmp_path / "new/t.txt")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Detections: 60. Tracks: 2." in done.stdout
    rows = np.loadtxt(tmp_path / "new/t.txt", delimiter=",")
    assert len({(id, top > 120) for id, top in rows[:, [1, 3]]}) == 2
    last = sorted(rows[rows[:, 0] == 30, 2:6].tolist(), key=lambda box: box[1])
    assert np.allclose(last, [(216.5, 20, 40, 100), (216.5, 220, 40, 100)], atol=3)


def test_later_detections_change_no_earlier_track(track):
    corner = ["1,-1,600,400,40,100,0.9"]  # so that both files have one extent
    whole, start = (track(corner + walkers(range(1, end))) for end in (31, 16))
    assert np.array_equal(whole[whole[:, 0] < 16], start)


@pytest.mark.parametrize(
    "lines",
    [
        random.Random(0).sample(walkers(), 60),
        walkers(tail=",0.9"),
        walkers(tail=",90"),
        [f"\ufeff{HEADER}", "", *walkers(), "", ""],
        [line.replace(",", ";").replace(".", ",") for line in walkers()],
        [line.replace(",", " ") for line in walkers()],
        [*walkers(), "7,-1,120,50,0,0,0.9"],
    ],
    ids=["unsorted", "7 columns", "per cent", "header", "semicolons", "spaces", "no area"],
)
def test_the_tracks_do_not_depend_on_how_the_file_was_saved(track, lines):
    assert np.array_equal(track(lines), track(walkers()))


@pytest.mark.parametrize("tail", ["", ",-1", ",0", ",1", ",2.5"])
def test_detections_without_probabilities_are_tracked(track, tail):
    assert set(track(walkers(tail=tail))[:, 1]) == {1, 2}


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([0.2, 1.001, -1], [0.2, 1, 1]),
        ([-np.log(3), 0, np.log(9)], [0.25, 0.5, 0.9]),
        ([5, 50, 130], [0.05, 0.5, 1]),
    ],
)
def test_scores_on_other_scales_become_probabilities(tmp_path, scores, expected):
    rows = (f"{frame},-1,0,0,10,30,{score}\n" for frame, score in enumerate(scores))
    (tmp_path / "det.txt").write_text("".join(rows))
    frames = read_detections(tmp_path / "det.txt").frames
    assert [found.scores[0] for found in frames.values()] == pytest.approx(expected)


def test_boxes_beyond_the_pictures_edge_keep_their_place(track):
    assert track(walkers(left=-150))[-1, 2] == pytest.approx(-34.5, abs=3)


def test_a_walker_keeps_their_id_through_frames_with_no_rows(track):
    rows = track(line for line in walkers() if not line.startswith(("15,", "16,")))
    assert set(rows[:, 1]) == {1, 2}
    assert rows[-1, 0] == 30


def test_a_vast_gap_is_not_stepped_through(track, monkeypatch):
    steps, update = [], Tracker.update
    monkeypatch.setattr(Tracker, "update", lambda *given: steps.append(1) or update(*given))
    rows = track(walkers() + walkers(range(10**12, 10**12 + 30)))
    assert (set(rows[:, 1]), rows[-1, 0]) == ({1, 2, 3, 4}, 10**12 + 29)
    assert len(steps) < 1000


@pytest.mark.parametrize("lines", [[], [HEADER]])
def test_no_detections_give_no_tracks(track, lines):
    assert len(track(lines)) == 0


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("3,-1,5,5,20", "too few values"),
        ("3,-1,5,nan,20,50,0.9", "'nan' is not a plain number"),
        ("3,-1,5,5,-20,50,0.9", "the box has a negative width"),
        ("3,-1,5e300,5,20,50,0.9", "the box has a value over"),
        ("3.5,-1,5,5,20,50,0.9", "the frame is 3.5"),
        ("-3,-1,5,5,20,50,0.9", "the frame is -3"),
        ("1e30,-1,5,5,20,50,0.9", "the frame is .* too large"),
    ],
)
def test_a_bad_row_is_named_and_the_earlier_output_is_kept(track, tmp_path, row, cause):
    (tmp_path / "tracks.txt").write_text("earlier")
    with pytest.raises(InputError, match=f"det.txt, line 61: {cause}"):
        track([*walkers(), row])
    assert (tmp_path / "tracks.txt").read_text() == "earlier"


@pytest.mark.parametrize(
    ("source", "fps", "out", "cause"),
    [
        ("gone.txt", 10, "t.txt", "gone.txt"),
        ("det.txt", "nan", "t.txt", "--fps must be"),
        ("det.txt", 10, "det.txt", "would overwrite"),
    ],
)
def test_bad_options_get_one_message(tmp_path, source, fps, out, cause):
    (tmp_path / "det.txt").write_text(walkers()[0])
    assert cause in refusal(duskwatch("track", source, "--fps", fps, "--out", out, cwd=tmp_path))
