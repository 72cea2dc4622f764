"""The lane for the user's own edits. Unlike a job or a read, an edit is never dropped."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from imagehash_app.gui.state import AppState

_log = logging.getLogger(__name__)


class Edits(QObject):
    """Work runs in the order that it was given, beside any long job. Callbacks run on the GUI
    thread."""

    _finished = Signal(object)

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._state = state
        self._thread = ThreadPoolExecutor(1, "edit")
        self._unfinished: list[Future] = []
        self._finished.connect(self._call, Qt.ConnectionType.QueuedConnection)
        # The previous library is closed by a chore that is queued just after this signal.
        state.library_changed.connect(lambda: state.jobs.tidy_up(self.barrier()))

    def submit(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], None],
        failed: Callable[[], None] = lambda: None,
    ) -> None:
        """The user is told of an error before ``failed`` is called."""
        self._unfinished.append(outcome := self._thread.submit(work))
        deliver = partial(self._deliver, outcome, done, failed)
        outcome.add_done_callback(lambda _: self._finished.emit(deliver))

    def barrier(self) -> Callable[[], None]:
        """A function that blocks until the edits given so far are written. For other threads."""
        return self._thread.submit(lambda: None).result

    def is_busy(self) -> bool:
        return bool(self._unfinished)

    def shutdown(self) -> None:
        """Blocks until every edit is written."""
        self._thread.shutdown()
        for error in filter(None, map(Future.exception, self._unfinished)):
            _log.error("An edit failed while the window closed: %s", error, exc_info=error)
        self._unfinished.clear()

    def _call(self, callback: Callable[[], None]) -> None:
        callback()

    def _deliver(
        self, outcome: Future, done: Callable[[Any], None], failed: Callable[[], None]
    ) -> None:
        if outcome not in self._unfinished:
            return
        self._unfinished.remove(outcome)
        if not self._unfinished:
            self._state.refresh()
        if error := outcome.exception():
            self._state.report(error)
            failed()
        else:
            done(outcome.result())
