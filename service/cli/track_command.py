"""`track`: the tracker alone."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from service.cli.presenting import frame_rate


def track(
    detections: Annotated[Path, Argument(metavar="DET", help="Detections in MOT format.")],
    fps: Annotated[float, Option(help="The video's frames a second.", callback=frame_rate)],
    out: Annotated[Path, Option(help="The MOT file to write.", dir_okay=False)],
) -> None:
    """Link detections into tracks."""
    from service.tracking import track_file

    tracked = track_file(detections, fps, out)
    for notice in tracked.notices:
        print(notice)
    print(f"Detections: {tracked.detections}. Tracks: {tracked.tracks}. The tracks are in {out}")
