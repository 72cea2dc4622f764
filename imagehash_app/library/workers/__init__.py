"""Worker processes, so that a decoder that crashes or hangs costs one file.

Others use ``pool``, ``reader`` with its ``tasks``, ``pictures``, ``model_worker`` and ``cluster``.
"""

WORKER_FLAG = "--internal-worker"
"""Makes the app's own executable a worker, since a frozen bundle has no ``python -c``."""
