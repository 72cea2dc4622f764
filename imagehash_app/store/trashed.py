"""The record of what went to the trash."""

import json
from typing import Any, NamedTuple

from imagehash_app.store.connections import Connection, insert


class TrashRecord(NamedTuple):
    id: int
    time: int
    path: bytes
    digest: bytes
    keeper: bytes | None
    is_moving: bool
    details: dict[str, Any]


def add(db: Connection, path: bytes, digest: bytes, keeper: bytes | None, details: object) -> int:
    sql = "INSERT INTO trashed (path, digest, keeper, is_moving, details) VALUES (?, ?, ?, TRUE, ?)"
    return insert(db, sql, (path, digest, keeper, json.dumps(details)))


def update(db: Connection, row_id: int, is_moving: bool, details: object) -> None:
    sql = "UPDATE trashed SET is_moving = ?, details = ? WHERE id = ?"
    db.execute(sql, (is_moving, json.dumps(details), row_id))


def forget_keeper(db: Connection, row_id: int) -> None:
    db.execute("UPDATE trashed SET keeper = NULL WHERE id = ?", (row_id,))


def remove(db: Connection, row_id: int) -> None:
    db.execute("DELETE FROM trashed WHERE id = ?", (row_id,))


def get(db: Connection, row_id: int) -> TrashRecord | None:
    return next(iter(_rows(db, "id = ?", row_id)), None)


def moving(db: Connection) -> list[TrashRecord]:
    return _rows(db, "is_moving")


def moved(db: Connection) -> list[TrashRecord]:
    return _rows(db, "NOT is_moving")


def _rows(db: Connection, condition: str, *values: object) -> list[TrashRecord]:
    """The latest first."""
    rows = db.execute(f"SELECT * FROM trashed WHERE {condition} ORDER BY id DESC", values)
    return [TrashRecord._make((*row, json.loads(details))) for *row, details in rows]
