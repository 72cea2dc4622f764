"""A library's thumbnails: JPEG bytes by content digest, in a cache file of their own."""

import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from imagehash_app.errors import LibraryDamaged, LibraryError
from imagehash_app.store.connections import Connections


class ThumbnailCache:
    """The file is opened on first use, since most commands never need it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._connections: Connections | None = None

    def get(self, digest: bytes) -> bytes | None:
        try:
            with self._open().read() as db:
                row = db.execute("SELECT jpeg FROM thumbnails WHERE digest = ?", (digest,))
                return next((jpeg for (jpeg,) in row), None)
        except LibraryDamaged:
            self._discard()
            return None
        except LibraryError:  # The cache is out of reach, but the image may not be.
            return None

    def put(self, thumbnails: Mapping[bytes, bytes]) -> None:
        self._change("INSERT OR IGNORE INTO thumbnails VALUES (?, ?)", list(thumbnails.items()))

    def remove(self, digests: Iterable[bytes]) -> None:
        self._change("DELETE FROM thumbnails WHERE digest = ?", [(each,) for each in digests])

    def close(self) -> None:
        with self._lock:
            if self._connections:
                self._connections.close()
            self._connections = None

    def _change(self, sql: str, rows: list[tuple[bytes, ...]]) -> None:
        if not rows:
            return
        try:
            with self._open().write() as db:
                db.executemany(sql, rows)
        except LibraryDamaged:
            self._discard()

    def _open(self) -> Connections:
        with self._lock:
            if self._connections is None:
                self._connections = _open_or_create(self._path)
            return self._connections

    def _discard(self) -> None:
        """Thumbnails are made again on demand, so a damaged cache is not worth a message."""
        self.close()
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                Path(f"{self._path}{suffix}").unlink()


def _open_or_create(path: Path) -> Connections:
    """An existing cache is only read here, so that it still serves when its disk is full."""
    connections = Connections(path)
    try:
        with connections.read() as db:
            is_new = db.execute("SELECT 1 FROM sqlite_master").fetchone() is None
        if is_new:
            connections.start_log(page_size=8192)
            with connections.write() as db:
                db.execute(
                    "CREATE TABLE IF NOT EXISTS thumbnails "
                    "(digest BLOB NOT NULL UNIQUE, jpeg BLOB NOT NULL)"
                )
    except BaseException:
        connections.close()
        raise
    return connections
