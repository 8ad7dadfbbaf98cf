"""HOTA, MOTA and IDF1 from pixels to tracks, as `duskwatch eval --no-ladder` scores them.

Usage: python -m benchmarks.tracking DATA
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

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


def score_clip(folder: Path, detector: str = "cnn", **overrides: Any) -> LiveScore:
    """The live pipeline on one clip, with `overrides` laid over the default camera settings."""
    clip = Clip(folder, lambda usual: CameraSettings.model_validate(dict(usual) | overrides))
    detectors = {detector: load_detector(detector)}
    (score,) = replay_clip(clip, detectors, ["both"], ladder=False).live
    return score


def print_row(name: str, scores: Sequence[LiveScore]) -> None:
    """The figures of one clip, or of several together."""
    row = tracking_row(scores)
    assert row.tracks
    assert row.alarms
    cells = track_cells(row.tracks) | alarm_cells(row.alarms)
    print(f"| {name} | {' | '.join(cells[column] for column in COLUMNS)} |", flush=True)


def main(data: Path) -> None:
    print(f"| Clips | {' | '.join(COLUMNS)} |", "|---" * (len(COLUMNS) + 1) + "|", sep="\n")
    for group, names in GROUPS.items():
        scores = []
        for name in names:
            scores.append(score_clip(data / "video" / name))
            print_row(name, scores[-1:])
        if len(names) > 1:
            print_row(f"{group}, combined", scores)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
