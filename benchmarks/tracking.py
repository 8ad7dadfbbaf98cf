"""HOTA, MOTA and IDF1 from pixels to tracks, as `duskwatch eval --no-ladder` scores them.

One swapped identity moves a clip's HOTA by points. So settings are compared on four copies of each
clip: as it is and mirrored, each also begun one frame later.

Usage: python -m benchmarks.tracking DATA [clips] [settings]
"""

import time
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.clips import varied
from benchmarks.reporting import command_line, print_table
from detectors.boxes import NOBODY, Detections
from detectors.detector import Detector
from detectors.regions import Region
from detectors.view import View
from service.config.site import CameraSettings
from service.evaluation.clips import Clip
from service.evaluation.live import LiveScore, tracking_row
from service.evaluation.tables import alarm_cells, track_cells
from service.evaluation.video import replay_clip
from service.weights import load_detector

GROUPS = {
    "thermal": ["camel-01", "camel-08", "camel-12", "camel-19"],
    "colour": ["pets-s2l1"],
    "empty": ["camel-10"],
}
COLUMNS = ("HOTA", "DetA", "AssA", "MOTA", "IDF1", "Id switches", "Events", "Found", "False")


class Searching:
    """Gives every frame the search that `duskwatch detect` gives a still picture."""

    def __init__(self, detector: Detector) -> None:
        self.search = detector.search

    def detect(
        self, view: View, regions: Sequence[Region], minimum_score: float
    ) -> tuple[Detections, Detections]:
        found = self.search(view)
        return found[found.scores >= minimum_score], NOBODY


def score_clip(folder: Path, detector: Detector, **overrides: Any) -> LiveScore:
    """The live pipeline on one clip, with `overrides` laid over the default camera settings."""
    clip = Clip(folder, lambda usual: CameraSettings.model_validate(dict(usual) | overrides))
    (score,) = replay_clip(clip, {"cnn": detector}, ["both"], ladder=False).live
    return score


def _cells(scores: Sequence[LiveScore]) -> dict[str, str]:
    """The figures of one clip, or of several together."""
    row = tracking_row(scores)
    assert row.tracks
    assert row.alarms
    return track_cells(row.tracks) | alarm_cells(row.alarms)


def _clip_rows(data: Path, detector: Detector) -> Iterator[list[str]]:
    for group, names in GROUPS.items():
        scores = {name: [score_clip(data / "video" / name, detector)] for name in names}
        if len(names) > 1:
            scores[f"{group}, combined"] = [score for (score,) in scores.values()]
        for name, own in scores.items():
            yield [name, *map(_cells(own).get, COLUMNS)]


def _setting_rows(data: Path, detector: Detector, scratch: Path) -> Iterator[list[str]]:
    copies: dict[str, list[Path]] = {"thermal": [], "colour": []}
    for group, folders in copies.items():
        for name, mirrored, skipped in product(GROUPS[group], (False, True), (0, 1)):
            folders.append(scratch / f"{name}-{mirrored}-{skipped}")
            folders[-1].mkdir()
            varied(data / "video" / name, folders[-1], mirrored, skipped)
    for name, used, overrides in (
        ("the defaults", detector, {}),
        ("carry: klt", detector, {"carry": "klt"}),
        ("carry: meanshift", detector, {"carry": "meanshift"}),
        ("a full sweep of every frame", detector, {"mount": "moving"}),
        ("a full search of every frame", Searching(detector), {"mount": "moving"}),
    ):
        row = [name]
        for folders in copies.values():
            started_s = time.process_time()
            scores = [score_clip(folder, used, **overrides) for folder in folders]
            cpu_ms = 1000 * (time.process_time() - started_s) / sum(s.frames for s in scores)
            row += [_cells(scores)["HOTA"], f"{cpu_ms:.1f}"]
        yield row


def main() -> None:
    given, detector = command_line(__doc__, ["clips", "settings"]).parse_args(), load_detector()
    if "clips" in given.names:
        print_table(["Clips", *COLUMNS], _clip_rows(given.data, detector))
    if "settings" in given.names:
        with TemporaryDirectory() as scratch:
            print_table(
                ["Setting", "Thermal HOTA", "ms", "PETS HOTA", "ms"],
                _setting_rows(given.data, detector, Path(scratch)),
            )


if __name__ == "__main__":
    main()
