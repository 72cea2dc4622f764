"""Keeps a library's thumbnail cache to the size that the user allows."""

import os
from collections.abc import Sequence

from imagehash_app.library import preferences
from imagehash_app.library.workers.pictures import is_placeholder
from imagehash_app.store import contents
from imagehash_app.store.connections import Connections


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
        return not is_placeholder(os.stat(path))
    except OSError:
        return False
