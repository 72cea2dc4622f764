"""The labels that images carry, and the suggestions that the user has turned down."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from imagehash_app.store.connections import Connection, column, id_list, parsed
from imagehash_app.store.files import PATH_PARTS, WITH_PATHS
from imagehash_app.store.folders import full_path


class Own(NamedTuple):
    """What the user did to a content's labels, on top of those that are derived."""

    added: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()

    def with_changes(self, add: Iterable[str] = (), remove: Iterable[str] = ()) -> "Own":
        add, remove = frozenset(add), frozenset(remove)
        return Own(self.added - remove | add, (self.removed | remove) - add)


NOTHING_OWN = Own()
_OWN_TABLES = ("own_labels", "removed_labels")


def counts(db: Connection) -> dict[str, int]:
    """A folder's label counts for all its images, less those on which the user has set it."""
    rows = db.execute(
        """SELECT label, sum(images) FROM (
            SELECT label, image_count AS images FROM folders
            UNION ALL
            SELECT label, -1 FROM (SELECT * FROM own_labels UNION SELECT * FROM removed_labels)
            CROSS JOIN images USING (content_id) CROSS JOIN folders USING (label)
            WHERE folders.id = folder_id
            UNION ALL
            SELECT label, 1 FROM image_labels WHERE source != 'folder'
        ) WHERE label NOT NULL GROUP BY label HAVING sum(images)"""
    )
    return dict(rows)


def carriers(db: Connection, *sources: str) -> dict[str, np.ndarray]:
    """Content ids by label, in no order, from these sources or all. Copies repeat an id."""
    only = f"WHERE source IN ({', '.join('?' * len(sources))})" if sources else ""
    sql = f"SELECT label, group_concat(content_id) FROM image_labels {only} GROUP BY label"
    rows = db.execute(sql, sources)
    return {label: parsed(joined) for label, joined in rows}


def chosen(db: Connection, names: Iterable[str]) -> dict[str, np.ndarray]:
    """As ``carriers``, where the user gave one of these labels. An import makes all of an
    image's labels their own, so those that its folders or keywords would give it are left out."""
    rows = db.execute(
        """SELECT own.label, group_concat(content_id) FROM own_labels AS own
        WHERE own.label IN (SELECT value FROM json_each(?)) AND (
            SELECT NOT max(
                folders.label IS own.label OR instr('/' || path, '/' || own.label || '/')
                OR EXISTS (SELECT 1 FROM keywords WHERE file_id = images.id AND label = own.label)
            ) FROM images JOIN folders ON folders.id = folder_id WHERE content_id = own.content_id
        ) GROUP BY own.label""",
        (json.dumps(list(names)),),
    )
    return {label: parsed(joined) for label, joined in rows}


def by_image(db: Connection, ids: Iterable[int]) -> defaultdict[int, set[str]]:
    labels = defaultdict(set)
    for image_id, label in db.execute(
        "SELECT image_id, label FROM image_labels "
        "WHERE image_id IN (SELECT value FROM json_each(?))",
        (id_list(ids),),
    ):
        labels[image_id].add(label)
    return labels


def not_from_folders(db: Connection, image_id: int) -> set[str]:
    sql = "SELECT label FROM image_labels WHERE image_id = ? AND source != 'folder'"
    return {label for (label,) in db.execute(sql, (image_id,))}


def by_path(db: Connection) -> Iterator[tuple[bytes, str]]:
    """Sorted. An image whose labels the user has all removed appears with an empty one."""
    rows = db.execute(
        f"""SELECT carried.label, {PATH_PARTS} FROM (
            SELECT image_id, label FROM image_labels
            UNION ALL
            SELECT DISTINCT id, '' FROM removed_labels JOIN images USING (content_id)
            WHERE NOT EXISTS (SELECT 1 FROM image_labels WHERE image_id = id)
        ) AS carried CROSS JOIN files ON files.id = image_id {WITH_PATHS} ORDER BY 2, 3, 4, 1"""
    )
    return ((full_path(*path), label) for label, *path in rows)


