"""Processes that describe images."""

import os

from imagehash_app.library.workers.pool import WorkerPool
from imagehash_app.library.workspace import MAX_DEFAULT_WORKERS


def worker_pool() -> WorkerPool:
    return WorkerPool(min(os.cpu_count() or 1, MAX_DEFAULT_WORKERS))
