"""Sets of images, as the fields of a search select them, and their orders."""

from collections.abc import Iterable

import numpy as np

from imagehash_app.store.connections import Connection, column, id_list
from imagehash_app.text import folded

DATE = "iif(date_source IS NULL, taken, date)"
"""A file's own date. Until its metadata has been read, that is what its decoder found."""
_MODIFIED = "datetime(coalesce(mtime_ns, 0) / 1e9, 'unixepoch', 'localtime')"
MOMENT = f"coalesce(datetime(dated_at, 'unixepoch'), {_MODIFIED})"
"""When an image was taken or, failing that, last modified."""
DAY = f"substr({MOMENT}, 1, 10)"

_LISTED = """(SELECT key AS place, value AS wanted FROM json_each(?))
    CROSS JOIN images ON images.id = wanted"""


def meeting(
    db: Connection, sql: str, *values: object, among: np.ndarray | None = None
) -> np.ndarray:
    """The ids of the images for which an expression holds. SQLite joins the content only if the
    expression names it."""
    db.create_function("folded", 1, _folded, deterministic=True)
    source, ids = ("images", ()) if among is None else (_LISTED, (id_list(among.tolist()),))
    sql = (
        f"SELECT images.id FROM {source} LEFT JOIN contents ON contents.id = content_id WHERE {sql}"
    )
    return column(db, sql, (*ids, *map(_bindable, values)))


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
    sql = f"SELECT images.id FROM {_LISTED} CROSS JOIN folders ON folder_id = folders.id {order}"
    return column(db, sql, (id_list(np.unique(ids).tolist()),))


def newest_first(db: Connection, ids: Iterable[int]) -> np.ndarray:
    sql = f"SELECT images.id FROM {_LISTED} ORDER BY {MOMENT} DESC, place"
    return column(db, sql, (id_list(ids),))


def cameras(db: Connection) -> list[str]:
    rows = db.execute(
        """SELECT DISTINCT camera FROM contents WHERE camera != ''
        AND EXISTS (SELECT 1 FROM images WHERE content_id = contents.id) ORDER BY camera"""
    )
    return [camera for (camera,) in rows]


def _bindable(value: object) -> float | str:
    if isinstance(value, int):
        return float(min(value, 2**53))
    return str(value).encode(errors="replace").decode()


def _folded(text: bytes | str) -> str:
    return folded(text.decode(errors="replace") if isinstance(text, bytes) else text)
