"""HOTA from pixels to tracks, by TrackEval, on the frames that `duskwatch run` analyses.

Usage: python -m benchmarks.tracking DATA
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from trackeval.metrics import HOTA

from detectors.boxes import Floats, iou
from service.evaluation.clips import Clip
from service.replay import replay
from service.weights import load_detector

GROUPS = {"thermal": ["camel-01", "camel-08", "camel-12", "camel-19"], "colour": ["pets-s2l1"]}


def score_clip(folder: Path) -> dict[str, Any]:
    clip = Clip(folder)
    with TemporaryDirectory() as out:
        replay(folder.name, clip.settings, load_detector(), Path(out))
        found = np.loadtxt(Path(out, "tracks.txt"), delimiter=",", ndmin=2)
    truth = np.loadtxt(folder / "gt.txt", delimiter=",")
    numbers = [number for number, _ in clip.matches()]
    (truth_ids, truth_boxes), (ids, boxes) = _by_frame(truth, numbers), _by_frame(found, numbers)
    sequence = {
        "gt_ids": truth_ids,
        "tracker_ids": ids,
        "similarity_scores": list(map(iou, truth_boxes, boxes)),
        "num_gt_ids": len(np.unique(truth[:, 1])),
        "num_tracker_ids": len(np.unique(found[:, 1])),
        "num_gt_dets": sum(map(len, truth_ids)),
        "num_tracker_dets": sum(map(len, ids)),
    }
    return dict(HOTA().eval_sequence(sequence))


def _by_frame(rows: Floats, numbers: list[int]) -> tuple[list[Any], list[Floats]]:
    ids = np.unique(rows[:, 1], return_inverse=True)[1]
    boxes = np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]])
    chosen = [rows[:, 0] == number for number in numbers]
    return [ids[own] for own in chosen], [boxes[own] for own in chosen]


def main(data: Path) -> None:
    print(
        "| Clips | HOTA | Detection recall | Detection precision | Association |",
        "|---" * 5 + "|",
        sep="\n",
    )
    for group, names in GROUPS.items():
        results = {name: score_clip(data / "video" / name) for name in names}
        if len(names) > 1:
            results[f"{group}, combined"] = HOTA().combine_sequences(results)
        for name, result in results.items():
            figures = (
                f"{100 * result[key].mean():.1f}" for key in ("HOTA", "DetRe", "DetPr", "AssA")
            )
            print(f"| {name} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
