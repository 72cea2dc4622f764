"""Decides what to rescan, and when, so that an open library follows the disk."""

import logging
import os
import time
from bisect import bisect_left
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from imagehash_app.library import locations
from imagehash_app.library.folders.listener import News, listen
from imagehash_app.library.workers.pool import WorkerPool
from imagehash_app.records import Status

RETRY_SECONDS = 5.0
_RESTART_SECONDS = 60.0
_LONGEST_REST_SECONDS = 10.0
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RescanPace:
    """How long to wait between sweeps: at least ``seconds``, and ``factor`` times their cost."""

    seconds: float
    factor: float


UNWATCHED = RescanPace(5, 20)
# A network drive accepts watches and then tells of no other machine's changes.
WATCHED = RescanPace(60, 200)


@dataclass
class _Sweep:
    """The periodic rescans of one root."""

    ended: float
    cost: float = 0.0
    found_unheard_changes: bool = False


@dataclass(frozen=True)
class Rescan:
    paths: frozenset[Path]
    is_sweep: bool = False
    """No event asked for it."""


class Schedule:
    """Gathers changes into one rescan at a time, and sweeps each root now and then."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.unwatched: set[Path] = set()
        self._clock = clock
        self._changed: set[Path] = set()
        self._sweeps: dict[Path, _Sweep] = {}
        self._rest_until = 0.0

    def set_roots(self, roots: Iterable[Path]) -> None:
        self._sweeps = {root: self._sweeps.get(root) or _Sweep(self._clock()) for root in roots}

    def note(self, changed: Iterable[Path]) -> None:
        self._changed.update(changed)

    def take(self) -> Rescan | None:
        """The rescan that is due. Answer it with ``finished`` or ``postpone``."""
        now = self._clock()
        if now < self._rest_until:
            return None
        if self._changed:
            paths, self._changed = frozenset(self._changed), set()
            return Rescan(paths)
        root = min(self._sweeps, key=self._next_sweep, default=None)
        return Rescan(frozenset([root]), True) if root and self._next_sweep(root) <= now else None

    def finished(self, rescan: Rescan, seconds: float, found_changes: bool) -> None:
        now = self._clock()
        # A folder that never stops changing must not keep the disk busy all the time.
        self._rest_until = now + min(seconds, _LONGEST_REST_SECONDS)
        for root in rescan.paths & self._sweeps.keys():
            sweep = self._sweeps[root]
            sweep.ended = now
            if not found_changes:  # Otherwise the time went on decoding, which will not recur.
                sweep.cost = seconds
            elif rescan.is_sweep:
                sweep.found_unheard_changes = True

    def postpone(self, rescan: Rescan, seconds: float = RETRY_SECONDS) -> None:
        self._rest_until = self._clock() + seconds
        if not rescan.is_sweep:
            self.note(rescan.paths)

    def _next_sweep(self, root: Path) -> float:
        sweep = self._sweeps[root]
        pace = UNWATCHED if root in self.unwatched or sweep.found_unheard_changes else WATCHED
        return sweep.ended + max(pace.seconds, pace.factor * sweep.cost)


class Watcher:
    """Feeds a schedule with what happens on the disk. No call waits for the disk."""

    def __init__(self) -> None:
        self.schedule = Schedule()
        self._status: Status | None = None
        self._folders: set[Path] = set()
        self._pool = WorkerPool(1)
        self._answer: Future[News] | None = None
        self._restart_at = 0.0
        own = (locations.config_folder(), locations.log_folder())
        self._own = {*locations.own_folders(), *(os.fsencode(os.path.realpath(p)) for p in own)}

    def aim(self, status: Status, folders: Iterable[Path]) -> None:
        """Say what the library covers now. ``folders`` are those that hold images."""
        self._status, self._folders = status, set(folders)
        self.schedule.set_roots(status.folders)

    def poll(self) -> None:
        """Take in the news. Call it a few times a second."""
        status = self._status
        if status is None or (self._answer and not self._answer.done()):
            return
        answer, self._answer = self._answer, None
        if answer and (error := answer.exception()):
            _log.warning("The watcher stopped. Folders are rescanned instead.", exc_info=error)
            self.schedule.unwatched = set(status.folders)
            self._restart_at = time.monotonic() + _RESTART_SECONDS
        elif answer:
            self._take_in(answer.result(), status)
        # Once begun, the calls go on: one with no folders lets go of the last root's watches.
        is_needed = status.folders or answer
        if is_needed and time.monotonic() >= self._restart_at:
            self._answer = self._pool.submit(listen, {*status.folders, *status.offline})

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _take_in(self, news: News, status: Status) -> None:
        for folder in news.unwatched.keys() - self.schedule.unwatched:
            _log.warning("%r cannot be watched: %r", str(folder), news.unwatched[folder])
        self.schedule.unwatched = set(news.unwatched)
        gone = {path for path in news.vanished if path in self._folders or _skips_in(status, path)}
        avoided = tuple(_as_folder(path) for path in (*self._own, *map(bytes, status.excluded)))
        self.schedule.note(
            path for path in news.changed | gone if not _as_folder(path).startswith(avoided)
        )


def _as_folder(path: Path | bytes) -> bytes:
    return os.path.join(bytes(path), b"")


def _skips_in(status: Status, folder: Path) -> bool:
    """Whether it holds a skipped file. They are sorted by path."""
    below = _as_folder(folder)
    first = bisect_left(status.skipped, below, key=lambda file: bytes(file.path))
    return any(bytes(file.path).startswith(below) for file in status.skipped[first : first + 1])
