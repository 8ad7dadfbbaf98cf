"""HOTA of `duskwatch track` and of the `trackers` package's trackers, on identical detections.

Usage: python -m benchmarks.association DATA
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from detectors.boxes import NOBODY
from models.datasets import read_mot
from models.datasets.mot import Identified
from models.datasets.mot_results import read_detections, read_tracks
from models.evaluation.overlaps import overlaps_of
from models.evaluation.tracking import TrackFigures, count_tracks, measure_tracks
from service.evaluation.tables import percent
from service.tracking import track_file

SEQUENCE_FPS = {
    "tracking/TUD-Stadtmitte": 25,
    "tracking/ADL-Rundle-6": 30,
    "tracking/MOT17-02": 30,
    "video/pets-s2l1": 7,
}
PEERS = ("SORT", "ByteTrack", "OC-SORT")

Tracks = dict[int, Identified]


def own_tracks(folder: Path, fps: float) -> Tracks:
    with TemporaryDirectory() as scratch:
        track_file(folder / "det.txt", fps, out := Path(scratch, "tracks.txt"))
        return read_tracks(out)


def peer_tracks(name: str, folder: Path, fps: float) -> Tracks:
    """A peer at its defaults. It gives the id −1 to a box that it has not confirmed."""
    import supervision
    import trackers

    tracker = getattr(trackers, f"{name.replace('-', '')}Tracker")(frame_rate=fps)
    frames, tracks = read_detections(folder / "det.txt").frames, {}
    for number in range(1, max(frames) + 1):
        given = frames.get(number, NOBODY)
        found = tracker.update(supervision.Detections(given.boxes_xyxy, confidence=given.scores))
        if len(found):
            confirmed = found.tracker_id >= 0
            tracks[number] = Identified(found.tracker_id[confirmed], found.xyxy[confirmed])
    return tracks


def score(folder: Path, tracks: Tracks) -> TrackFigures:
    """Against the rows whose column 7 is 1, so a box on any other row is false."""
    truth = {
        number: replace(frame, ignored_xyxy=np.empty((0, 4)))
        for number, frame in read_mot(folder / "gt.txt").items()
    }
    return measure_tracks([count_tracks(overlaps_of(truth, tracks))])


def main(data: Path) -> None:
    print(f"| HOTA | {' | '.join(PEERS)} | Duskwatch |", "|---" * (len(PEERS) + 2) + "|", sep="\n")
    for name, fps in SEQUENCE_FPS.items():
        folder = data / name
        results = [*(peer_tracks(peer, folder, fps) for peer in PEERS), own_tracks(folder, fps)]
        figures = (percent(score(folder, tracks).hota) for tracks in results)
        print(f"| {folder.name} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
