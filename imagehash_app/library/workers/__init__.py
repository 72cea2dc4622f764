"""Worker processes, so that a decoder that crashes or hangs costs one file.

Others use ``pools``, ``reader`` with its ``tasks`` and ``steps``, ``pictures`` and ``cluster``.
"""

WORKER_FLAG = "--internal-worker"
"""Makes the app's own executable a worker, since a frozen bundle has no ``python -c``."""
