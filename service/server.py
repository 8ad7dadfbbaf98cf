"""`duskwatch serve`: wires the store, the workers and the API together, and listens."""

import errno
import fcntl
import logging
import multiprocessing
import os
import signal
import socket
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import uvicorn

from service.api.access import Access, stored_token
from service.api.app import create_app
from service.api.guards import LARGEST_BODY_BYTES
from service.config.site import DetectorSettings, Site
from service.errors import InputError
from service.store.alarms import AlarmStore
from service.workers.entry import check_detector, check_files
from service.workers.messages import Assignment
from service.workers.process import WorkerProcess
from service.workers.supervisor import Supervisor

TOKEN_VARIABLE = "DUSKWATCH_TOKEN"
SHIPPED = DetectorSettings()


def serve_site(site: Site, data: Path, host: str, port: int, worker: WorkerProcess) -> None:
    model = DetectorSettings(detector=site.detector, provider=site.provider)
    recorded = [settings for settings in site.cameras.values() if settings.files]
    # A bad file, unlike a camera that is down, will not mend itself, so it stops the start.
    if recorded or model != SHIPPED:
        # In a process of its own, so that this one never holds the video or model libraries.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            list(pool.map(check_files, recorded))
            if model != SHIPPED:
                pool.submit(check_detector, model).result()
    assignments = [Assignment(name, each, data) for name, each in site.cameras.items()]
    serve(assignments, data, host, port, worker, model)


def serve(
    assignments: Sequence[Assignment],
    data: Path,
    host: str,
    port: int,
    worker: WorkerProcess,
    model: DetectorSettings = SHIPPED,
    simulated: bool = False,
) -> None:
    """Run until interrupted."""
    with _listen(host, port) as listener, _own(data), closing(AlarmStore(data)) as store:
        given_token = os.environ.get(TOKEN_VARIABLE, "").strip()
        access = Access(given_token or stored_token(data / "token"))
        app = create_app(store, Supervisor(assignments, model, store, worker), access, simulated)
        address = _address_of(listener)
        if simulated:
            print(f"The dashboard, signed in: {address}/#code={access.issue('link')}", flush=True)
        else:
            print(f"The dashboard: {address}/", flush=True)
        print(f"The token is in {TOKEN_VARIABLE if given_token else data / 'token'}", flush=True)
        logging.basicConfig(format="%(asctime)s %(message)s")
        logging.getLogger("service").setLevel(logging.INFO)
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws_max_size=LARGEST_BODY_BYTES,
            timeout_graceful_shutdown=2,
        )
        # uvicorn raises the signal again once it has stopped; this lets the clean-up run.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is already in use: choose another with --port") from None
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def _address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def _own(data: Path) -> Iterator[None]:
    """Hold the data folder's lock, which the system lets go however the process ends."""
    data.mkdir(0o700, parents=True, exist_ok=True)
    with (data / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another Duskwatch is using {data}: choose another with --data"
            ) from None
        yield
