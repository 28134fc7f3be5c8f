"""The one way that the dock runs slow work: in turn, on a thread worker, with a cancel token."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from qtpy.QtCore import QCoreApplication, QObject, Qt, QThreadPool, Signal
from superqt.utils import create_worker

from ..core.errors import SlideBankError, not_installed
from ..core.progress import Monitor, Progress

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Job:
    name: str
    work: Callable[[Monitor], Any]
    done: Callable[[Any], object]
    failed: Callable[[], object]
    saves: bool  # the user's work, which is quick and is never dropped
    cancel: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)


def ignore(*_: object) -> None:
    """For a result that nobody waits for."""


def explain(error: Exception) -> str:
    if isinstance(error, SlideBankError):
        return str(error)
    if isinstance(error, ModuleNotFoundError):
        return not_installed(error)
    logging.getLogger("napari_slidebank").error("Unexpected error", exc_info=error)
    return f"Something unexpected went wrong ({type(error).__name__}: {error}); napari's log has the details."


def _wind_up(queue: deque[Job]) -> list[Exception]:
    """Empty the queue: cancel what can be done again, and save the rest on this thread. Returns what failed."""
    jobs, errors = list(queue), list[Exception]()
    queue.clear()
    for job in jobs:
        if not job.saves:
            job.cancel.set()
        elif job is jobs[0]:
            job.ended.wait()
        else:
            try:
                job.work(Monitor())
            except Exception as error:
                errors.append(error)
    return errors


class Jobs(QObject):
    busy_changed = Signal(bool)
    reported = Signal(object)  # an Event of the running job
    failed = Signal(object)  # the exception
    _arrived = Signal(object, str, object)  # from the worker's thread: the job, what happened, and its value

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        queue = self._queue = deque[Job]()  # the first is running
        self._arrived.connect(self._receive, Qt.ConnectionType.QueuedConnection)

        def stop() -> None:  # holds no reference to this object, which is gone by then
            _wind_up(queue)

        self.destroyed.connect(stop)
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(stop)

    @property
    def busy(self) -> bool:
        return bool(self._queue)

    def run(
        self,
        name: str,
        work: Callable[[Monitor], T],
        done: Callable[[T], object] = ignore,
        failed: Callable[[], object] = ignore,
        *,
        saves: bool = False,
    ) -> None:
        """`work` must touch no widget or layer. `done` gets its result on the window's thread."""
        self._queue.append(Job(name, work, done, failed, saves))
        if len(self._queue) == 1:
            self._start()

    def request(self, work: Callable[[], T], done: Callable[[T], object] = ignore) -> None:
        """For work that shows no progress. It takes the place of any that has not begun."""
        self.cancel()
        self.run("", lambda _: work(), done)

    def stop(self) -> None:
        """Stop the running job at its next step, unless it saves. Those that wait go on."""
        if self._queue and not self._queue[0].saves:
            self._queue[0].cancel.set()

    def cancel(self) -> None:
        """Stop the running job at its next step, and forget those that wait, unless they save."""
        for index, job in enumerate(list(self._queue)):
            if not job.saves:
                job.cancel.set()
                if index:
                    self._queue.remove(job)

    def abandon(self) -> None:
        """Cancel, and drop whatever the running job still sends."""
        errors = _wind_up(self._queue)
        self.busy_changed.emit(False)
        for error in errors:
            self.failed.emit(error)

    def _start(self) -> None:
        self.busy_changed.emit(True)
        self.reported.emit(Progress(self._queue[0].name))
        if pool := QThreadPool.globalInstance():  # it has a thread for each core, and no queue may wait for another
            pool.setMaxThreadCount(max(pool.maxThreadCount(), pool.activeThreadCount() + 1))
        create_worker(self._work, self._queue[0], _start_thread=True)

    def _work(self, job: Job) -> None:
        def send(what: str, value: object) -> None:
            with suppress(RuntimeError):  # the dock has been closed
                self._arrived.emit(job, what, value)

        try:
            send("done", job.work(Monitor(lambda event: send("event", event), job.cancel)))
        except Exception as error:  # a worker would swallow a RuntimeError, and leave the dock busy for ever
            send("failed", error)
        finally:
            job.ended.set()

    def _receive(self, job: Job, what: str, value: Any) -> None:
        if not self._queue or job is not self._queue[0]:
            return
        if what == "event":
            self.reported.emit(value)
            return
        try:
            if what == "done":
                job.done(value)
            else:
                job.failed()
                self.failed.emit(value)
        finally:
            if job in self._queue:
                self._queue.popleft()
                if self._queue:
                    self._start()
                else:
                    self.busy_changed.emit(False)
