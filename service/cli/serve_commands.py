"""`serve` and `demo`: the live service."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from service.workers.process import WorkerProcess

DEFAULT_PORT = 8470
Port = Annotated[int, Option(min=0, max=65535, help="The port to listen on; 0 takes a free one.")]


def serve(
    site: Annotated[Path, Argument(metavar="SITE.YAML", help="The site's cameras and rules.")],
    port: Port = DEFAULT_PORT,
    data: Annotated[
        Path | None,
        Option(
            help="The folder for alarms and learned state.",
            show_default="duskwatch-data, beside the site file",
            file_okay=False,
        ),
    ] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
) -> None:
    """Watch a site's cameras, and serve the dashboard and the API."""
    with closing(WorkerProcess()) as worker:  # it loads its libraries while this process does
        from service.config.reading import read_site
        from service.server import serve_site

        serve_site(read_site(site), data or site.parent / "duskwatch-data", host, port, worker)


def demo(port: Port = DEFAULT_PORT) -> None:
    """Run the whole service on a simulated rail platform."""
    with closing(WorkerProcess()) as worker:
        from service.demo.launch import serve_demo

        serve_demo(port, worker)
