"""A worker process: it owns whole cameras, and lives as long as its pipe to the API process."""

import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NoReturn

from service.config.site import DetectorSettings
from service.weights import load_detector
from service.workers.entry import die_with_thread
from service.workers.messages import Assignment, FrameReply, FrameRequest, FromWorker
from service.workers.watcher import Watcher

STATUS_EVERY_S = 0.5


def work(assignments: Sequence[Assignment], model: DetectorSettings, pipe: Connection) -> NoReturn:
    threading.excepthook = die_with_thread
    sending = threading.Lock()

    def send(message: FromWorker) -> None:
        with sending, suppress(OSError):  # the loop below notices a closed pipe
            pipe.send(message)

    detector = load_detector(model.detector, provider=model.provider)
    background = ThreadPoolExecutor(1, initializer=_yield_to_frames)
    watchers = {a.name: Watcher(a, detector, send, background) for a in assignments}
    for watcher in watchers.values():
        threading.Thread(target=watcher.watch, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            for watcher in watchers.values():
                watcher.report_status()
            due_s = time.monotonic() + STATUS_EVERY_S
            while (wait_s := due_s - time.monotonic()) > 0 and pipe.poll(wait_s):
                request: FrameRequest = pipe.recv()
                send(FrameReply(request.camera, watchers[request.camera].live_frame()))
    for watcher in watchers.values():
        background.submit(watcher.save)
    background.shutdown()
    os._exit(0)  # decoder threads may be blocked on the network


def _yield_to_frames() -> None:
    os.nice(10)  # on Linux, this thread alone
