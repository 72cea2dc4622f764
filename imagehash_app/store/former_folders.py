"""The folders in which a picture's duplicates lay before they went to the trash."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from imagehash_app.store.connections import Connection, column, id_list


def of(db: Connection, digest: bytes) -> set[str]:
    rows = db.execute("SELECT name FROM former_folders WHERE digest = ?", (digest,))
    return {name for (name,) in rows}


def by_image(db: Connection, ids: Iterable[int]) -> defaultdict[int, list[str]]:
    found = defaultdict(list)
    for image_id, name in db.execute(
        """SELECT files.id, former_folders.name FROM json_each(?) AS wanted
        CROSS JOIN files ON files.id = wanted.value CROSS JOIN contents ON contents.id = content_id
        CROSS JOIN former_folders USING (digest) ORDER BY 2""",
        (id_list(ids),),
    ):
        found[image_id].append(name)
    return found


def names(db: Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT name FROM former_folders")]


def files_from(db: Connection, name: str) -> np.ndarray:
    sql = """SELECT files.id FROM former_folders CROSS JOIN contents USING (digest)
        CROSS JOIN files ON content_id = contents.id WHERE former_folders.name = ?"""
    return column(db, sql, (name,))


def add(db: Connection, digest: bytes, names: Iterable[str]) -> None:
    sql = "INSERT OR IGNORE INTO former_folders VALUES (?, ?)"
    db.executemany(sql, ((digest, name) for name in names))


def remove(db: Connection, digest: bytes, names: Iterable[str]) -> None:
    sql = "DELETE FROM former_folders WHERE digest = ? AND name = ?"
    db.executemany(sql, ((digest, name) for name in names))
