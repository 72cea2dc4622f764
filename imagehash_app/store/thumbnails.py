"""A library's thumbnails: JPEG bytes by content digest, in a cache file of their own."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from imagehash_app.errors import LibraryDamaged, LibraryError
from imagehash_app.store.connections import SIDE_FILES, Connection, Connections, create_private

EVICTION_ROWS = 512
SHRINK_PAGES = 2048


class Limit(Protocol):
    def max_bytes(self) -> int: ...

    def irreplaceable(self, digests: Sequence[bytes]) -> set[bytes]:
        """Those that could not be made again now. They stay, even beyond the limit."""


class ThumbnailCache:
    """The file is opened on first use, since most commands never need it.

    Beyond its limit, the oldest thumbnails go. Noting each use would make a write of every read.
    """

    def __init__(self, path: Path, limit: Limit | None = None) -> None:
        self._limit = limit
        self._examined = 0  # The rows up to this one were irreplaceable when last seen.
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
        # Enough to make up for what came in, yet no caller waits for a whole cache to be trimmed.
        for _ in range(0, 2 * len(thumbnails), EVICTION_ROWS):
            if not self._step(self._evict):
                break

    def trim(self, between_steps: Callable[[], object] = lambda: None) -> None:
        """Evict all that is beyond the limit, and give the space back to the disk."""
        self._examined = 0
        for step in (self._evict, self._shrink):
            while self._path.exists() and self._step(step):
                between_steps()

    def remove(self, digests: Iterable[bytes]) -> None:
        self._change("DELETE FROM thumbnails WHERE digest = ?", [(each,) for each in digests])

    def keep_only(self, digests: Set[bytes]) -> None:
        """No trace of the others stays in the file."""
        if not self._path.exists():
            return
        try:
            with self._open().read() as db:
                held = {digest for (digest,) in db.execute("SELECT digest FROM thumbnails")}
            self.remove(held - digests)
            self._open().rewrite()
        except LibraryDamaged:
            self._discard()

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

    def _step(self, step: Callable[[Limit], bool]) -> bool:
        """Returns whether there may be more to do."""
        try:
            return self._limit is not None and step(self._limit)
        except LibraryDamaged:
            self._discard()
            return False

    def _evict(self, limit: Limit) -> bool:
        with self._open().read() as db:
            excess = _bytes_in(db, "page_count - freelist_count") - limit.max_bytes()
            oldest = _oldest(db, self._examined, excess) if excess > 0 else {}
        if not oldest:
            return False
        kept = limit.irreplaceable(list(oldest))
        self.remove(oldest.keys() - kept)
        self._examined = max((oldest[digest] for digest in kept), default=self._examined)
        return True

    def _shrink(self, limit: Limit) -> bool:
        with self._open().borrow() as db:
            size = _bytes_in(db, "page_count")
            if size <= limit.max_bytes() or not _bytes_in(db, "freelist_count"):
                return False
            if db.execute("PRAGMA auto_vacuum").fetchone()[0]:
                db.executescript(f"PRAGMA incremental_vacuum({SHRINK_PAGES})")
            else:
                db.executescript("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
            db.executescript("PRAGMA wal_checkpoint(TRUNCATE)")
            return _bytes_in(db, "page_count") < size

    def _open(self) -> Connections:
        with self._lock:
            if self._connections is None:
                self._connections = _open_or_create(self._path)
            return self._connections

    def _discard(self) -> None:
        """Thumbnails are made again on demand, so a damaged cache is not worth a message."""
        self.close()
        for suffix in ("", *SIDE_FILES):
            with suppress(OSError):
                Path(f"{self._path}{suffix}").unlink()


def _bytes_in(db: Connection, pages: str) -> int:
    tables = "pragma_page_count, pragma_freelist_count, pragma_page_size"
    return db.execute(f"SELECT ({pages}) * page_size FROM {tables}").fetchone()[0]


def _oldest(db: Connection, after: int, total_bytes: int) -> dict[bytes, int]:
    """Row numbers by digest, of about that many bytes of thumbnails."""
    rows = db.execute(
        "SELECT rowid, digest, length(jpeg) FROM thumbnails WHERE rowid > ? ORDER BY rowid LIMIT ?",
        (after, EVICTION_ROWS),
    )
    oldest = {}
    for row, digest, size in rows.fetchall():
        if total_bytes > 0:
            oldest[digest] = row
        total_bytes -= size
    return oldest


def _open_or_create(path: Path) -> Connections:
    """An existing cache is only read here, so that it still serves when its disk is full."""
    connections = Connections(path)
    create_private(path)
    try:
        with connections.read() as db:
            is_new = db.execute("SELECT 1 FROM sqlite_master").fetchone() is None
        if is_new:
            with connections.borrow() as db:  # Both are fixed once the first page is written.
                db.executescript("PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL")
            connections.start_log()
            with connections.write() as db:
                db.execute(
                    "CREATE TABLE IF NOT EXISTS thumbnails "
                    "(digest BLOB NOT NULL UNIQUE, jpeg BLOB NOT NULL)"
                )
    except BaseException:
        connections.close()
        raise
    return connections
