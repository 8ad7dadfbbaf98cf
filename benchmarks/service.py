"""The live service: memory and CPU for looping pairs, and the time that the API takes.

Usage: python -m benchmarks.service DATA
"""

import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from alarms.behaviour.scorer import BehaviourScorer
from benchmarks.clips import re_encode
from benchmarks.reporting import print_table
from detectors.ground import GroundLearner
from service import learned
from service.demo.simulator import normal_paths
from tests.running import Service, guarding, wait_for, write_site

WATCH_S = 30
ROUTES = ["/alarms", "/status", "/cameras/pair-0/frame"]


def measure(folder: Path, pairs: int) -> list[object]:
    camera = {path.stem: path for path in folder.glob("*.mp4")} | guarding(
        [(0, 0.6), (1, 0.6), (1, 1), (0, 1)]
    )
    site = write_site(folder, **{f"pair-{number}": camera for number in range(pairs)})
    data, behaviour = folder / f"data-{pairs}", BehaviourScorer(normal_paths())
    data.mkdir()
    for number in range(pairs):  # a camera needs the most memory once it has a behaviour model
        learned.save(learned.learned_path(data, f"pair-{number}"), GroundLearner(), behaviour)
    service = Service(folder, "serve", site, "--data", data)
    try:
        wait_for(lambda: len(service.alarms()) >= pairs)
        parent = psutil.Process(service.process.pid)
        processes = [parent, *parent.children()]
        for process in processes:
            process.cpu_percent()
        time.sleep(WATCH_S)
        cores = sum(process.cpu_percent() for process in processes) / 100
        dropped = sum(c["dropped"] for c in service.api.get("/status").json()["cameras"])
        answers = " / ".join(f"{_median_ms(service, route):.1f}" for route in ROUTES)
        memory = [process.memory_full_info() for process in processes]
    finally:
        service.stop()
    resident, shared_once = (sum(getattr(m, kind) for m in memory) / 1e6 for kind in ("rss", "pss"))
    return [pairs, f"{resident:.0f}", f"{shared_once:.0f}", f"{cores:.2f}", dropped, answers]


def _median_ms(service: Service, route: str) -> float:
    times_s = []
    for _ in range(20):
        time.sleep(0.1)
        times_s.append(service.api.get(route).raise_for_status().elapsed.total_seconds())
    return 1000 * statistics.median(times_s)


def main(data: Path) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        re_encode(data / "video/m3svd-smoke", folder)
        print_table(
            ["Pairs", "RSS, MB", "PSS, MB", "Cores", "Dropped", "Alarms / status / frame, ms"],
            (measure(folder, pairs) for pairs in (1, 10)),
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
