"""`detect`: find people in folders of still pictures."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from service.cli.presenting import Detector, Provider, Threads, progress_bar
from service.errors import as_input_error


def detect(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="Holds rgb/, thermal/ or both, paired by file stem.")
    ],
    out: Annotated[Path, Option(help="The COCO results file to write.", dir_okay=False)],
    use: Annotated[Literal["rgb", "thermal", "both"], Option(help="The sensors to use.")] = "both",
    detector: Detector = "cnn",
    provider: Provider = "cpu",
    threads: Threads = 1,
) -> None:
    """Find people of any size in still pictures."""
    from models import datasets
    from models.scoring import average_precision
    from service.stills import coco_results, detect_stills
    from service.weights import load_detector

    labelled = (folder / datasets.LABELS_FILE).exists()
    read = datasets.read_stills if labelled else datasets.list_stills
    with as_input_error(datasets.DatasetError):
        stills = read(folder, ("rgb", "thermal") if use == "both" else (use,))
    found = detect_stills(stills, load_detector(detector, threads, provider))
    out.parent.mkdir(parents=True, exist_ok=True)
    results = []
    try:
        with as_input_error(datasets.DatasetError), progress_bar() as progress:
            for result in progress.track(found, len(stills), description="Detecting"):
                results.append(result)
    finally:
        out.write_text(json.dumps(coco_results(results)), "utf-8")
    faults = [fault for still in stills for fault in still.faults]
    faults += [fault for still in stills if labelled for fault in datasets.label_faults(still)]
    if faults:
        print(f"Warning: {datasets.name_faults(faults)}", file=sys.stderr)
    print(f"Wrote the detections in {len(results)} pictures to {out}")
    if any(len(still.people_xyxy) for still in stills):
        print(f"AP50 against labels.json: {100 * average_precision(results):.1f}")
