"""What each content holds besides its look, as the search for duplicates read it."""

from imagehash_app.store.connections import Connection


def of(db: Connection, digest: bytes, version: int) -> str | None:
    row = db.execute(
        """SELECT inventory FROM contents JOIN inventories ON content_id = contents.id
        WHERE digest = ? AND version = ?""",
        (digest, version),
    ).fetchone()
    return row and row[0]


def put(db: Connection, digest: bytes, version: int, inventory: str) -> None:
    """Does nothing if a rescan has forgotten the content meanwhile."""
    sql = "INSERT OR REPLACE INTO inventories SELECT id, ?, ? FROM contents WHERE digest = ?"
    db.execute(sql, (version, inventory, digest))
