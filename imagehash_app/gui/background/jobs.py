"""Work away from the GUI thread. Every callback given here runs back on the GUI thread."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from imagehash_app.errors import AppError
from imagehash_app.gui.wording import as_text
from imagehash_app.progress import Cancelled, Progress, ProgressCallback

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")
_SECONDS_BETWEEN_REPORTS = 0.08
_SECONDS_UNSEEN = 3.0


def explain(error: BaseException) -> str:
    """Log an error in full, and return the sentence that the user sees."""
    _log.error("%s", error, exc_info=error)
    if isinstance(error, AppError):
        return as_text(str(error))
    cause = (as_text(str(error)) or type(error).__name__).rstrip(".")
    return f"Something went wrong: {cause}. Help > Show Log has the details."


def or_reason(work: Callable[..., _Result], *arguments: Any) -> _Result | str:
    """The result, or the sentence for any error, so that a page never waits for ever."""
    try:
        return work(*arguments)
    except Cancelled:
        raise
    except Exception as error:
        return explain(error)


def log_failure(outcome: Future) -> None:
    """For work whose result nobody waits for any more, so that its error is not lost."""
    error = None if outcome.cancelled() else outcome.exception()
    if error and not isinstance(error, Cancelled):
        _log.error("Work in the background failed: %s", error, exc_info=error)


class Lane(QObject):
    failed = Signal(object)
    """The exception that some work raised."""
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._closed = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _post(self, callback: Callable[..., None], *arguments: Any) -> None:
        self._posted.emit(partial(callback, *arguments))

    def _when_done(self, outcome: Future, deliver: Callable[..., None], *arguments: Any) -> None:
        """``deliver`` gets the outcome last. Once the window closes, an error is only logged."""
        post = partial(self._post, deliver, *arguments)
        outcome.add_done_callback(lambda _: (log_failure if self._closed else post)(outcome))

    def _call(self, callback: Callable[[], None]) -> None:
        if not self._closed:
            callback()

    def _hand_over(self, outcome: Future, done: Callable[[Any], None]) -> None:
        error = outcome.exception()
        if error is None:
            done(outcome.result())
        else:
            self.failed.emit(error)


class ReadLane(Lane):
    """Short reads. Each topic has a thread, so that a slow preview never delays a search."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._threads: dict[str, ThreadPoolExecutor] = {}
        self._latest: dict[str, Future] = {}

    def ask(self, topic: str, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        """Pass the result of ``work`` to ``done``, unless the topic is asked again first."""
        if self._closed:
            return
        self.drop(topic)
        self._latest[topic] = answer = self._thread_for(topic).submit(work)
        self._when_done(answer, self._deliver, topic, done)

    def prepare(self, work: Callable[[], object], after: Event | None = None) -> Future:
        """Do ahead what a later read would wait for. If it fails, that read will tell the user."""
        thread = self._thread_for(work.__name__)
        if after:
            thread.submit(after.wait)
        outcome = thread.submit(work)
        outcome.add_done_callback(log_failure)
        return outcome

    def when_answered(self, topic: str, then: Callable[[], None]) -> None:
        """At once, if nothing is asked. Otherwise in any thread."""
        if answer := self._latest.get(topic):
            answer.add_done_callback(lambda _: then())
        else:
            then()

    def drop(self, topic: str) -> None:
        if answer := self._latest.pop(topic, None):
            answer.cancel()

    def drop_all(self) -> list[Future]:
        """Drop every question. The futures end once no read is left running."""
        for topic in list(self._latest):
            self.drop(topic)
        return [thread.submit(lambda: None) for thread in self._threads.values()]

    def is_busy(self) -> bool:
        return bool(self._latest)

    def shutdown(self) -> None:
        self._closed = True
        self.drop_all()
        for thread in self._threads.values():
            thread.shutdown()

    def _thread_for(self, topic: str) -> ThreadPoolExecutor:
        if topic not in self._threads:
            self._threads[topic] = ThreadPoolExecutor(1, f"read-{topic}")
        return self._threads[topic]

    def _deliver(self, topic: str, done: Callable[[Any], None], answer: Future) -> None:
        if self._latest.get(topic) is answer:
            del self._latest[topic]
            self._hand_over(answer, done)
        else:
            log_failure(answer)


@dataclass(eq=False)
class Job:
    """Long work. ``title`` stands in for the stage until the work reports one."""

    title: str
    work: Callable[[ProgressCallback], Any]
    done: Callable[[Any], None]
    indexes: bool = False
    cancelled: threading.Event = field(default_factory=threading.Event)


class JobQueue(Lane):
    """Long jobs, one at a time, in the order that they were asked for."""

    changed = Signal()
    """A job was added or cancelled, or it ended."""
    progressed = Signal(object)
    stopped = Signal(object)
    """The job that ended early because it was cancelled."""
    ended = Signal()
    started = Signal(object)
    """The job that the user has just asked for."""
    interrupted = Signal(object)
    """The job that the user has just cancelled."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.pending: list[Job] = []
        """The running job, then those that wait."""
        self._quiet: Job | None = None
        self._quiet_since = 0.0
        self._thread = ThreadPoolExecutor(1, "job")
        self._reported = ("", 0.0)

    def start(self, job: Job) -> None:
        self._stop_quiet_job()
        self.pending.append(job)
        self._when_done(self._thread.submit(self._run, job), self._finish, job)
        self.started.emit(job)
        self.changed.emit()

    def start_quietly(self, job: Job, failed: Callable[[BaseException], None]) -> None:
        """Run, when idle, a job that nobody asked for. It is shown only if it turns out to have
        much to do, and gives way to any other: ``failed`` then gets ``Cancelled``."""
        self._quiet, self._quiet_since = job, time.monotonic()
        self._when_done(self._thread.submit(self._run, job), self._finish_quietly, job, failed)

    def is_idle(self) -> bool:
        return not self.pending and self._quiet is None

    def tidy_up(self, chore: Callable[[], object]) -> None:
        """Run a chore after the pending jobs. It is not shown and cannot be cancelled."""
        self._thread.submit(chore).add_done_callback(log_failure)

    def barrier(self) -> Callable[[], None]:
        """A function that blocks until the jobs given so far have ended. For other threads."""
        return self._thread.submit(lambda: None).result

    def cancel(self, *jobs: Job) -> None:
        for job in jobs:
            job.cancelled.set()
        self.changed.emit()

    def cancel_running(self) -> None:
        for job in self.pending[:1]:
            self.interrupted.emit(job)
            self.cancel(job)

    def cancel_all(self) -> None:
        self._stop_quiet_job()
        self.cancel(*self.pending)

    def shutdown(self) -> None:
        self._closed = True
        self.cancel_all()
        self._thread.shutdown()

    def _stop_quiet_job(self) -> None:
        if self._quiet:
            self._quiet.cancelled.set()

    def _run(self, job: Job) -> Any:
        self._report(job, Progress(job.title))
        return job.work(partial(self._report, job))

    def _report(self, job: Job, progress: Progress) -> None:
        if job.cancelled.is_set():
            raise Cancelled
        stage, when = self._reported
        now = time.monotonic()
        if progress.stage != stage or now - when >= _SECONDS_BETWEEN_REPORTS:
            self._reported = (progress.stage, now)
            self._post(self._show_progress, job, progress)

    def _show_progress(self, job: Job, progress: Progress) -> None:
        has_much_to_do = progress.total and time.monotonic() - self._quiet_since > _SECONDS_UNSEEN
        if job is self._quiet and has_much_to_do and not self.pending:
            self.pending.append(job)
            self.changed.emit()
        if job in self.pending:
            self.progressed.emit(progress)

    def _finish_quietly(
        self, job: Job, failed: Callable[[BaseException], None], outcome: Future
    ) -> None:
        self._quiet = None
        if job in self.pending:
            self.pending.remove(job)
            if isinstance(outcome.exception(), Cancelled):
                self.stopped.emit(job)
            self.changed.emit()
        if error := outcome.exception():
            failed(error)
        else:
            job.done(outcome.result())

    def _finish(self, job: Job, outcome: Future) -> None:
        self.pending.remove(job)
        # A job that was cancelled too late to stop has done its work, and is reported as done.
        if isinstance(outcome.exception(), Cancelled):
            self.stopped.emit(job)
        else:
            self._hand_over(outcome, job.done)
        self.ended.emit()
        self.changed.emit()
