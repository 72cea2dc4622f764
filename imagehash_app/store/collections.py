"""Collections, and the files that their entries stand for now."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from imagehash_app.records import CollectionInfo
from imagehash_app.store.connections import Connection, column, id_list, insert
from imagehash_app.store.files import PATH_PARTS, WITH_PATHS
from imagehash_app.store.folders import full_path
from imagehash_app.store.opinions import HIDDEN

_ENTRIES = "collected LEFT JOIN contents USING (digest)"
_HOLDERS = "FROM images WHERE content_id = contents.id"
_OWN_FILE = f"(SELECT id {_HOLDERS} AND id = file_id)"
_SHOWN = f"coalesce({_OWN_FILE}, (SELECT max(id) {_HOLDERS}))"
"""An entry's own file or, until ``settle`` has found it another, the newest with its content."""
_COLUMNS = "collected.id, collection_id, position, digest, file_id, collected.path"


class CollectionEntry(NamedTuple):
    id: int
    collection_id: int
    position: int
    digest: bytes
    file_id: int
    path: bytes


class EntryFile(NamedTuple):
    """The file that an entry is made from."""

    digest: bytes
    file_id: int
    path: bytes


def summaries(db: Connection) -> list[CollectionInfo]:
    """Hidden images are not counted."""
    rows = db.execute(
        f"""SELECT id, name, coalesce(shown, 0), coalesce(missing, 0) FROM collections LEFT JOIN (
            SELECT collection_id, count(DISTINCT iif(is_hidden, NULL, image_id)) AS shown,
                sum(image_id IS NULL) AS missing
            FROM (SELECT collection_id, {_SHOWN} AS image_id, contents.id IN {HIDDEN} AS is_hidden
                FROM {_ENTRIES}) GROUP BY collection_id
        ) ON collection_id = id ORDER BY folded_name"""
    )
    return [CollectionInfo(*row) for row in rows]


def id_of(db: Connection, folded_name: str) -> int | None:
    row = db.execute("SELECT id FROM collections WHERE folded_name = ?", (folded_name,)).fetchone()
    return row and row[0]


def name_of(db: Connection, collection_id: int) -> str | None:
    row = db.execute("SELECT name FROM collections WHERE id = ?", (collection_id,)).fetchone()
    return row and row[0]


def put(db: Connection, collection_id: int | None, name: str, folded_name: str) -> int:
    """Make, rename or bring back a collection."""
    if collection_id is None:
        return insert(db, "INSERT INTO collections VALUES (NULL, ?, ?)", (name, folded_name))
    sql = """INSERT INTO collections VALUES (?1, ?2, ?3)
        ON CONFLICT (id) DO UPDATE SET name = ?2, folded_name = ?3"""
    db.execute(sql, (collection_id, name, folded_name))
    return collection_id


def delete(db: Connection, collection_id: int) -> None:
    db.execute("DELETE FROM collections WHERE id = ?", (collection_id,))


def image_ids(db: Connection, collection_id: int) -> np.ndarray:
    """In order. A file that two entries have come to share stands at the first one's place."""
    sql = f"SELECT {_SHOWN} FROM {_ENTRIES} WHERE collection_id = ? ORDER BY position, collected.id"
    ids = column(db, sql, (collection_id,))
    return ids[np.sort(np.unique(ids, return_index=True)[1])]


def entries(db: Connection, collection_id: int) -> list[tuple[CollectionEntry, int | None]]:
    """In order, each with the image that it shows, if its content is in the library now."""
    rows = db.execute(
        f"""SELECT {_SHOWN}, {_COLUMNS} FROM {_ENTRIES} WHERE collection_id = ?
        ORDER BY position, collected.id""",
        (collection_id,),
    )
    return [(CollectionEntry(*row), image_id) for image_id, *row in rows]


def sources(db: Connection, ids: Iterable[int]) -> list[EntryFile]:
    """In the order asked for, without the images that are no longer indexed."""
    rows = db.execute(
        f"""SELECT digest, images.id, {PATH_PARTS}
        FROM json_each(?) AS wanted CROSS JOIN images ON images.id = wanted.value
        JOIN contents ON contents.id = content_id {WITH_PATHS} ORDER BY wanted.key""",
        (id_list(ids),),
    )
    return [EntryFile(digest, image_id, full_path(*path)) for digest, image_id, *path in rows]


def append(db: Connection, collection_id: int, new: Iterable[EntryFile]) -> list[int]:
    """Returns the ids of the entries."""
    sql = "SELECT coalesce(max(position), 0) FROM collected WHERE collection_id = ?"
    (last,) = db.execute(sql, (collection_id,)).fetchone()
    sql = "INSERT INTO collected VALUES (NULL, ?, ?, ?, ?, ?)"
    return [
        insert(db, sql, (collection_id, position, *source))
        for position, source in enumerate(new, start=last + 1)
    ]


