"""Made-up MOT sequences with a poor tracker's output, and what TrackEval makes of them."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import trackeval

PEDESTRIAN, STATIC_PERSON = 1, 7


def write_sequence(folder, seed, frames=60):
    """People cross in a small space. Their tracks jitter, drop out, change id and have doubles."""
    random, truth, tracks = np.random.default_rng(seed), [], []
    for person in range(1, 8):
        flag, kind = (0, STATIC_PERSON) if person == 7 else (1, PEDESTRIAN)
        box, step = random.uniform((0, 0, 20, 50), (90, 40, 35, 80)), random.normal(0, 1.5, 2)
        first, last = np.sort(random.integers(1, frames + 1, 2))
        id = 100 * person
        for frame in range(first, last + 1):
            box[:2] += step
            truth.append((frame, person, *box, flag, kind, 1))
            id += random.random() < 0.1
            for own, chance in ((id, 0.8), (1000 + person, 0.15)):
                if random.random() < chance:
                    tracks.append((frame, own, *(box + random.normal(0, 3, 4)), 1, -1, -1, -1))
    folder.mkdir(exist_ok=True)
    for name, rows in (("gt.txt", truth), ("tracks.txt", tracks)):
        np.savetxt(folder / name, rows, "%.8g", ",")
    return folder


def reference_figures(folders):
    """TrackEval's figures, from its own reading of each folder's `gt.txt` and `tracks.txt`."""
    with TemporaryDirectory() as scratch:
        Path(scratch, "tracker").mkdir()
        lengths = {}
        for folder in folders:
            shutil.copy(folder / "tracks.txt", Path(scratch, "tracker", f"{folder.name}.txt"))
            files = (np.loadtxt(folder / name, delimiter=",") for name in ("gt.txt", "tracks.txt"))
            lengths[folder.name] = int(max(rows[:, 0].max() for rows in files))
        dataset = trackeval.datasets.MotChallenge2DBox(
            {
                "GT_FOLDER": str(folders[0].parent),
                "GT_LOC_FORMAT": "{gt_folder}/{seq}/gt.txt",
                "TRACKERS_FOLDER": scratch,
                "TRACKER_SUB_FOLDER": "",
                "SKIP_SPLIT_FOL": True,
                "SEQ_INFO": lengths,
            }
        )
        raw = {name: dataset.get_raw_seq_data("tracker", name) for name in lengths}
    data = {name: dataset.get_preprocessed_seq_data(raw[name], "pedestrian") for name in raw}
    found = {}
    for metric in (trackeval.metrics.HOTA, trackeval.metrics.CLEAR, trackeval.metrics.Identity):
        found |= metric().combine_sequences({n: metric().eval_sequence(data[n]) for n in data})
    return {
        "hota": found["HOTA"].mean(),
        "detection_accuracy": found["DetA"].mean(),
        "association_accuracy": found["AssA"].mean(),
        "mota": found["MOTA"],
        "idf1": found["IDF1"],
        "id_switches": found["IDSW"],
        "missed_boxes": found["CLR_FN"],
        "false_boxes": found["CLR_FP"],
        "labelled_boxes": found["CLR_TP"] + found["CLR_FN"],
    }
