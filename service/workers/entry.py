"""Where a worker starts. It stands alone so that neither process loads the other's libraries."""

from collections.abc import Sequence
from multiprocessing.connection import Connection

from service.workers.messages import Assignment


def start_worker(assignments: Sequence[Assignment], pipe: Connection) -> None:
    from service.workers.worker import work

    work(assignments, pipe)
