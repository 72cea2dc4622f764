"""Transactions on one SQLite file, from any thread, and many integers in or out at once."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias, cast
from urllib.parse import quote

import numpy as np

from imagehash_app.errors import LibraryBusy, LibraryError
from imagehash_app.store.faults import check_structure, explaining_faults

Connection: TypeAlias = sqlite3.Connection

BUSY_SECONDS = 30
SIDE_FILES = ("-wal", "-shm")


class _Makeshift(sqlite3.Connection):
    """Reads a file that cannot be written now. That may pass, so it serves one transaction."""


class Connections:
    """Lends each transaction a connection of its own, so that searches run beside a writer.

    A file of up to ``checked_bytes`` is checked for damage before the first write.
    """

    def __init__(self, path: Path, *, read_only: bool = False, checked_bytes: int = 0) -> None:
        self.path = path
        self._options = "mode=ro" if read_only else "mode=rwc"
        self._checked_bytes = checked_bytes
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
        with self.borrow(only_to_read=True) as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Commits, unless the block raises."""
        with self.borrow() as db:
            # A read that turns into a write fails at once if another writer got in between.
            db.execute("BEGIN IMMEDIATE")
            self._check_once(db)
            yield db
            db.commit()

    @contextmanager
    def borrow(self, only_to_read: bool = False) -> Iterator[Connection]:
        """A connection with no transaction open."""
        with explaining_faults(self.path):
            db = self._take() or self._connect(only_to_read)
            try:
                yield db
            finally:
                db.rollback()
                self._give_back(db)

    def start_log(self, page_size: int = 4096) -> None:
        """Switch to write-ahead logging, for which SQLite does not wait its turn by itself."""
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                with self.borrow() as db:
                    db.executescript(f"PRAGMA page_size = {page_size}; PRAGMA journal_mode = WAL")
                return
            except LibraryBusy:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def rewrite(self) -> None:
        """Write the file anew, so that nothing that was deleted stays in it or in its log."""
        with self.borrow() as db:
            db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().close()

    def _check_once(self, db: Connection) -> None:
        if self._checked_bytes:
            sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            if db.execute(sql).fetchone()[0] <= self._checked_bytes:
                check_structure(db, self.path)
            self._checked_bytes = 0

    def _take(self) -> Connection | None:
        with self._lock:
            if self._closed:
                raise LibraryError("The library has been closed.")
            return self._idle.pop() if self._idle else None

    def _give_back(self, db: Connection) -> None:
        with self._lock:
            if self._closed or isinstance(db, _Makeshift):
                db.close()
            else:
                self._idle.append(db)

    def _connect(self, only_to_read: bool) -> Connection:
        if os.path.isfile(self.path) and not is_writable(self.path):
            # Even a reader makes side files. They cannot be made in a read-only folder, and
            # beside a read-only file they would be read-only too, and outlast its protection.
            return self._open("mode=ro" if has_log(self.path) else "immutable=1", _Makeshift)
        try:
            return self._open(self._options)
        except sqlite3.Error as error:
            if not only_to_read or error.sqlite_errorcode != sqlite3.SQLITE_IOERR_SHMSIZE:
                raise
        # The disk has no room for the log's index, so SQLite is to keep that in memory.
        return self._open("mode=ro&readonly_shm=1", _Makeshift)

    def _open(self, options: str, kind: type[Connection] = sqlite3.Connection) -> Connection:
        db = sqlite3.connect(
            _uri(self.path, options),
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            factory=kind,
            uri=True,
        )
        try:
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            db.close()
            raise
        return db


def create_private(path: Path) -> None:
    """SQLite would make it for all to read. Its side files get the same permissions."""
    with suppress(OSError):  # SQLite then says why not.
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


def is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


def has_log(path: Path) -> bool:
    """The file is in use, or its last user did not close it."""
    return os.path.exists(f"{path}-wal")


def _uri(path: Path, options: str) -> str:
    """``Path.as_uri`` would make a host of a Windows share's server, which SQLite refuses."""
    return f"file:{quote(os.fsencode(path), safe='')}?{options}"


def integers(
    db: Connection, sql: str, values: Sequence[Any] | Mapping[str, Any] = ()
) -> np.ndarray:
    """Every value of every row, as one flat array."""
    return np.fromiter(chain.from_iterable(db.execute(sql, values)), dtype=np.int64)


def column(db: Connection, sql: str, values: Sequence[Any] | Mapping[str, Any] = ()) -> np.ndarray:
    """As ``integers``, for a query of one column and very many rows. SQLite joins them into one
    text, where row after row would each wait for the interpreter's lock."""
    joining = f"WITH found (number) AS ({sql}) SELECT group_concat(number) FROM found"
    return parsed(db.execute(joining, values).fetchone()[0])


_PARSED_AT_ONCE = 400_000


def parsed(joined: str | None) -> np.ndarray:
    """The integers of a ``group_concat``. It goes piece by piece, since numpy holds the GIL."""
    text, parts, start = joined or "", [np.empty(0, np.int64)], 0
    while start < len(text):
        end = text.find(",", start + _PARSED_AT_ONCE) % (len(text) + 1)  # Or else its end.
        parts.append(np.fromstring(text[start:end], dtype=np.int64, sep=","))
        start = end + 1
    return np.concatenate(parts)


def insert(db: Connection, sql: str, values: Sequence[Any]) -> int:
    """Returns the new row's id. Not for an upsert, which may add no row."""
    return cast(int, db.execute(sql, values).lastrowid)


def id_list(ids: Iterable[int]) -> str:
    """One parameter for ``json_each``. It has no length limit, and numpy integers stay numbers."""
    return json.dumps([int(each) for each in ids])
