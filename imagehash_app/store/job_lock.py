"""Lets one job at a time scan or train a library, and one run its passes, in any process.

A lock is a transaction on an empty side file: the system frees it however its holder dies.
"""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path

from imagehash_app.errors import LibraryBusy, LibraryError
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store.connections import Connection, create_private, is_writable
from imagehash_app.store.faults import explaining_faults

PATIENCE_SECONDS = 10.0
_RETRY_SECONDS = 0.1
MAIN_LOCK, RUNNER_LOCK = "lock", "runner-lock"

_held: ContextVar[Path | None] = ContextVar("held", default=None)


class _Wanted(Exception):
    """A job is waiting for the lock."""


@contextmanager
def job_lock(library: Path, progress: ProgressCallback) -> Iterator[None]:
    """For scanning and training. While it waits, it asks background work to give way."""
    deadline = time.monotonic() + PATIENCE_SECONDS

    def wait(stage: Progress) -> None:
        if time.monotonic() > deadline:
            raise LibraryBusy(
                f"Another window or command is indexing or training {library}. "
                "Try again when it has finished."
            )
        os.utime(f"{library}-{MAIN_LOCK}")
        progress(stage)

    with _holding(library, wait):
        yield


def background_turn(library: Path, progress: ProgressCallback) -> AbstractContextManager[None]:
    """The job lock for a moment, however long a job keeps it first, unless this thread has it."""
    return nullcontext() if _held.get() == library else _holding(library, progress)


def giving_way(
    library: Path, progress: ProgressCallback, work: Callable[[ProgressCallback], None]
) -> None:
    """Do long background work under the job lock. Whenever a job wants the lock, the work is
    stopped through its progress callback, and started again after that job."""
    if _held.get() == library:
        return work(progress)

    def watch(last_asked: int, stage: Progress) -> None:
        if os.stat(f"{library}-{MAIN_LOCK}").st_mtime_ns != last_asked:
            raise _Wanted
        progress(stage)

    while True:
        with suppress(_Wanted), _holding(library, progress):
            return work(partial(watch, os.stat(f"{library}-{MAIN_LOCK}").st_mtime_ns))
        time.sleep(3 * _RETRY_SECONDS)


@contextmanager
def _holding(library: Path, wait: ProgressCallback) -> Iterator[None]:
    with closing(_open(library, MAIN_LOCK)) as lock:
        while not _acquire(lock, library):
            wait(Progress("Waiting for another window or command"))
        token = _held.set(library)
        try:
            yield
        finally:
            _held.reset(token)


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
        return sqlite3.connect(f"{library}-{name}", timeout=_RETRY_SECONDS, isolation_level=None)


def _acquire(lock: Connection, library: Path) -> bool:
    try:
        with explaining_faults(library):
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN IMMEDIATE")
    except LibraryBusy:
        return False
    return True
