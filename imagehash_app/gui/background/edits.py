"""The lane for the user's own edits. Unlike a job or a read, an edit is never dropped."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from imagehash_app.gui.background.jobs import Lane, log_failure


class Edits(Lane):
    """Work runs in the order that it was given, beside any long job."""

    written = Signal()
    """The last waiting edit has ended."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, "edit")
        self._unfinished: list[Future] = []

    def submit(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], None],
        failed: Callable[[], None] = lambda: None,
    ) -> None:
        """The user is told of an error before ``failed`` is called."""
        self._unfinished.append(outcome := self._thread.submit(work))
        outcome.add_done_callback(partial(self._post, self._deliver, done, failed))

    def barrier(self) -> Callable[[], None]:
        """A function that blocks until the edits given so far are written. For other threads."""
        return self._thread.submit(lambda: None).result

    def is_busy(self) -> bool:
        return bool(self._unfinished)

    def shutdown(self) -> None:
        """Blocks until every edit is written."""
        self._closed = True
        self._thread.shutdown()
        while self._unfinished:
            log_failure(self._unfinished.pop())

    def _deliver(
        self, done: Callable[[Any], None], failed: Callable[[], None], outcome: Future
    ) -> None:
        self._unfinished.remove(outcome)
        if not self._unfinished:
            self.written.emit()
        self._hand_over(outcome, done)
        if outcome.exception():
            failed()
