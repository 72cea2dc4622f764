"""The workers for each kind of job. A model is too large to load once a core, so it gets few
workers with several threads each."""

import ctypes
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING

from PIL import Image

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.workers.pool import WorkerPool
from imagehash_app.progress import Progress, ProgressCallback

if TYPE_CHECKING:  # Opening a library must not load the decoders.
    from imagehash_app.library.workers.steps import Step

# One small picture cannot keep more threads busy.
_MAX_THREADS = 4
_BATCH_SECONDS = 600
_QUERY_SECONDS = 120
_M_TRIM_THRESHOLD = -1  # As in glibc's malloc.h.


Workers = Callable[[Sequence["Step"]], Executor]


def chosen_workers(
    count: int | None, cluster: str | None, progress: ProgressCallback
) -> AbstractContextManager[Workers | None]:
    """The maker of the workers that a caller has asked for, if not the usual ones."""
    if count is not None and (cluster is not None or not isinstance(count, int) or count < 1):
        raise InvalidRequest("Give a cluster, or a whole number of workers from 1 up.")
    if cluster is None:
        return nullcontext(partial(local_workers, cores=count) if count else None)
    from imagehash_app.library.workers.cluster.executor import cluster_at  # Slow to load.

    progress(Progress("Waiting for the cluster"))
    return cluster_at(cluster)


def local_workers(steps: Sequence["Step"], cores: int) -> WorkerPool:
    """For a long job. Any model is loaded first, so no file is blamed if that fails."""
    if not (slow := [step for step in steps if step.models]):
        return WorkerPool(cores)
    size = -(-cores // _MAX_THREADS)
    return WorkerPool(size, _BATCH_SECONDS, True, partial(_warm_up, slow), cores // size)


def query_worker(cores: int) -> WorkerPool:
    """For someone who is waiting. It loads only the part of a model that it is asked for."""
    return WorkerPool(1, _QUERY_SECONDS, low_priority=False, threads=min(cores, _MAX_THREADS))


def _warm_up(steps: Sequence["Step"]) -> None:
    from imagehash_app.library.workers.steps import FILE

    dot = Image.new("RGB", (1, 1))
    for step in steps:
        if step.needs != FILE:
            step.on(dot, lambda _: dot)
    _keep_freed_memory()


def _keep_freed_memory() -> None:
    """A camera photo frees far more than other workers keep, and taking it back page by page costs
    a twelfth of its time."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 256 << 20)
