"""What runs on a cluster's machines.

A Dask worker hands each call to a child process, as the app does at home. So a decoder that
crashes or hangs harms no worker, and each of a worker's threads can keep a core busy.
"""

import os
import pickle
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from imagehash_app.descriptors import DESCRIPTORS
from imagehash_app.descriptors.neural.pretrained import Pretrained
from imagehash_app.library.workers.pictures import open_local
from imagehash_app.library.workers.pool import WorkerPool, usable_cores

IDLE_SECONDS = 20


class OtherBuild(Exception):
    """This machine might compute other vectors than the one that asks."""


@dataclass(frozen=True)
class RemoteCall:
    """Unpickling a request runs it. Dask is thus given only ``pickle.loads`` and bytes, and its
    scheduler needs no copy of this package."""

    build: str
    call: bytes
    paths: list[bytes]
    models: bytes
    """Pickled: the models that the call needs, by their folders on the machine that asks."""

    def __reduce__(self) -> tuple[Any, ...]:
        return serve, (self.build, self.call, self.paths, self.models)


def this_build() -> str:
    keys = ", ".join(descriptor.key for descriptor in DESCRIPTORS.values())
    return f"{version('imagehash-app')} ({keys})"


def visible_size(path: bytes) -> int | None:
    """None for a file that this machine cannot open."""
    try:
        with open_local(path) as file:
            return os.fstat(file.fileno()).st_size
    except OSError:
        return None


def serve(build: str, call: bytes, paths: list[bytes], models: bytes) -> bytes:
    """The pickled result, exception and sizes of ``paths`` as they are seen from here."""
    if build == _BUILD:
        for folder, model in pickle.loads(models).items():
            _copy_if_lacking(model, folder)
    with _CHILDREN.borrowed() as pool:
        future = pool.submit(_run, build, call, paths)
        error = future.exception()
    result, sizes = (None, []) if error else future.result()
    return pickle.dumps((result, error, sizes))


def _copy_if_lacking(model: Pretrained, folder: Path) -> None:
    """If it cannot be copied, the call itself fails for want of it."""
    with _COPYING, suppress(OSError):
        if not model.find() and model.fault_in(folder) is None:
            model.folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=model.folder.parent) as scratch:
                shutil.copytree(folder, Path(scratch, "model")).rename(model.folder)


def _run(build: str, call: bytes, paths: list[bytes]) -> tuple[Any, list[int | None]]:
    """Every call is checked, because a worker may join at any time."""
    if build != _BUILD:
        raise OtherBuild(_BUILD)
    function, arguments, options = pickle.loads(call)
    return function(*arguments, **options), [visible_size(path) for path in paths]


class _Children:
    """They end when idle, because the cluster outlives the job and nobody may say goodbye."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pool: WorkerPool | None = None
        self._borrowers = 0
        self._timer: threading.Timer | None = None

    @contextmanager
    def borrowed(self) -> Iterator[WorkerPool]:
        with self._lock:
            pool = self._pool = self._pool or WorkerPool(usable_cores())
            self._borrowers += 1
        try:
            yield pool
        finally:
            with self._lock:
                self._borrowers -= 1
                if self._timer:
                    self._timer.cancel()
                self._timer = threading.Timer(IDLE_SECONDS, self._end_if_idle)
                self._timer.daemon = True
                self._timer.start()

    def _end_if_idle(self) -> None:
        with self._lock:
            if self._pool and not self._borrowers:
                self._pool.shutdown(wait=False)
                self._pool = None


_BUILD = this_build()
_CHILDREN = _Children()
_COPYING = threading.Lock()
