"""Options and displays that several commands share."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from service.errors import InputError

if TYPE_CHECKING:
    from rich.progress import Progress

DETECTOR_HELP = "`cnn`, `acf`, `hog`, or a model file: from `duskwatch train`, or a YOLO in ONNX."
PROVIDER_HELP = "The ONNX Runtime execution provider, such as `cuda` or `openvino`."
Detector = Annotated[str, Option(help=DETECTOR_HELP)]
Provider = Annotated[str, Option(help=PROVIDER_HELP)]
Threads = Annotated[int, Option(min=1, max=256, help="CPU threads.")]
LOWEST_VIDEO_FPS, HIGHEST_VIDEO_FPS = 0.1, 1000


def frame_rate(fps: float | None) -> float | None:
    """Checks the `--fps` that turns a MOT file's frame numbers into times."""
    if fps is not None and not LOWEST_VIDEO_FPS <= fps <= HIGHEST_VIDEO_FPS:
        raise InputError(f"--fps must be {LOWEST_VIDEO_FPS} to {HIGHEST_VIDEO_FPS}, not {fps:g}")
    return fps


def progress_bar() -> "Progress":
    """A bar that shows only on a terminal, and leaves nothing behind."""
    from rich.progress import Progress

    return Progress(transient=True, disable=not sys.stdout.isatty(), refresh_per_second=4)
