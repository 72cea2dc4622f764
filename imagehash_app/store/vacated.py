"""Contents that the user has worked on and whose files have changed, and what they have become."""

from collections import defaultdict
from dataclasses import astuple, dataclass

import numpy as np

from imagehash_app.store import collections, contents, former_folders, labels, opinions, settings
from imagehash_app.store.connections import Connection, column, id_list

WAIT_SECONDS = 86_400
"""How long the labels of a deleted file wait for a new version of it."""


@dataclass(frozen=True)
class Succession:
    row_id: int
    former_id: int
    heir_id: int
    heir_is_new: bool
    """It was not in the library just before, so no other image has been renamed to this name."""
    image_id: int


def note_overwritten(db: Connection, file_id: int, former_id: int) -> None:
    """New content has replaced this file's. It may be an edit, though a copy of the old stays."""
    db.execute(
        """UPDATE vacated SET overwritten = TRUE WHERE content_id = ?
        AND (folder_id, name) = (SELECT folder_id, name FROM files WHERE id = ?)""",
        (former_id, file_id),
    )


def successions(db: Connection) -> list[Succession]:
    """Those still to be judged. A content that has only moved has none."""
    db.execute(
        """DELETE FROM vacated WHERE EXISTS (
            SELECT 1 FROM images WHERE content_id = vacated.content_id
            AND (NOT overwritten OR (folder_id, name) = (vacated.folder_id, vacated.name))
        )"""
    )
    rows = db.execute(
        """SELECT vacated.rowid, vacated.content_id, images.content_id,
            unused_since NOT NULL OR (overwritten AND stranger_id IS NULL), images.id
        FROM vacated JOIN images USING (folder_id, name)
        JOIN contents ON contents.id = images.content_id
        WHERE images.content_id IS NOT stranger_id
        AND EXISTS (SELECT 1 FROM worked_on WHERE content_id = vacated.content_id)
        ORDER BY vacated.rowid"""
    )
    return [Succession(*row) for row in rows]


def hand_on(db: Connection, succession: Succession) -> None:
    db.execute("DELETE FROM vacated WHERE rowid = ?", (succession.row_id,))
    _, former_id, heir_id, heir_is_new, image_id = astuple(succession)
    # An image that moved here keeps its own labels. An older version gains the later ones.
    if heir_is_new or labels.own(db, heir_id) == labels.NOTHING_OWN:
        _copy_work(db, former_id, heir_id)
    opinions.copy(db, former_id, heir_id, overrule=heir_is_new)
    collections.hand_to_edit(db, former_id, image_id)
    settings.note_change(db, to_index=False)


def hand_on_to_new_name(db: Connection, former_id: int, heir_id: int) -> None:
    db.execute("DELETE FROM vacated WHERE content_id = ?", (former_id,))
    _copy_work(db, former_id, heir_id)
    opinions.copy(db, former_id, heir_id, overrule=False)
    collections.hand_to_new_content(db, former_id, heir_id)
    settings.note_change(db, to_index=False)


def _copy_work(db: Connection, former_id: int, heir_id: int) -> None:
    handed, held = labels.own(db, former_id), labels.own(db, heir_id)
    labels.set_own(db, heir_id, handed.with_changes(held.added, held.removed - handed.added))
    former, heir = (contents.exposure(db, each).digest for each in (former_id, heir_id))
    former_folders.add(db, heir, former_folders.of(db, former))
    sql = "INSERT OR IGNORE INTO rejected_suggestions SELECT ?, label FROM rejected_suggestions"
    db.execute(f"{sql} WHERE content_id = ?", (heir_id, former_id))
    db.execute(
        """INSERT OR IGNORE INTO not_duplicates SELECT min(:heir, other), max(:heir, other) FROM (
            SELECT iif(first = :former, second, first) AS other FROM not_duplicates
            WHERE :former IN (first, second)
        )""",
        {"former": former, "heir": heir},
    )


def new_contents(db: Connection, key: str) -> np.ndarray:
    """Those with a vector that have not yet been compared with the missed ones."""
    sql = """SELECT DISTINCT content_id FROM images CROSS JOIN vectors USING (content_id)
        WHERE content_id > ? AND descriptor_key = ?"""
    return column(db, sql, (settings.get(db, "followed_up_to"), key))


def missed_contents(db: Connection, key: str) -> np.ndarray:
    """Those with a vector and the user's work, of which no file is at hand: they have just gone
    and found no heir, or their folder is offline, and may have been renamed."""
    sql = """SELECT id FROM contents CROSS JOIN vectors ON vectors.content_id = id
        WHERE id IN worked_on AND descriptor_key = ? AND id NOT IN (SELECT content_id FROM videos)
        AND coalesce(
            (SELECT min(folders.problem NOT NULL) FROM images
                CROSS JOIN folders ON folders.id = folder_id WHERE images.content_id = contents.id),
            id IN (SELECT content_id FROM vacated)
        ) ORDER BY id"""
    return column(db, sql, (key,))


def turned(db: Connection, missed: np.ndarray, new: np.ndarray) -> dict[int, list[int]]:
    """By missed content: the one new content with its camera, time and format, and its sides
    swapped."""
    columns = "SELECT id, camera, taken, format, width, height FROM contents WHERE taken NOT NULL"
    sql = f"{columns} AND camera != '' AND id IN (SELECT value FROM json_each(?))"
    by_shot = defaultdict(list)
    for content_id, *shot, width, height in db.execute(sql, (id_list(new),)):
        by_shot[*shot, height, width].append(content_id)
    rows = db.execute(sql, (id_list(missed),))
    found = {id_: by_shot[tuple(shot)] for id_, *shot in rows if shot[-1] != shot[-2]}
    return {content_id: ids for content_id, ids in found.items() if len(ids) == 1}


def note_followed(db: Connection) -> None:
    settings.put(db, "followed_up_to", contents.last_id(db))


def turn_down(db: Connection, succession: Succession) -> None:
    """The labels go on waiting, since the stranger may be a file that is half written."""
    sql = "UPDATE vacated SET stranger_id = ? WHERE rowid = ?"
    db.execute(sql, (succession.heir_id, succession.row_id))


def expire(db: Connection) -> None:
    db.execute("DELETE FROM vacated WHERE since < strftime('%s', 'now') - ?", (WAIT_SECONDS,))
