"""Favourite, stars and hide: what the user says of a content, on top of what its files say."""

from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np

from imagehash_app.records import MAX_RATING, REJECTED
from imagehash_app.store.connections import Connection, column, id_list

Opinion = Literal["favourite", "rating", "hidden"]
VALUES: dict[Opinion, range] = {
    "favourite": range(2),
    "rating": range(REJECTED, MAX_RATING + 1),
    "hidden": range(1, 2),
}
"""What may be stored. 0 takes off what a file says, and no file says that it is hidden."""
Stored = Mapping[bytes, int | None]
"""Values of one opinion by digest. With None, the files decide."""

_OF_THE_FILE: dict[Opinion, str] = {"favourite": "is_favourite", "rating": "rating", "hidden": "0"}
_INDEXES = {"favourite": "favourite_files", "rating": "rated_files"}
HIDDEN = "(SELECT content_id FROM opinions WHERE name = 'hidden')"
"""SQL for the ids of the hidden contents."""


def effective(name: Opinion) -> str:
    """SQL for the value of a row of ``images``."""
    return f"""coalesce((SELECT value FROM opinions AS own
        WHERE own.content_id = images.content_id AND own.name = '{name}'), {_OF_THE_FILE[name]})"""


def images_with(
    db: Connection, name: Opinion, least: int = 1, most: int = MAX_RATING
) -> np.ndarray:
    """Ids of those whose value lies in a range without 0. Few have one, and only they are read."""
    sql = """SELECT id FROM opinions CROSS JOIN images USING (content_id)
        WHERE opinions.name = :name AND value BETWEEN :least AND :most"""
    if index := _INDEXES.get(name):
        said = _OF_THE_FILE[name]
        sql += f""" UNION ALL SELECT id FROM files INDEXED BY {index}
            WHERE {said} AND {said} BETWEEN :least AND :most
            AND content_id NOT NULL AND problem IS NULL
            AND NOT EXISTS (SELECT 1 FROM opinions AS own
                WHERE own.content_id = files.content_id AND own.name = :name)"""
    return column(db, sql, {"name": name, "least": least, "most": most})


def any_hidden(db: Connection) -> bool:
    return bool(db.execute(f"SELECT EXISTS {HIDDEN}").fetchone()[0])


def hidden_contents(db: Connection) -> set[int]:
    return set(column(db, f"SELECT * FROM {HIDDEN}").tolist())


def hidden_by_folder(db: Connection) -> dict[int, int]:
    """How many images are hidden, by folder id."""
    sql = f"SELECT folder_id, count(*) FROM {HIDDEN} CROSS JOIN images USING (content_id)"
    return dict(db.execute(f"{sql} GROUP BY folder_id"))


def to_store(db: Connection, name: Opinion, image_ids: Iterable[int], value: int) -> Stored:
    """What gives these images this value. A 0 is kept only against a file that says otherwise,
    so that stars given later in another program still arrive."""
    rows = db.execute(
        f"""SELECT digest, EXISTS (SELECT 1 FROM files
            WHERE files.content_id = contents.id AND +{_OF_THE_FILE[name]})
        FROM contents WHERE id IN (
            SELECT content_id FROM json_each(?) CROSS JOIN images ON images.id = value
        )""",
        (id_list(image_ids),),
    )
    return {digest: value if value or is_said else None for digest, is_said in rows}


def get(db: Connection, name: Opinion, digest: bytes) -> int | None:
    sql = """SELECT value FROM contents CROSS JOIN opinions ON content_id = id
        WHERE digest = ? AND name = ?"""
    row = db.execute(sql, (digest, name)).fetchone()
    return row and row[0]


def put(db: Connection, name: Opinion, values: Stored) -> Stored:
    """Returns the former values of those that changed."""
    former = {
        digest: old for digest, new in values.items() if (old := get(db, name, digest)) != new
    }
    db.executemany(
        """DELETE FROM opinions
        WHERE content_id = (SELECT id FROM contents WHERE digest = ?) AND name = ?""",
        ((digest, name) for digest, old in former.items() if old is not None),
    )
    db.executemany(
        "INSERT INTO opinions SELECT id, ?, ? FROM contents WHERE digest = ?",
        ((name, values[digest], digest) for digest in former if values[digest] is not None),
    )
    return former


def copy(db: Connection, former_id: int, heir_id: int, overrule: bool) -> None:
    """From one content to another. The heir's own stand, unless they are overruled."""
    db.execute(
        f"""INSERT OR {"REPLACE" if overrule else "IGNORE"} INTO opinions
        SELECT ?, name, value FROM opinions WHERE content_id = ?""",
        (heir_id, former_id),
    )