def stored_names(
    db: Connection, tables: Iterable[str] = ("own_labels", "folders", "keywords")
) -> Iterator[str]:
    """Every label on record, in use or not: the user's first, then folders', then keywords."""
    for table in tables:
        # Hops along the index from each name to the next, where DISTINCT would read every row.
        rows = db.execute(
            f"""WITH RECURSIVE names (name) AS (
                SELECT min(label) FROM {table}
                UNION ALL
                SELECT (SELECT min(label) FROM {table} WHERE label > name)
                FROM names WHERE name NOT NULL
            ) SELECT name FROM names WHERE name NOT NULL"""
        )
        yield from (name for (name,) in rows)


def is_in_use(db: Connection, label: str) -> bool:
    sql = "SELECT EXISTS (SELECT 1 FROM image_labels WHERE label = ?)"
    return bool(db.execute(sql, (label,)).fetchone()[0])


def count_up_to(db: Connection, label: str, limit: int) -> int:
    """How many images have this label, with no reading past ``limit``. -1 is no limit."""
    sql = "SELECT count(*) FROM (SELECT 1 FROM image_labels WHERE label = ? LIMIT ?)"
    return db.execute(sql, (label, limit)).fetchone()[0]


def keywords(db: Connection, file_id: int) -> set[str]:
    rows = db.execute("SELECT label FROM keywords WHERE file_id = ?", (file_id,))
    return {label for (label,) in rows}


def set_keywords(db: Connection, file_id: int, names: Iterable[str]) -> None:
    db.execute("DELETE FROM keywords WHERE file_id = ?", (file_id,))
    db.executemany(
        "INSERT OR IGNORE INTO keywords SELECT id, ? FROM files WHERE id = ?",
        [(name, file_id) for name in names],
    )


def derived(db: Connection, content_id: int) -> set[str]:
    """What the folders and keywords of its files give."""
    sql = "SELECT label FROM derived_labels WHERE content_id = ?"
    return {label for (label,) in db.execute(sql, (content_id,))}


def own(db: Connection, content_id: int) -> Own:
    queries = (f"SELECT label FROM {table} WHERE content_id = ?" for table in _OWN_TABLES)
    return Own(*(frozenset(name for (name,) in db.execute(sql, (content_id,))) for sql in queries))


def set_own(db: Connection, content_id: int, own: Own) -> None:
    for table, names in zip(_OWN_TABLES, own, strict=True):
        db.execute(f"DELETE FROM {table} WHERE content_id = ?", (content_id,))
        db.executemany(f"INSERT INTO {table} VALUES (?, ?)", [(content_id, each) for each in names])


def rejected(db: Connection) -> list[tuple[int, str]]:
    """Pairs of content id and label."""
    return db.execute("SELECT content_id, label FROM rejected_suggestions").fetchall()


def contents_with(db: Connection, label: str) -> np.ndarray:
    return column(db, "SELECT content_id FROM image_labels WHERE label = ?", (label,))


def reject(db: Connection, content_id: int, label: str) -> None:
    sql = "INSERT OR IGNORE INTO rejected_suggestions (content_id, label) VALUES (?, ?)"
    db.execute(sql, (content_id, label))


def unreject(db: Connection, content_id: int, label: str) -> None:
    sql = "DELETE FROM rejected_suggestions WHERE content_id = ? AND label = ?"
    db.execute(sql, (content_id, label))


def first_image(db: Connection, content_id: int) -> int:
    """The file that stands for a content in use: an online one where there is a choice."""
    return db.execute(
        """SELECT images.id FROM images JOIN folders ON folders.id = folder_id
        WHERE content_id = ? ORDER BY folders.problem NOT NULL, images.id""",
        (content_id,),
    ).fetchone()[0]
