"""Few workers with several threads each, for a model that is too large to load once a core."""

from functools import partial

from PIL import Image

from imagehash_app.descriptors import descriptor_named
from imagehash_app.library.workers.pool import WorkerPool

# One small picture cannot keep more threads busy.
_MAX_THREADS = 4
_BATCH_SECONDS = 600
_QUERY_SECONDS = 120


def model_workers(descriptor: str, cores: int) -> WorkerPool:
    """For a long job. The model is loaded first, so no file is blamed if that fails."""
    size = -(-cores // _MAX_THREADS)
    return WorkerPool(size, _BATCH_SECONDS, True, partial(_warm_up, descriptor), cores // size)


def query_worker(cores: int) -> WorkerPool:
    """For someone who is waiting. It loads only the part of a model that it is asked for."""
    return WorkerPool(1, _QUERY_SECONDS, low_priority=False, threads=min(cores, _MAX_THREADS))


def _warm_up(descriptor: str) -> None:
    descriptor_named(descriptor).describe(Image.new("RGB", (1, 1)))
