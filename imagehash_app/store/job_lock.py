"""Lets one long job of a kind run on a library at a time, across threads and processes.

A lock is a transaction on an empty side file: the system frees it however its holder dies.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from imagehash_app.errors import LibraryBusy, LibraryError
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store.connections import Connection, create_private, is_writable
from imagehash_app.store.faults import explaining_faults

PATIENCE_SECONDS = 10.0
MAIN_LOCK = "lock"


@contextmanager
def job_lock(library: Path, progress: ProgressCallback, name: str = MAIN_LOCK) -> Iterator[None]:
    with closing(_open(library, name)) as lock:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not _acquire(lock, library):
            if time.monotonic() > deadline:
                raise LibraryBusy(
                    f"Another window or command is indexing or training {library}. "
                    "Try again when it has finished."
                )
            progress(Progress("Waiting for another window or command"))
        yield


@contextmanager
def lock_if_free(library: Path, name: str) -> Iterator[bool]:
    """Gives whether the lock is held, for work that can as well be left to its holder."""
    with closing(_open(library, name)) as lock:
        yield _acquire(lock, library)


def _open(library: Path, name: str) -> Connection:
    if not is_writable(library):
        raise LibraryError(f"{library} is read-only, or gone, so it cannot be changed.")
    create_private(Path(f"{library}-{name}"))
    with explaining_faults(library):
        return sqlite3.connect(f"{library}-{name}", timeout=0.1, isolation_level=None)


def _acquire(lock: Connection, library: Path) -> bool:
    try:
        with explaining_faults(library):
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN IMMEDIATE")
    except LibraryBusy:
        return False
    return True
