"""What each content holds besides its look, as the search for duplicates read it."""

from imagehash_app.store.connections import Connection


def of(db: Connection, digest: bytes, version: int) -> str | None:
    row = db.execute(
        """SELECT holdings FROM contents JOIN holdings ON content_id = contents.id
        WHERE digest = ? AND version = ?""",
        (digest, version),
    ).fetchone()
    return row and row[0]


def put(db: Connection, digest: bytes, version: int, holdings: str) -> None:
    """Does nothing if a rescan has forgotten the content meanwhile."""
    sql = "INSERT OR REPLACE INTO holdings SELECT id, ?, ? FROM contents WHERE digest = ?"
    db.execute(sql, (version, holdings, digest))
