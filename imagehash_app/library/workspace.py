"""What the use cases of one open library share."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from PIL import Image

from imagehash_app.descriptors import SIGLIP2, descriptor_named
from imagehash_app.descriptors.faces import Face, find_faces
from imagehash_app.descriptors.neural.pretrained import ModelUnavailable
from imagehash_app.errors import LibraryError, UnreadableImage
from imagehash_app.imaging.file_system import is_placeholder, native
from imagehash_app.library import drafts, locations, preferences
from imagehash_app.library.workers.pool import (
    WorkerCrashed,
    WorkerPool,
    usable_cores,
)
from imagehash_app.library.workers.pools import Workers, local_workers, query_worker
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store import contents, settings
from imagehash_app.store.connections import Connections
from imagehash_app.store.migrations import open_library
from imagehash_app.store.thumbnails import ThumbnailCache
from imagehash_app.user_folders import make_folders_private

if TYPE_CHECKING:
    from imagehash_app.library.workers.steps import Step

T = TypeVar("T")
_chosen_workers: ContextVar[Workers | None] = ContextVar("workers", default=None)

# Beyond this, the disk and the single writer are the limit, and more workers only cost memory.
MAX_DEFAULT_WORKERS = 16


class Workspace:
    def __init__(self, path: Path) -> None:
        self.path = path
        make_folders_private()
        drafts.remove_abandoned()
        self.store = open_library(path)
        try:
            with self.store.read() as db:
                identity = settings.get(db, "identity")
        except BaseException:
            self.store.close()
            raise
        self.thumbnails = ThumbnailCache(
            locations.cache_folder() / f"thumbnails-{identity}.db", ThumbnailLimit(self.store)
        )
        self.decoders = WorkerPool(2, low_priority=False)
        self._describer = query_worker(usable_cores())
        # Each keystroke, mark or filter asks for some of the same words again.
        self.describe_words = lru_cache(256)(self._describe_words)

    @property
    def workers(self) -> int:
        return preferences.load().workers or min(usable_cores(), MAX_DEFAULT_WORKERS)

    def executor(self, *steps: "Step") -> Executor:
        """Workers for one long job, which computes these steps if any."""
        chosen = _chosen_workers.get()
        return chosen(steps) if chosen else local_workers(steps, self.workers)

    @contextmanager
    def using(self, workers: Workers | None) -> Iterator[None]:
        """Within this thread, take the workers from this maker, if there is one."""
        token = _chosen_workers.set(workers or _chosen_workers.get())
        try:
            yield
        finally:
            _chosen_workers.reset(token)

    def decode(self, task: Callable[..., T], *arguments: Any) -> T:
        """Run a decoding task that someone is waiting for, where a crash cannot reach the app."""
        try:
            return self.decoders.submit(task, *arguments).result()
        except WorkerCrashed as crash:
            raise UnreadableImage(crash.reason) from crash

    def describe(self, name: str, pixels: Image.Image) -> np.ndarray:
        descriptor = descriptor_named(name)
        if descriptor.pretrained is None:
            return descriptor.describe(pixels)
        return self._run_model(descriptor.describe, pixels)

    def find_faces(self, pixels: Image.Image) -> list[Face]:
        return self._run_model(find_faces, pixels)

    def _describe_words(self, words: str) -> np.ndarray:
        return self._run_model(SIGLIP2.describe_words, words)

    def _run_model(self, describe: Callable[[Any], T], query: object) -> T:
        """In a worker that stays until ``close``: loading a model here would stall the window."""
        try:
            return self._describer.submit(describe, query).result()
        except WorkerCrashed as crash:
            raise ModelUnavailable(f"The neural model stopped. {crash}") from crash

    def thumbnail(self, digest: bytes) -> Image.Image | None:
        """None if the cache has no sound one."""
        from imagehash_app.library.workers.pictures import from_thumbnail

        with suppress(UnreadableImage):
            return from_thumbnail(jpeg) if (jpeg := self.thumbnails.get(digest)) else None
        return None

    def trim_thumbnails(self, progress: ProgressCallback) -> None:
        try:
            self.thumbnails.trim(lambda: progress(Progress("Trimming thumbnails")))
        except LibraryError as error:  # A cache that is out of reach spoils no finished index.
            logging.getLogger(__name__).warning("The thumbnails were not trimmed. %s", error)

    def close(self) -> None:
        for pool in (self.decoders, self._describer):
            pool.shutdown(cancel_futures=True)
        self.thumbnails.close()
        self.store.close()


class ThumbnailLimit:
    def __init__(self, store: Connections) -> None:
        self._store = store

    def max_bytes(self) -> int:
        return preferences.load().thumbnail_cache_mb << 20

    def irreplaceable(self, digests: Sequence[bytes]) -> set[bytes]:
        """The disk is asked, since a drive may have been unplugged after the last scan."""
        with self._store.read() as db:
            ids = [id_ for digest in digests if (id_ := contents.id_of(db, digest))]
            sources = contents.sources(db, ids)
        return {source.digest for source in sources if not _is_at_hand(source.path)}


def _is_at_hand(path: bytes) -> bool:
    try:
        return not is_placeholder(os.stat(native(path)))
    except OSError:
        return False
