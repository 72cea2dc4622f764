"""Takes out of a library all that it derived from pictures that are no longer in it."""

from imagehash_app.store import contents, frames, places, saved_searches, writings
from imagehash_app.store.connections import Connection, column, id_list

_IS_AWAY = """NOT EXISTS (SELECT 1 FROM files WHERE content_id = contents.id)
    AND NOT EXISTS (SELECT 1 FROM frames WHERE content_id = contents.id AND video_id != content_id)
    AND digest NOT IN (SELECT digest FROM trashed)
    AND id NOT IN (SELECT content_id FROM vacated WHERE folder_id IN (SELECT id FROM folders))"""
_WORK_TABLES = ("own_labels", "removed_labels", "rejected_suggestions", "opinions", "face_answers")


def erase_unused(db: Connection) -> None:
    """Only the digest stays of one that the user has worked on. Files in the trash are spared,
    and those that are missed in a folder that stays, which may come back changed."""
    away = column(db, f"SELECT id FROM contents WHERE {_IS_AWAY}").tolist()
    listed = {"ids": id_list(away)}
    among = "IN (SELECT value FROM json_each(:ids))"
    contents.remove(db, [frame_id for frame_id, _ in frames.of_videos(db, away)])
    for table in _derived_tables(db):
        db.execute(f"DELETE FROM {table} WHERE content_id {among}", listed)
    db.execute(
        f"UPDATE face_answers SET vector = x'', version = '' WHERE content_id {among}", listed
    )
    db.execute(
        f"""UPDATE contents SET size = -1, width = 0, height = 0, format = '', taken = NULL,
        camera = '', colour = NULL, damaged = FALSE WHERE id {among}""",
        listed,
    )
    db.execute(f"DELETE FROM contents WHERE id {among} AND id NOT IN worked_on", listed)
    db.execute(f"DELETE FROM vacated WHERE content_id {among}", listed)
    db.execute("DELETE FROM vacated WHERE folder_id NOT IN (SELECT id FROM folders)")
    db.execute("UPDATE collected SET path = x'' WHERE file_id NOT IN (SELECT id FROM files)")
    db.execute(
        """DELETE FROM comparisons WHERE first NOT IN (SELECT digest FROM contents WHERE size >= 0)
        OR second NOT IN (SELECT digest FROM contents WHERE size >= 0)"""
    )
    places.forget_unused(db)
    writings.purge(db)
    saved_searches.remove(db, saved_searches.LEFT_OFF)  # Nobody asked for its picture to be kept.


def _derived_tables(db: Connection) -> list[str]:
    """Found by their column, so that no new one is overlooked."""
    rows = db.execute(
        """SELECT known.name FROM sqlite_master AS known, pragma_table_info(known.name) AS part
        WHERE known.type = 'table' AND part.name = 'content_id'"""
    )
    return [name for (name,) in rows if name not in ("files", *_WORK_TABLES)]


def pictured(db: Connection) -> set[bytes]:
    """The digests that may have a thumbnail."""
    return {digest for (digest,) in db.execute("SELECT digest FROM contents WHERE size >= 0")}
