"""Distinct file contents, and the descriptor vectors that follow them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from imagehash_app.store import images
from imagehash_app.store.connections import Connection, column, id_list
from imagehash_app.store.files import PATH_PARTS, WITH_PATHS
from imagehash_app.store.folders import full_path
from imagehash_app.store.selection import MOMENT

VECTOR_TYPE = np.dtype("<f2")

_IN_USE = "EXISTS (SELECT 1 FROM images WHERE images.content_id = contents.id)"
_DESCRIBED = (
    "EXISTS (SELECT 1 FROM vectors WHERE vectors.content_id = contents.id AND descriptor_key = ?)"
)


@dataclass(frozen=True)
class ContentFile:
    """Where a content's pixels can be read."""

    content_id: int
    digest: bytes
    size: int
    path: bytes


def id_of(db: Connection, digest: bytes) -> int | None:
    row = db.execute("SELECT id FROM contents WHERE digest = ?", (digest,)).fetchone()
    return row and row[0]


def exists(db: Connection, content_id: int) -> bool:
    return db.execute("SELECT 1 FROM contents WHERE id = ?", (content_id,)).fetchone() is not None


def last_id(db: Connection) -> int:
    return db.execute("SELECT coalesce(max(id), 0) FROM contents").fetchone()[0]


def is_unused(db: Connection, content_id: int) -> bool:
    """An earlier run of indexing found no file with this content."""
    sql = "SELECT unused_since NOT NULL FROM contents WHERE id = ?"
    return bool(db.execute(sql, (content_id,)).fetchone()[0])


def add(
    db: Connection,
    digest: bytes,
    size: int,
    dimensions: tuple[int, int],
    format: str,
    taken: datetime | None,
    camera: str,
    colour: str | None = None,
) -> int:
    return db.execute(
        """INSERT INTO contents (digest, size, width, height, format, taken, camera, colour)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET size = size RETURNING id""",
        (digest, size, *dimensions, format, taken and taken.isoformat(), camera, colour),
    ).fetchone()[0]


def add_vector(db: Connection, content_id: int, key: str, vector: np.ndarray) -> None:
    """Does nothing if a rescan has forgotten the content meanwhile."""
    sql = "INSERT OR IGNORE INTO vectors SELECT id, ?, ? FROM contents WHERE id = ?"
    db.execute(sql, (key, vector.astype(VECTOR_TYPE).tobytes(), content_id))


def coverage(db: Connection, key: str) -> int:
    """How many images have a vector."""
    row = db.execute("SELECT images FROM coverage WHERE descriptor_key = ?", (key,)).fetchone()
    return row[0] if row else 0


def last_vector(db: Connection) -> int:
    """Marks the present, for ``images.described_since``."""
    return db.execute("SELECT coalesce(max(rowid), 0) FROM vectors").fetchone()[0]


def described_among(db: Connection, ids: Iterable[int], key: str) -> np.ndarray:
    sql = """SELECT content_id FROM json_each(?) AS wanted
        CROSS JOIN vectors ON content_id = wanted.value AND descriptor_key = ?"""
    return column(db, sql, (id_list(ids), key))


def is_described(db: Connection, content_id: int, key: str) -> bool:
    sql = f"SELECT 1 FROM contents WHERE id = ? AND {_DESCRIBED}"
    return db.execute(sql, (content_id, key)).fetchone() is not None


def vectors(db: Connection, ids: Iterable[int], key: str) -> np.ndarray:
    """A row for each id, in order. All must have been described."""
    rows = db.execute(
        """SELECT vector FROM json_each(?) AS wanted
        CROSS JOIN vectors ON content_id = wanted.value AND descriptor_key = ?""",
        (id_list(ids), key),
    ).fetchall()
    packed = b"".join(vector for (vector,) in rows)
    return np.frombuffer(packed, VECTOR_TYPE).reshape(len(rows), -1 if rows else 0)


def count(db: Connection) -> int:
    return db.execute("SELECT count(DISTINCT content_id) FROM images").fetchone()[0]


def described(db: Connection, key: str, limit: int = -1) -> np.ndarray:
    """Ids in order of digest: a fair shuffle, the same whatever order the files were read in."""
    # For all of them, a pass in order of id and a sort beat two look-ups at random for each.
    order = "+digest" if limit < 0 else "digest"
    sql = f"SELECT id FROM contents WHERE {_IN_USE} AND {_DESCRIBED} ORDER BY {order} LIMIT ?"
    return column(db, sql, (key, limit))


def undescribed(db: Connection, key: str) -> np.ndarray:
    """The newest photos first."""
    if coverage(db, key) == images.count(db):
        return np.empty(0, np.int64)
    sql = f"""SELECT contents.id FROM images JOIN contents ON contents.id = content_id
        WHERE NOT {_DESCRIBED} GROUP BY content_id ORDER BY max({MOMENT}) DESC, content_id"""
    return column(db, sql, (key,))


def sources(db: Connection, ids: Sequence[int] | np.ndarray) -> list[ContentFile]:
    """One file for each content, and an online one where there is a choice."""
    rows = db.execute(
        f"""SELECT contents.id, digest, contents.size, max(folders.problem IS NULL), {PATH_PARTS}
        FROM contents JOIN images ON content_id = contents.id {WITH_PATHS}
        WHERE contents.id IN (SELECT value FROM json_each(?)) GROUP BY contents.id""",
        (id_list(ids),),
    )
    return [
        ContentFile(id_, digest, size, full_path(*path)) for id_, digest, size, _, *path in rows
    ]


def forget_unused(db: Connection, now: int, grace_seconds: int) -> list[bytes]:
    """Delete what no file has held for a while, unless labelled, and return the digests."""
    held = "EXISTS (SELECT 1 FROM files WHERE content_id = contents.id)"
    db.execute(f"UPDATE contents SET unused_since = NULL WHERE unused_since NOT NULL AND {held}")
    db.execute(
        f"UPDATE contents SET unused_since = ? WHERE unused_since IS NULL AND NOT {held}", (now,)
    )
    gone = db.execute(
        "DELETE FROM contents WHERE unused_since <= ? AND id NOT IN own_labelled "
        "RETURNING id, digest",
        (now - grace_seconds,),
    ).fetchall()
    db.executemany(
        "DELETE FROM codes WHERE model_id IN (SELECT id FROM models) AND view = 0 "
        "AND content_id = ?",
        [(content_id,) for content_id, _ in gone],
    )
    return [digest for _, digest in gone]
