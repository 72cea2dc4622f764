"""Distinct file contents, and the descriptor vectors that follow them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import cast

import numpy as np

from imagehash_app.store import frames, images
from imagehash_app.store.connections import Connection, column, id_list
from imagehash_app.store.engine import as_bytes, joined_bytes
from imagehash_app.store.files import PATH_PARTS, WITH_PATHS, Stamp
from imagehash_app.store.folders import full_path

VECTOR_TYPE = np.dtype("<f2")
SKETCH_SIZE = 256
_VECTORS_PER_READ = 500
NEWNESS = "coalesce(dated_at, mtime_ns / 1000000000)"
"""Orders images by date, to within a time zone."""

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
    time: float | None = None
    """Of a video's poster or frame. ``digest`` is then the frame's, and ``size`` the file's."""
    mtime_ns: int | None = None
    format: str = ""
    duration: float | None = None
    online: bool = True
    part: int = 0
    """As in the ledger."""

    @property
    def stamp(self) -> Stamp:
        return self.size, self.mtime_ns


@dataclass(frozen=True)
class Exposure:
    digest: bytes
    camera: str
    taken: str | None
    size: tuple[int, int]


def exposure(db: Connection, content_id: int) -> Exposure:
    sql = "SELECT digest, camera, taken, width, height FROM contents WHERE id = ?"
    digest, camera, taken, width, height = db.execute(sql, (content_id,)).fetchone()
    return Exposure(digest, camera, taken, (width, height))


def shares_exposure(db: Connection, content_id: int) -> bool:
    """Whether another image in one of its folders has its camera, time and format."""
    sql = """SELECT 1 FROM images CROSS JOIN contents ON contents.id = content_id
        WHERE folder_id IN (SELECT folder_id FROM images WHERE content_id = :id)
        AND content_id != :id
        AND (camera, taken, format) = (SELECT camera, taken, format FROM contents WHERE id = :id)"""
    return db.execute(sql, {"id": content_id}).fetchone() is not None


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
    damaged: bool = False,
) -> int:
    """Returns its id. One that is stored already stays as it is, unless only its digest is."""
    db.execute(
        """INSERT INTO contents (digest, size, width, height, format, taken, camera, damaged)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (digest) DO UPDATE
        SET (size, width, height, format, taken, camera, damaged) = (?2, ?3, ?4, ?5, ?6, ?7, ?8)
        WHERE size < 0""",
        (digest, size, *dimensions, format, taken and taken.isoformat(), camera, damaged),
    )
    return cast(int, id_of(db, digest))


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
    # Joined by SQLite, since row after row would each wait for the interpreter's lock.
    sql = f"""SELECT count(*), {joined_bytes("vector")} FROM json_each(?) AS wanted
        CROSS JOIN vectors ON content_id = wanted.value AND descriptor_key = ?"""
    wanted, count, parts = list(ids), 0, []
    for first in range(0, len(wanted), _VECTORS_PER_READ):
        some = id_list(wanted[first : first + _VECTORS_PER_READ])
        found, joined = db.execute(sql, (some, key)).fetchone()
        count += found
        parts.append(as_bytes(joined))
    return np.frombuffer(b"".join(parts), VECTOR_TYPE).reshape(count, -1 if count else 0)


def vector_pairs(db: Connection, first: int, second: int) -> list[np.ndarray]:
    """Two rows for each descriptor that has described both."""
    rows = db.execute(
        """SELECT one.vector, other.vector FROM vectors AS one
        JOIN vectors AS other USING (descriptor_key)
        WHERE one.content_id = ? AND other.content_id = ?""",
        (first, second),
    )
    return [np.array([np.frombuffer(each, VECTOR_TYPE) for each in row], float) for row in rows]


def sketch(db: Connection) -> str:
    """A fair sample of the images, which can be compared with one taken at another time."""
    sql = f"SELECT hex(substr(digest, 1, 8)) FROM contents WHERE {_IN_USE} ORDER BY digest LIMIT ?"
    return ",".join(start for (start,) in db.execute(sql, (SKETCH_SIZE,)))


def count(db: Connection) -> int:
    return db.execute("SELECT count(DISTINCT content_id) FROM images").fetchone()[0]


def described(db: Connection, key: str, limit: int = -1) -> np.ndarray:
    """Ids in order of digest: a fair shuffle, the same whatever order the files were read in."""
    # For all of them, a pass in order of id and a sort beat two look-ups at random for each.
    order = "+digest" if limit < 0 else "digest"
    sql = f"SELECT id FROM contents WHERE {_IN_USE} AND {_DESCRIBED} ORDER BY {order} LIMIT ?"
    return column(db, sql, (key, limit))


