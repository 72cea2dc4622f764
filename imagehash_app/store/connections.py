"""Transactions on one SQLite file, from any thread, with its faults put in plain words."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from imagehash_app.errors import LibraryBusy, LibraryDamaged, LibraryError

Connection: TypeAlias = sqlite3.Connection

BUSY_SECONDS = 30

_FAULTS: dict[int, tuple[type[LibraryError], str]] = {
    sqlite3.SQLITE_BUSY: (LibraryBusy, "Another program is writing to {path}. Try again later."),
    sqlite3.SQLITE_FULL: (
        LibraryError,
        "The disk that holds {path} is full. Free some space and try again; nothing is lost.",
    ),
    sqlite3.SQLITE_IOERR: (
        LibraryError,
        "The disk failed to read or write {path}. It may be full, over its quota or unplugged.",
    ),
    sqlite3.SQLITE_READONLY: (LibraryError, "{path} is read-only, so it cannot be changed."),
    sqlite3.SQLITE_CANTOPEN: (
        LibraryError,
        "{path} cannot be opened. Check its permissions, its folder's, and the disk's free space.",
    ),
    sqlite3.SQLITE_CORRUPT: (
        LibraryDamaged,
        "{path} is damaged. Restore it from a backup, or index your folders into a new library.",
    ),
    sqlite3.SQLITE_NOTADB: (LibraryDamaged, "{path} is not an image library, or it is damaged."),
}


@contextmanager
def explaining_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if primary_code not in _FAULTS:
            raise
        kind, message = _FAULTS[primary_code]
        raise kind(message.format(path=path)) from error


class Connections:
    """Lends each transaction a connection of its own, so that searches run beside a writer."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[Connection] = []
        self._lock = threading.Lock()
        self._closed = False
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise LibraryError(f"{path} cannot be created: {error.strerror}.") from error

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view of the file."""
        with self.borrow() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Commits, unless the block raises."""
        with self.borrow() as db:
            # A read that turns into a write fails at once if another writer got in between.
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.commit()

    @contextmanager
    def borrow(self) -> Iterator[Connection]:
        """A connection with no transaction open."""
        with explaining_faults(self.path):
            db = self._take()
            try:
                yield db
            finally:
                db.rollback()
                self._give_back(db)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().close()

    def _take(self) -> Connection:
        with self._lock:
            if self._closed:
                raise LibraryError("The library has been closed.")
            if self._idle:
                return self._idle.pop()
        return self._connect()

    def _give_back(self, db: Connection) -> None:
        with self._lock:
            if self._closed:
                db.close()
            else:
                self._idle.append(db)

    def _connect(self) -> Connection:
        db = sqlite3.connect(
            f"{self.path.as_uri()}?immutable=1" if self._is_frozen() else self.path,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA synchronous = NORMAL")
        except sqlite3.Error:
            db.close()
            raise
        return db

    def _is_frozen(self) -> bool:
        """In a read-only folder, SQLite cannot make the side files that even a reader needs."""
        has_log = os.path.exists(f"{self.path}-wal")
        return not os.access(self.path.parent, os.W_OK) and self.path.is_file() and not has_log
