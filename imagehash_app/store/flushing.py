"""Keeps the library file whole by itself, for the backup programs that copy nothing else."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from imagehash_app.errors import LibraryError
from imagehash_app.store import settings
from imagehash_app.store.connections import Connection, Connections

FLUSH_SECONDS = 1.0


class FlushingConnections(Connections):
    """Moves each change from the log into the file, so that a copy of the file alone has it: the
    user's own work at once, and the rest within a moment."""

    def __init__(self, path: Path, checked_bytes: int) -> None:
        super().__init__(path, checked_bytes=checked_bytes)
        self._timer: threading.Timer | None = None
        self._is_due = self._is_closing = False
        self._flushed_work: int | None = None

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with super().write() as db:
            yield db
            work = settings.get(db, "work_revision")
        if work != self._flushed_work:
            self._flushed_work = work
            self._flush()
        else:
            self._flush_soon()

    def close(self) -> None:
        with self._lock:
            self._is_closing = True
        if timer := self._timer:
            timer.cancel()
            timer.join()
            self._flush()
        super().close()

    def _flush(self) -> None:
        """It waits for nobody, so a reader may keep it from finishing."""
        with suppress(LibraryError), self.borrow() as db:
            is_busy, logged, moved = db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
            if is_busy or moved < logged:
                self._flush_soon()

    def _flush_soon(self) -> None:
        def when_due() -> None:
            self._is_due = False
            self._flush()

        with self._lock:
            if not (self._is_due or self._is_closing):
                self._is_due = True
                self._timer = threading.Timer(FLUSH_SECONDS, when_due)
                self._timer.daemon = True
                self._timer.start()
