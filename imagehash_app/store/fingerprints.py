"""The window codes by which edited copies are found."""

from collections.abc import Iterator, Mapping

import numpy as np

from imagehash_app.store.connections import Connection, integers

BLOCK_ROWS = 4096


def has_untried(db: Connection) -> bool:
    sql = """SELECT 1 FROM images
        WHERE NOT EXISTS (SELECT 1 FROM fingerprints WHERE content_id = images.content_id)"""
    return db.execute(sql).fetchone() is not None


def missing(db: Connection) -> np.ndarray:
    """Ids of the contents without codes, those that could not be read before included."""
    return integers(
        db,
        """SELECT DISTINCT content_id FROM images WHERE NOT EXISTS (
            SELECT 1 FROM fingerprints WHERE content_id = images.content_id AND length(codes)
        ) ORDER BY content_id""",
    )


def put(db: Connection, codes: Mapping[int, bytes]) -> None:
    db.executemany("INSERT OR REPLACE INTO fingerprints VALUES (?, ?)", codes.items())


def retry_reachable(db: Connection) -> bool:
    """Let the images that could not be read count as untried, where their folder is online.
    Returns whether there were any."""
    deleted = db.execute(
        """DELETE FROM fingerprints WHERE codes = x'' AND EXISTS (
            SELECT 1 FROM images JOIN folders ON folders.id = folder_id
            WHERE content_id = fingerprints.content_id AND folders.problem IS NULL
        )"""
    )
    return deleted.rowcount > 0


def blocks(db: Connection) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The ids of contents that an image holds, and a row of bytes for each, a block at a time."""
    cursor = db.execute(
        """SELECT content_id, codes FROM fingerprints WHERE length(codes)
        AND EXISTS (SELECT 1 FROM images WHERE content_id = fingerprints.content_id)"""
    )
    while rows := cursor.fetchmany(BLOCK_ROWS):
        ids, codes = zip(*rows, strict=True)
        yield np.array(ids), np.frombuffer(b"".join(codes), np.uint8).reshape(len(ids), -1)


def holders(db: Connection, content_id: int) -> np.ndarray:
    """Ids of the images with this content."""
    return integers(db, "SELECT id FROM images WHERE content_id = ? ORDER BY id", (content_id,))
