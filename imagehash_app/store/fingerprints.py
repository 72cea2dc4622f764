"""The window codes by which edited copies are found."""

import numpy as np

from imagehash_app.store.connections import Connection, parsed
from imagehash_app.store.engine import as_bytes, joined_bytes

BLOCK_ROWS = 4096
_OF_PICTURES = """fingerprints WHERE content_id NOT IN (SELECT content_id FROM videos)
    AND EXISTS (SELECT 1 FROM images WHERE content_id = fingerprints.content_id)"""
_OF_FRAMES = "frames CROSS JOIN fingerprints USING (content_id) WHERE true"


def put(db: Connection, content_id: int, codes: bytes) -> None:
    db.execute("INSERT OR REPLACE INTO fingerprints VALUES (?, ?)", (content_id, codes))


def block_starts(db: Connection) -> range:
    (last,) = db.execute("SELECT coalesce(max(content_id), 0) FROM fingerprints").fetchone()
    return range(1, last + 1, BLOCK_ROWS)


def block(db: Connection, start: int, of_frames: bool) -> tuple[np.ndarray, bytes]:
    """The ids of the pictures that an image holds, or else of frames, and their codes, which
    SQLite joins faster than Python fetches them one by one."""
    listed, joined = db.execute(
        f"""SELECT group_concat(content_id), {joined_bytes("codes")}
        FROM {_OF_FRAMES if of_frames else _OF_PICTURES}
        AND content_id BETWEEN ? AND ?""",
        (start, start + BLOCK_ROWS - 1),
    ).fetchone()
    return parsed(listed), as_bytes(joined)


def of_video(db: Connection, video_id: int) -> tuple[np.ndarray, bytes]:
    """As ``block``, for one video's frames."""
    listed, joined = db.execute(
        f"""SELECT group_concat(content_id), {joined_bytes("codes")}
        FROM {_OF_FRAMES} AND video_id = ?""",
        (video_id,),
    ).fetchone()
    return parsed(listed), as_bytes(joined)
