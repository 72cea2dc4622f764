"""What the scan knows of each file, and the queue of those still to be read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from imagehash_app.store.connections import Connection, id_list
from imagehash_app.store.folders import full_path
from imagehash_app.store.timeline import name_key

Stamp = tuple[int, int | None]
"""Size and mtime. A file is read again when either differs."""

WITH_PATHS = "JOIN folders ON folders.id = folder_id JOIN roots ON roots.id = root_id"
PATH_PARTS = "roots.path, folders.path, name"
_SAID = (
    *("mtime_ns", "date", "date_source", "zone", "milliseconds", "utc_at"),
    *("latitude", "longitude", "place_id", "rating", "is_favourite"),
)


@dataclass(frozen=True)
class Unread:
    path: bytes
    position: int
    file_id: int
    size: int
    same_size_id: int | None
    """The oldest stored content of this size. The file may only have been moved or copied."""
    sidecars: bytes
    keywords_only: bool


def stamps(db: Connection, folder_id: int) -> dict[bytes, Stamp]:
    rows = db.execute("SELECT name, size, mtime_ns FROM files WHERE folder_id = ?", (folder_id,))
    return {name: (size, mtime_ns) for name, size, mtime_ns in rows}


def queue(db: Connection, folder_id: int, found: Mapping[bytes, Stamp]) -> None:
    """Note new or changed files. A changed one keeps its old content until it has been read."""
    for name in found:
        db.execute(
            """INSERT INTO files (folder_id, name, name_key, size, mtime_ns) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (folder_id, name)
            DO UPDATE SET size = excluded.size, mtime_ns = excluded.mtime_ns""",
            (folder_id, name, name_key(name), *found[name]),
        )
        file_id = _id_at(db, folder_id, name)
        db.execute("DELETE FROM unread WHERE file_id = ? AND keywords_only", (file_id,))
        db.execute("INSERT OR IGNORE INTO unread (file_id) VALUES (?)", (file_id,))


def _id_at(db: Connection, folder_id: int, name: bytes) -> int:
    sql = "SELECT id FROM files WHERE folder_id = ? AND name = ?"
    return db.execute(sql, (folder_id, name)).fetchone()[0]


def sidecars(db: Connection, folder_id: int) -> dict[bytes, bytes | None]:
    """The signature of each file that has any, or None where the keywords are still to be read."""
    sql = "SELECT name, sidecars FROM files WHERE folder_id = ? AND sidecars IS NOT x''"
    return dict(db.execute(sql, (folder_id,)))


def note_sidecars(db: Connection, folder_id: int, signatures: Mapping[bytes, bytes]) -> None:
    """Files that are not queued already are queued for their keywords alone."""
    rows = [(folder_id, name, signature) for name, signature in signatures.items()]
    db.executemany("UPDATE files SET sidecars = ?3 WHERE folder_id = ?1 AND name = ?2", rows)
    db.executemany(
        """INSERT OR IGNORE INTO unread (file_id, keywords_only)
        SELECT id, TRUE FROM files WHERE folder_id = ? AND name = ?""",
        [row[:2] for row in rows],
    )


def is_dated_by_decoder(db: Connection, file_id: int) -> bool:
    """Whether it is a RAW file, in which the decoder has found a date."""
    sql = """SELECT 1 FROM files JOIN contents ON contents.id = content_id
        WHERE files.id = ? AND taken NOT NULL AND format = 'RAW'"""
    return db.execute(sql, (file_id,)).fetchone() is not None


def forget_sidecars(db: Connection, file_id: int) -> None:
    db.execute("UPDATE files SET sidecars = NULL WHERE id = ?", (file_id,))


def remove(db: Connection, folder_id: int, names: Iterable[bytes]) -> int:
    """Returns the number of images among them; a skipped file is not one."""
    sql = "DELETE FROM files WHERE folder_id = ? AND name = ?"
    rows = [(folder_id, name) for name in names]
    images = db.executemany(f"{sql} AND content_id NOT NULL AND problem IS NULL", rows).rowcount
    db.executemany(sql, rows)
    return images


def remove_by_id(db: Connection, file_id: int) -> None:
    db.execute("DELETE FROM files WHERE id = ?", (file_id,))


def said_of(db: Connection, file_id: int) -> dict[str, object]:
    """When and where it was taken, and what it says of stars, for ``put_said``."""
    sql = f"SELECT {', '.join(_SAID)} FROM files WHERE id = ?"
    return dict(zip(_SAID, db.execute(sql, (file_id,)).fetchone(), strict=True))


def put_said(db: Connection, file_id: int, said: Mapping[str, object]) -> None:
    """For a file that has just been ``put`` back, so that it is in its place before any scan."""
    values = {name: f":{name}" for name in _SAID}
    values["place_id"] = "(SELECT id FROM places WHERE id = :place_id)"
    changes = ", ".join(f"{name} = {value}" for name, value in values.items())
    sql = f"UPDATE files SET {changes} WHERE id = :id AND mtime_ns IS NULL"
    db.execute(sql, {**said, "id": file_id})


def put(db: Connection, folder_id: int, name: bytes, size: int, content_id: int) -> int:
    """Record a file whose content is known. It has no mtime, so the next scan checks it."""
    db.execute(
        """INSERT INTO files (folder_id, name, name_key, size, content_id) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT (folder_id, name)
        DO UPDATE SET content_id = excluded.content_id, mtime_ns = NULL, problem = NULL""",
        (folder_id, name, name_key(name), size, content_id),
    )
    return _id_at(db, folder_id, name)


def any_in(db: Connection, folder_ids: Iterable[int]) -> bool:
    sql = "SELECT 1 FROM files WHERE folder_id IN (SELECT value FROM json_each(?))"
    return db.execute(sql, (id_list(folder_ids),)).fetchone() is not None


def sample(db: Connection, root_id: int, limit: int) -> list[tuple[bytes, int]]:
    """Relative paths and sizes of images spread over a root."""
    rows = db.execute(
        """SELECT path, name, images.size FROM images JOIN folders ON folders.id = folder_id
        WHERE root_id = ? ORDER BY images.id * 7919 % 10007 LIMIT ?""",
        (root_id, limit),
    )
    return [(folder + name, size) for folder, name, size in rows]


def unread_count(db: Connection) -> int:
    return db.execute("SELECT count(*) FROM unread").fetchone()[0]


def unread(db: Connection, after: int, limit: int) -> list[Unread]:
    rows = db.execute(
        f"""SELECT {PATH_PARTS}, position, file_id, size,
            (SELECT min(id) FROM contents WHERE contents.size = files.size),
            coalesce(sidecars, x''), keywords_only
        FROM unread CROSS JOIN files ON files.id = file_id {WITH_PATHS}
        WHERE position > ? ORDER BY position LIMIT ?""",
        (after, limit),
    )
    return [Unread(full_path(root, folder, name), *rest) for root, folder, name, *rest in rows]


def leave_metadata_queue(db: Connection, file_ids: Iterable[int]) -> None:
    """One that has changed meanwhile stays queued."""
    sql = "DELETE FROM unread WHERE file_id IN (SELECT value FROM json_each(?)) AND keywords_only"
    db.execute(sql, (id_list(file_ids),))


def content_of(db: Connection, file_id: int) -> int | None:
    row = db.execute("SELECT content_id FROM files WHERE id = ?", (file_id,)).fetchone()
    return row and row[0]


def mark_read(db: Connection, file_id: int, content_id: int, stamp: Stamp) -> None:
    db.execute(
        "UPDATE files SET content_id = ?, size = ?, mtime_ns = ?, problem = NULL WHERE id = ?",
        (content_id, *stamp, file_id),
    )
    leave_queue(db, file_id)


def mark_failed(db: Connection, file_id: int, problem: str | None, try_again: bool) -> None:
    """With no problem to tell of, the file stays as it was until the next scan."""
    db.execute(
        """UPDATE files SET problem = coalesce(?, problem), mtime_ns = iif(?, NULL, mtime_ns)
        WHERE id = ?""",
        (problem, try_again, file_id),
    )
    leave_queue(db, file_id)


def retry_skipped(db: Connection) -> None:
    """The next scan of each one's folder queues it."""
    db.execute("UPDATE files SET mtime_ns = NULL WHERE problem NOT NULL")


def skipped(db: Connection) -> list[tuple[bytes, str]]:
    rows = db.execute(
        f"SELECT files.problem, {PATH_PARTS} FROM files {WITH_PATHS} WHERE files.problem NOT NULL"
    )
    return [(full_path(*path), problem) for problem, *path in rows]


def leave_queue(db: Connection, file_id: int) -> None:
    db.execute("DELETE FROM unread WHERE file_id = ?", (file_id,))


def last_id(db: Connection) -> int:
    return db.execute("SELECT coalesce(max(id), 0) FROM files").fetchone()[0]
