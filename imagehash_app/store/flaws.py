"""Which contents are blurry, dark, washed out or blank."""

from collections.abc import Iterable

import numpy as np

from imagehash_app.store.connections import Connection, column


def put(db: Connection, content_id: int, flaws: Iterable[str]) -> None:
    db.execute("DELETE FROM flaws WHERE content_id = ?", (content_id,))
    db.executemany("INSERT INTO flaws VALUES (?, ?)", [(content_id, flaw) for flaw in flaws])


def images_with(db: Connection, flaw: str) -> np.ndarray:
    """Never a video: one dark poster says little of the rest."""
    sql = """SELECT images.id FROM flaws CROSS JOIN images USING (content_id)
        WHERE flaw = ? AND content_id NOT IN (SELECT content_id FROM videos)"""
    return column(db, sql, (flaw,))
