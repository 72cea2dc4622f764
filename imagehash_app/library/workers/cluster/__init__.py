"""Indexing on a Dask cluster. Only ``connection`` imports Dask, which is an optional extra."""

from imagehash_app.errors import AppError


class ClusterError(AppError):
    """The cluster cannot do the work, which is no fault of any file."""
