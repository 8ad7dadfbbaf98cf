"""Options and displays that several commands share."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from rich.progress import Progress

DETECTOR_HELP = "`cnn`, `acf`, `hog`, or a model file: from `duskwatch train`, or a YOLO in ONNX."
PROVIDER_HELP = "The ONNX Runtime execution provider, such as `cuda` or `openvino`."
Detector = Annotated[str, Option(help=DETECTOR_HELP)]
Provider = Annotated[str, Option(help=PROVIDER_HELP)]
Threads = Annotated[int, Option(min=1, max=256, help="CPU threads.")]


def progress_bar() -> "Progress":
    """A bar that shows only on a terminal, and leaves nothing behind."""
    from rich.progress import Progress

    return Progress(transient=True, disable=not sys.stdout.isatty(), refresh_per_second=4)
