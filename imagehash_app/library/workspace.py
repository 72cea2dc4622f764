"""What the use cases of one open library share."""

import os
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, TypeVar

from imagehash_app.errors import UnreadableImage
from imagehash_app.library import locations
from imagehash_app.library.workers.pool import WorkerCrashed, WorkerPool, WorkerTimedOut
from imagehash_app.store import settings
from imagehash_app.store.migrations import open_library
from imagehash_app.store.thumbnails import ThumbnailCache

T = TypeVar("T")

# Beyond this, the disk and the single writer are the limit, and more workers only cost memory.
MAX_DEFAULT_WORKERS = 16


class Workspace:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.store = open_library(path)
        try:
            with self.store.read() as db:
                identity = settings.get(db, "identity")
        except BaseException:
            self.store.close()
            raise
        self.thumbnails = ThumbnailCache(locations.cache_folder() / f"thumbnails-{identity}.db")
        self.workers = min(_usable_cores(), MAX_DEFAULT_WORKERS)
        self._decoders = WorkerPool(2, low_priority=False)

    def executor(self) -> Executor:
        """Workers for one long job."""
        return WorkerPool(self.workers)

    def decode(self, task: Callable[..., T], *arguments: Any) -> T:
        """Run a decoding task that someone is waiting for, where a crash cannot reach the app."""
        try:
            return self._decoders.submit(task, *arguments).result()
        except WorkerCrashed as crash:
            raise UnreadableImage(crash_reason(crash)) from crash

    def close(self) -> None:
        self._decoders.shutdown(cancel_futures=True)
        self.thumbnails.close()
        self.store.close()


def crash_reason(crash: WorkerCrashed) -> str:
    if isinstance(crash, WorkerTimedOut):
        return "Reading it took too long. The file may be damaged."
    return "The decoder crashed on it. The file may be damaged."


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
