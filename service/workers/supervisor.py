"""Starts the workers, listens to them, and replaces any that dies or hangs."""

import logging
import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection

from service.config.site import DetectorSettings
from service.records import ASSUMED_REGISTERED, CameraStatus, LiveFrame, fault, now
from service.store.alarms import AlarmStore
from service.workers.entry import die_with_thread
from service.workers.messages import (
    FAULT,
    AllClear,
    Assignment,
    FrameReply,
    FrameRequest,
    FromWorker,
    Report,
)
from service.workers.process import WorkerProcess
from service.workers.recorder import Recorder

# A worker costs some 150 MB before its first camera, so small sites share one.
CAMERAS_PER_WORKER = 4
HUNG_AFTER_S, START_ALLOWANCE_S = 10.0, 60.0
RESTART_AFTER_S = 1.0
STOP_ALLOWANCE_S = 5.0
MARK_WATCHED_EVERY_S = 2.0
WORKER_FAULT = f"{FAULT}worker"
log = logging.getLogger(__name__)


class Supervisor:
    """The API process's view of the cameras. `first` is a worker that has a head start."""

    def __init__(
        self,
        assignments: Sequence[Assignment],
        model: DetectorSettings,
        store: AlarmStore,
        first: WorkerProcess,
    ) -> None:
        self._model, self._store, self.recorder = model, store, Recorder(store)
        self._statuses = {assignment.name: assignment.idle_status() for assignment in assignments}
        workers = min(-(-len(assignments) // CAMERAS_PER_WORKER), os.cpu_count() or 1)
        self._threads = [
            threading.Thread(
                target=self._supervise, args=(assignments[index::workers], None if index else first)
            )
            for index in range(workers)
        ] + [threading.Thread(target=self._keep_store_current)]
        self._pipes: dict[str, Connection] = {}
        self._requests: dict[str, Future[LiveFrame | None]] = {}
        self._sending = threading.Lock()
        self._stopping = threading.Event()

    def start(self) -> None:
        threading.excepthook = die_with_thread
        for incident in self._store.open_incidents():
            if incident.camera not in self._statuses:
                self.recorder.record(AllClear(incident.camera, incident.key, now()))
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def has_camera(self, name: str) -> bool:
        return name in self._statuses

    def statuses(self) -> list[CameraStatus]:
        faults: dict[str, list[str]] = {name: [] for name in self._statuses}
        for incident in self._store.open_incidents():
            if incident.key.startswith(FAULT) and incident.camera in faults:
                faults[incident.camera].append(incident.alarm.reason)
        return [s.model_copy(update={"faults": faults[s.name]}) for s in self._statuses.values()]

    def request_frame(self, camera: str) -> Future[LiveFrame | None]:
        """Callers share one request for each camera, so a hung worker's pipe cannot fill."""
        with self._sending:
            if camera in self._requests:
                return self._requests[camera]
            future = Future[LiveFrame | None]()
            future.set_running_or_notify_cancel()  # no one caller may cancel it
            if pipe := self._pipes.get(camera):
                self._requests[camera] = future
                with suppress(OSError):  # the worker has died, and its supervisor will answer
                    pipe.send(FrameRequest(camera))
            else:
                future.set_result(None)
            return future

    def _answer(self, camera: str, frame: LiveFrame | None) -> None:
        with self._sending:
            if future := self._requests.pop(camera, None):
                future.set_result(frame)

    def _supervise(self, assignments: Sequence[Assignment], ready: WorkerProcess | None) -> None:
        while not self._stopping.is_set():
            worker, ready = ready or WorkerProcess(), None
            resumed = [self._resumed(assignment) for assignment in assignments]
            with suppress(EOFError, OSError):
                worker.pipe.send((resumed, self._model))
                self._listen(worker.pipe)
            with self._sending:
                for assignment in assignments:
                    self._pipes.pop(assignment.name, None)
            for assignment in assignments:
                self._answer(assignment.name, None)
            worker.close(STOP_ALLOWANCE_S if self._stopping.is_set() else 0)
            if not self._stopping.is_set():
                reason = "The process that watches this camera stopped, and is being restarted."
                for assignment in assignments:
                    self._statuses[assignment.name] = assignment.idle_status()
                    self.recorder.record(Report(WORKER_FAULT, fault(assignment.name, reason)))
                self._stopping.wait(RESTART_AFTER_S)

    def _listen(self, pipe: Connection) -> None:
        deadline_s = time.monotonic() + START_ALLOWANCE_S
        while not self._stopping.is_set() and time.monotonic() < deadline_s:
            if pipe.poll(0.2):
                self._handle(pipe.recv(), pipe)
                deadline_s = time.monotonic() + HUNG_AFTER_S

    def _handle(self, message: FromWorker, pipe: Connection) -> None:
        if isinstance(message, FrameReply):
            self._answer(message.camera, message.frame)
        elif isinstance(message, CameraStatus):
            before, self._statuses[message.name] = self._statuses[message.name], message
            self._pipes[message.name] = pipe
            if message.live and not before.live:
                self.recorder.record(AllClear(message.name, WORKER_FAULT, now()))
            if message.alignment == "assumed" and before.alignment != "assumed":
                log.info("%s: %s", message.name, ASSUMED_REGISTERED)
        else:
            self.recorder.record(message)

    def _resumed(self, assignment: Assignment) -> Assignment:
        own = [i for i in self._store.open_incidents() if i.camera == assignment.name]
        watched_at = min(
            (i.watched_at for i in own if i.alarm.kind != "fault"), default=time.time()
        )
        people = {incident.key: incident.alarm.people for incident in own}
        unwatched_s = abs(time.time() - watched_at)
        return replace(assignment, people_by_incident=people, unwatched_s=unwatched_s)

    def _keep_store_current(self) -> None:
        while not self._stopping.wait(MARK_WATCHED_EVERY_S):
            self.recorder.flush([s.name for s in self._statuses.values() if s.live])
