"""Names that a labelled or collected content has left, and what has taken them since."""

from dataclasses import dataclass

from imagehash_app.store import collections, contents, former_folders, labels, settings
from imagehash_app.store.connections import Connection

WAIT_SECONDS = 86_400
"""How long the labels of a deleted file wait for another file to take its name."""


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
        WHERE images.content_id IS NOT stranger_id AND (
            vacated.content_id IN own_labelled OR
            (SELECT digest FROM contents WHERE id = vacated.content_id)
                IN (SELECT digest FROM collected)
        ) ORDER BY vacated.rowid"""
    )
    return [Succession(*row) for row in rows]


def hand_on(db: Connection, succession: Succession) -> None:
    db.execute("DELETE FROM vacated WHERE rowid = ?", (succession.row_id,))
    handed, held = labels.own(db, succession.former_id), labels.own(db, succession.heir_id)
    # An image that moved here keeps its own labels. An older version gains the later ones.
    if handed is not None and (held is None or succession.heir_is_new):
        labels.set_own(db, succession.heir_id, handed | (held or set()))
        settings.note_change(db, to_index=False)
    former, heir = (
        contents.exposure(db, id_).digest for id_ in (succession.former_id, succession.heir_id)
    )
    former_folders.add(db, heir, former_folders.of(db, former))
    if collections.hand_to_edit(db, succession.former_id, succession.image_id):
        settings.note_change(db, to_index=False)


def turn_down(db: Connection, succession: Succession) -> None:
    """The labels go on waiting, since the stranger may be a file that is half written."""
    sql = "UPDATE vacated SET stranger_id = ? WHERE rowid = ?"
    db.execute(sql, (succession.heir_id, succession.row_id))


def expire(db: Connection) -> None:
    db.execute("DELETE FROM vacated WHERE since < strftime('%s', 'now') - ?", (WAIT_SECONDS,))
