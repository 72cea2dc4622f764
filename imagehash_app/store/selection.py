"""Sets of images, as the fields of a search select them, and their orders."""

import json
from collections.abc import Iterable

import numpy as np

from imagehash_app.store.connections import Connection, column, id_list
from imagehash_app.text import folded

DATE = "iif(date_source IS NULL, taken, date)"
"""A file's own date. Until its metadata has been read, that is what its decoder found."""


def meeting(db: Connection, sql: str, *values: object) -> np.ndarray:
    """The ids of the images for which an expression holds. SQLite joins the content only if the
    expression names it."""
    db.create_function("folded", 1, _folded, deterministic=True)
    source = "images LEFT JOIN contents ON contents.id = content_id"
    return column(db, f"SELECT images.id FROM {source} WHERE {sql}", [*map(_bindable, values)])


def with_contents(db: Connection, sql: str, *values: object) -> np.ndarray:
    """The same for an expression on the content alone, which may have an index of its own."""
    found = f"SELECT id AS wanted FROM contents WHERE {sql}"
    return column(db, f"SELECT id FROM ({found}) CROSS JOIN images ON content_id = wanted", values)


def in_folders(db: Connection, folder_ids: Iterable[int]) -> np.ndarray:
    return meeting(db, "folder_id IN (SELECT value FROM json_each(?))", id_list(folder_ids))


def with_labels(db: Connection, names: Iterable[str]) -> np.ndarray:
    sql = "SELECT image_id FROM image_labels WHERE label = ?"
    return np.concatenate([np.empty(0, np.int64), *(column(db, sql, (name,)) for name in names)])


def by_path(db: Connection, ids: np.ndarray | None = None) -> np.ndarray:
    """These images, or all, by folder and name."""
    order = "ORDER BY root_id, path, name"
    if ids is None:
        return column(
            db, f"SELECT images.id FROM folders CROSS JOIN images ON folder_id = folders.id {order}"
        )
    sql = """SELECT images.id FROM json_each(?) AS wanted CROSS JOIN images ON images.id = value
        CROSS JOIN folders ON folder_id = folders.id ORDER BY root_id, folders.path, name"""
    return column(db, sql, (id_list(ids.tolist()),))


def cameras(db: Connection) -> dict[str, int]:
    """Each one's name, if it is in use, with its number of contents."""
    sql = """SELECT camera, count(*) FROM contents INDEXED BY contents_by_camera
        WHERE camera != '' GROUP BY camera
        HAVING EXISTS (SELECT 1 FROM contents AS own CROSS JOIN images ON content_id = own.id
            WHERE own.camera = contents.camera AND own.camera != '')"""
    return dict(db.execute(sql))


def by_cameras(db: Connection, names: list[str]) -> np.ndarray:
    sql = "camera != '' AND camera IN (SELECT value FROM json_each(?))"
    return with_contents(db, sql, json.dumps(names))


def _bindable(value: object) -> float | str:
    if isinstance(value, int):
        return float(min(value, 2**53))
    return str(value).encode(errors="replace").decode()


def _folded(text: bytes | str) -> str:
    return folded(text.decode(errors="replace") if isinstance(text, bytes) else text)