def restore(db: Connection, former: Iterable[CollectionEntry]) -> None:
    db.executemany("INSERT OR IGNORE INTO collected VALUES (?, ?, ?, ?, ?, ?)", former)


def remove(db: Connection, entry_ids: Iterable[int]) -> list[CollectionEntry]:
    chosen, listed = "collected WHERE id IN (SELECT value FROM json_each(?))", (id_list(entry_ids),)
    removed = [
        CollectionEntry(*row) for row in db.execute(f"SELECT {_COLUMNS} FROM {chosen}", listed)
    ]
    db.execute(f"DELETE FROM {chosen}", listed)
    return removed


def set_positions(db: Connection, positions: Mapping[int, int]) -> dict[int, int]:
    """By entry id. Returns the former ones."""
    sql = "SELECT id, position FROM collected WHERE id IN (SELECT value FROM json_each(?))"
    former = dict(db.execute(sql, (id_list(positions),)))
    db.executemany("UPDATE collected SET position = ?2 WHERE id = ?1", positions.items())
    return former


def hand_to_keeper(db: Connection, image_id: int, keeper_id: int) -> list[CollectionEntry]:
    """The keeper takes the image's place in every collection. Returns the entries as they were."""
    rows = db.execute(
        f"""SELECT {_COLUMNS} FROM collected JOIN contents USING (digest)
        WHERE contents.id = (SELECT content_id FROM files WHERE id = :id) AND {_SHOWN} = :id""",
        {"id": image_id},
    )
    handed = [CollectionEntry(*row) for row in rows]
    point(db, [each.id for each in handed], *sources(db, [keeper_id]))
    return handed


def hand_to_edit(db: Connection, former_id: int, image_id: int) -> bool:
    """This image is a new version of that content, under its name. An entry for an exact copy
    elsewhere stays with that copy. Returns whether any entry followed."""
    for edit in sources(db, [image_id]):
        following = column(
            db,
            f"""SELECT collected.id FROM collected JOIN contents USING (digest)
            WHERE contents.id = ? AND (file_id = ? OR (collected.path = ? AND {_OWN_FILE} IS NULL)
                OR ({_SHOWN} IS NULL AND file_id NOT IN (SELECT id FROM files)))""",
            (former_id, image_id, edit.path),
        )
        point(db, following.tolist(), edit)
        return len(following) > 0
    return False


def hand_to_new_content(db: Connection, former_id: int, heir_id: int) -> None:
    """Every entry follows a picture of which no file is at hand."""
    sql = "SELECT collected.id FROM collected JOIN contents USING (digest) WHERE contents.id = ?"
    holders = column(db, "SELECT id FROM images WHERE content_id = ?", (heir_id,))
    for heir in sources(db, holders[:1]):
        point(db, column(db, sql, (former_id,)).tolist(), heir)


def settle(db: Connection) -> bool:
    """Give each entry whose file has gone the one that it has most likely become, and return
    an entry to the file that was added, if that is back. Returns whether any changed."""
    in_doubt = db.execute(
        f"""SELECT contents.id, {_COLUMNS} FROM collected JOIN contents USING (digest)
        WHERE EXISTS (SELECT 1 {_HOLDERS} AND id != file_id) ORDER BY position"""
    ).fetchall()
    has_changed = False
    for content_id, *row in in_doubt:
        entry = CollectionEntry(*row)
        if (file_id := _likeliest_file(db, entry, content_id)) != entry.file_id:
            db.execute("UPDATE collected SET file_id = ? WHERE id = ?", (file_id, entry.id))
            has_changed = True
    return has_changed


def _likeliest_file(db: Connection, entry: CollectionEntry, content_id: int) -> int:
    """A file that has moved is newer to the library than the copies that were there before."""
    holders = column(db, "SELECT id FROM images WHERE content_id = ?", (content_id,))
    sql = "SELECT file_id FROM collected WHERE digest = ? AND +collection_id = ? AND id != ?"
    taken = set(column(db, sql, (entry.digest, entry.collection_id, entry.id)).tolist())

    def likelihood(file: EntryFile) -> tuple[bool, bool, bool, bool, bool, int]:
        is_newer = file.file_id > entry.file_id
        is_namesake = os.path.basename(file.path) == os.path.basename(entry.path)
        is_free, is_own = file.file_id not in taken, file.file_id == entry.file_id
        return (
            is_free and file.path == entry.path,
            is_own,
            is_free,
            is_newer,
            is_namesake,
            file.file_id,
        )

    return max(sources(db, holders), key=likelihood).file_id


def point(db: Connection, entry_ids: Iterable[int], source: EntryFile) -> None:
    sql = "UPDATE collected SET digest = ?, file_id = ?, path = ? WHERE id = ?"
    db.executemany(sql, [(*source, entry_id) for entry_id in entry_ids])
