"""Hands the user's labels on when a file is saved by deleting or replacing it."""

from imagehash_app.store import labels, settings
from imagehash_app.store.connections import Connection

WAIT_SECONDS = 86_400


def hand_on_labels(db: Connection) -> None:
    """Call it once every queued file has been read: only then is it known that a content has
    gone, rather than moved."""
    db.execute(
        """DELETE FROM vacated WHERE since < strftime('%s', 'now') - ?
        OR content_id IN (SELECT content_id FROM images WHERE content_id = vacated.content_id)""",
        (WAIT_SECONDS,),
    )
    for row_id, former_id, heir_id, has_returned in db.execute(
        """SELECT vacated.rowid, vacated.content_id, images.content_id, unused_since NOT NULL
        FROM vacated JOIN images USING (folder_id, name)
        JOIN contents ON contents.id = images.content_id ORDER BY vacated.rowid"""
    ).fetchall():
        db.execute("DELETE FROM vacated WHERE rowid = ?", (row_id,))
        handed, held = labels.own(db, former_id), labels.own(db, heir_id)
        # An image that moved here keeps its own labels. An older version gains the later ones.
        if handed is not None and (held is None or has_returned):
            labels.set_own(db, heir_id, handed | (held or set()))
            settings.note_change(db, to_index=False)
