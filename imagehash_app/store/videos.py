"""Whether a library reads videos, and those that it has."""

from collections.abc import Mapping

from imagehash_app.imaging.formats import is_video_name
from imagehash_app.store import settings
from imagehash_app.store.connections import Connection
from imagehash_app.store.files import Stamp

_SWITCH = "videos"
_LEFT = "videos_left"
_LEAVING = "leaving"


def is_on(db: Connection) -> bool:
    return settings.is_on(db, _SWITCH)


def count(db: Connection) -> int:
    return db.execute(
        "SELECT count(*) FROM videos CROSS JOIN images USING (content_id)"
    ).fetchone()[0]


def turn_off(db: Connection) -> None:
    """A job may be reading the queued files, so those are left to ``finish_turning_off``."""
    if is_on(db):
        settings.put(db, _SWITCH, _LEAVING)
        left = db.execute(
            """DELETE FROM files WHERE content_id IN (SELECT content_id FROM videos)
            AND id NOT IN (SELECT file_id FROM unread)"""
        )
        settings.put(db, _LEFT, str(left.rowcount))
        settings.note_change(db)


def is_turning_off(db: Connection) -> bool:
    return settings.get(db, _SWITCH) == _LEAVING


def finish_turning_off(db: Connection) -> int:
    """Under the job lock: drop the video files that were queued or skipped. Returns how many
    videos the switch took out of the lists."""
    if not is_turning_off(db):
        return 0
    names = db.execute("SELECT id, name FROM files")
    ids = [(id_,) for id_, name in names if is_video_name(name.decode("latin-1"))]
    db.executemany("DELETE FROM files WHERE id = ?", ids)
    settings.put(db, _SWITCH, None)
    settings.note_change(db)
    return int(settings.get(db, _LEFT) or 0)


def waiting(db: Connection) -> int:
    sql = "SELECT coalesce(sum(videos_waiting), 0) FROM folders WHERE videos_waiting"
    return 0 if is_on(db) else db.execute(sql).fetchone()[0]


def is_known_live(db: Connection, stamp: Stamp) -> bool | None:
    """By a video's size, and a checksum of its own and its pictures' sizes and mtimes."""
    row = db.execute("SELECT is_live FROM namesakes WHERE size = ? AND checksum = ?", stamp)
    return next((bool(is_live) for (is_live,) in row), None)


def note_live(db: Connection, by_stamp: Mapping[Stamp, bool]) -> None:
    rows = [(*stamp, is_live) for stamp, is_live in by_stamp.items()]
    db.executemany("INSERT OR REPLACE INTO namesakes VALUES (?, ?, ?)", rows)


def duration_of(db: Connection, content_id: int) -> float | None:
    """None for a picture."""
    row = db.execute("SELECT duration FROM videos WHERE content_id = ?", (content_id,)).fetchone()
    return row and row[0]


def add(db: Connection, content_id: int, duration: float, poster_time: float) -> None:
    db.execute("INSERT INTO videos (content_id, duration) VALUES (?, ?)", (content_id, duration))
    db.execute("INSERT INTO frames VALUES (?1, ?1, ?2)", (content_id, poster_time))
