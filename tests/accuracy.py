"""Measures the figures in `accuracy.json`, and rewrites them.

Usage: python -m tests.accuracy DATA [DETECTOR...]
"""

import json
import sys
from pathlib import Path

from models.datasets import read_stills
from models.scoring import average_precision
from service.evaluation.modes import MODE_SENSORS
from service.evaluation.sets import evaluate_sets
from service.stills import detect_stills
from service.weights import load_detector

BASELINE = Path(__file__).with_name("accuracy.json")


def read_baseline():
    return json.loads(BASELINE.read_text("utf-8"))


def name_of(row):
    return f"{row['detector']} {row['set']} {row['sensors']} {metric_of(row)}"


def metric_of(row):
    return "hota" if "hota" in row else "ap50"


def measure(data, row):
    return {"ap50": measure_ap50, "hota": measure_hota}[metric_of(row)](data, row)


def measure_ap50(data, row):
    """In per cent, on every picture of the set or, with `every`, on one in so many."""
    stills = read_stills(data / row["set"], MODE_SENSORS[row["sensors"]])[:: row.get("every", 1)]
    return round(100 * average_precision(detect_stills(stills, load_detector(row["detector"]))), 1)


def measure_hota(data, row):
    """In per cent, of the live pipeline on the clips that the set's pattern matches, together."""
    clips, detectors = sorted(data.glob(row["set"])), {"it": load_detector(row["detector"])}
    report = evaluate_sets(clips, detectors, [row["sensors"]], ladder=False)
    return round(100 * report.sets[-1].tracking[0].tracks.hota, 1)


def rewrite(data, detectors):
    rows = read_baseline()
    for row in rows:
        if not detectors or row["detector"] in detectors:
            metric = metric_of(row)
            before, row[metric] = row[metric], measure(data, row)
            print(f"{name_of(row)}: {before} -> {row[metric]}", flush=True)
    lines = ",\n".join(f"  {json.dumps(row)}" for row in rows)
    BASELINE.write_text(f"[\n{lines}\n]\n", "utf-8")


if __name__ == "__main__":
    rewrite(Path(sys.argv[1]), sys.argv[2:])