def training_sample(db: Connection, key: str, limit: int) -> np.ndarray:
    """As ``described``, with some frames of each video among the images."""
    ids, of_videos = described(db, key, limit), frames.sample(db, key, images.count(db))
    if not len(of_videos):
        return ids
    sql = """SELECT contents.id FROM json_each(?) AS wanted
        CROSS JOIN contents ON contents.id = wanted.value ORDER BY digest LIMIT ?"""
    return column(db, sql, (id_list(np.r_[ids, of_videos]), limit))


def training_size(db: Connection, key: str | None = None) -> int:
    """How much there is to learn from. With a key, only what that descriptor has described."""
    size = coverage(db, key) if key else count(db)
    return size + frames.sample_size(db, key, images.count(db))


def undescribed(db: Connection, key: str) -> np.ndarray:
    """The newest photos first. Of a video, only the poster."""
    if coverage(db, key) == images.count(db):
        return np.empty(0, np.int64)
    sql = f"""SELECT contents.id FROM images JOIN contents ON contents.id = content_id
        WHERE NOT {_DESCRIBED} GROUP BY content_id ORDER BY max({NEWNESS}) DESC, content_id"""
    return column(db, sql, (key,))


def sources(db: Connection, ids: Sequence[int] | np.ndarray) -> list[ContentFile]:
    """One file for each content, and an online one where there is a choice."""
    rows = db.execute(
        f"""SELECT contents.id, contents.digest, held.size, {PATH_PARTS}, time, mtime_ns,
            held.format, duration, max(folders.problem IS NULL)
        FROM contents LEFT JOIN frames ON frames.content_id = contents.id
        CROSS JOIN contents AS held ON held.id = coalesce(video_id, contents.id)
        LEFT JOIN videos ON videos.content_id = held.id
        CROSS JOIN images ON images.content_id = held.id {WITH_PATHS}
        WHERE contents.id IN (SELECT value FROM json_each(?)) GROUP BY contents.id""",
        (id_list(ids),),
    )
    return [
        ContentFile(id_, digest, size, full_path(root, folder, name), *rest)
        for id_, digest, size, root, folder, name, *rest in rows
    ]


def only_in(db: Connection, folder_ids: Iterable[int]) -> list[bytes]:
    """The digests of the contents that no file outside these folders holds, with their frames."""
    rows = db.execute(
        """WITH listed (id) AS (SELECT value FROM json_each(?))
        SELECT id, digest FROM contents
        WHERE id IN (SELECT content_id FROM files WHERE folder_id IN listed) AND NOT EXISTS (
            SELECT 1 FROM files WHERE content_id = contents.id AND +folder_id NOT IN listed
        )""",
        (id_list(folder_ids),),
    ).fetchall()
    return [digest for _, digest in rows + frames.of_videos(db, (id_ for id_, _ in rows))]


def forget_unused(db: Connection, now: int, grace_seconds: int) -> list[bytes]:
    """Delete what no file has held for a while, unless the user has worked on it, and return the
    digests. Frames go with their video."""
    held = "EXISTS (SELECT 1 FROM files WHERE content_id = contents.id)"
    db.execute(f"UPDATE contents SET unused_since = NULL WHERE unused_since NOT NULL AND {held}")
    db.execute(
        f"""UPDATE contents SET unused_since = ? WHERE unused_since IS NULL AND NOT {held}
        AND NOT EXISTS (
            SELECT 1 FROM frames WHERE content_id = contents.id AND video_id != content_id
        )""",
        (now,),
    )
    gone = db.execute(
        "SELECT id, digest FROM contents WHERE unused_since <= ? AND id NOT IN worked_on",
        (now - grace_seconds,),
    ).fetchall()
    gone += frames.of_videos(db, (content_id for content_id, _ in gone))
    remove(db, (content_id for content_id, _ in gone))
    return [digest for _, digest in gone]


def remove(db: Connection, content_ids: Iterable[int]) -> None:
    ids = [(content_id,) for content_id in content_ids]
    db.executemany("DELETE FROM contents WHERE id = ?", ids)
    sql = "DELETE FROM codes WHERE model_id IN (SELECT id FROM models) AND view = 0"
    db.executemany(f"{sql} AND content_id = ?", ids)
