"""`track`: the tracker alone."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from service.errors import InputError

LOWEST_FPS, HIGHEST_FPS = 0.1, 1000


def track(
    detections: Annotated[Path, Argument(metavar="DET", help="Detections in MOT format.")],
    fps: Annotated[float, Option(help="The video's frames a second.")],
    out: Annotated[Path, Option(help="The MOT file to write.", dir_okay=False)],
) -> None:
    """Link detections into tracks."""
    from service.tracking import track_file

    if not LOWEST_FPS <= fps <= HIGHEST_FPS:
        raise InputError(f"--fps must be from {LOWEST_FPS} to {HIGHEST_FPS}, not {fps:g}")
    tracked = track_file(detections, fps, out)
    for notice in tracked.notices:
        print(notice)
    print(f"Detections: {tracked.detections}. Tracks: {tracked.tracks}. The tracks are in {out}")
