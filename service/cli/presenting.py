"""Options and displays that several commands share."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from rich.progress import Progress

Detector = Annotated[str, Option(help="`cnn`, or a model file made by `duskwatch train`.")]
Threads = Annotated[int, Option(min=1, max=256, help="CPU threads.")]


def progress_bar() -> "Progress":
    """A bar that shows only on a terminal, and leaves nothing behind."""
    from rich.progress import Progress

    return Progress(transient=True, disable=not sys.stdout.isatty(), refresh_per_second=4)
