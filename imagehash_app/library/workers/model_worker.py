"""One worker for a descriptor with a pretrained model, which is too large to load in each."""

import os
from functools import partial

from PIL import Image

from imagehash_app.descriptors import descriptor_named
from imagehash_app.library.workers.pool import WorkerPool, usable_cores

# One small picture cannot keep more threads busy.
_MAX_THREADS = 4


def model_worker(descriptor: str, timeout: float, low_priority: bool = True) -> WorkerPool:
    """The model is loaded before the first task, so no file is blamed if that fails."""
    threads = min(usable_cores(), _MAX_THREADS)
    return WorkerPool(1, timeout, low_priority, partial(_warm_up, descriptor), threads)


def _warm_up(descriptor: str) -> None:
    # Threads that spin while they wait would crawl on a machine that is busy with other work.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    descriptor_named(descriptor).describe(Image.new("RGB", (1, 1)))
