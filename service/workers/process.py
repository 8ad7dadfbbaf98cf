"""A worker as the API process holds it. It imports little, so that one can be started first."""

import multiprocessing
import signal
from contextlib import suppress
from multiprocessing.connection import Connection


class WorkerProcess:
    """Loads its libraries at once, then waits to be sent its assignments and the detector."""

    def __init__(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        self.pipe, theirs = spawn.Pipe()
        self._process = spawn.Process(target=_begin, args=(theirs,))
        self._process.start()
        theirs.close()

    def close(self, allowance_s: float = 0.0) -> None:
        """Closing the pipe tells it to stop, and it is killed if it takes longer than this."""
        self.pipe.close()
        self._process.join(allowance_s)
        self._process.kill()
        self._process.join()


def _begin(pipe: Connection) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):  # the API process stops workers, in good order
        signal.signal(stop, signal.SIG_IGN)
    from service.workers.worker import work

    with suppress(EOFError):
        assignments, model = pipe.recv()
        work(assignments, model, pipe)
