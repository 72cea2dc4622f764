"""The suggestions that the user has turned down."""

from imagehash_app.store.connections import Connection


def rejected(db: Connection) -> list[tuple[int, str]]:
    """Pairs of content id and label."""
    return db.execute("SELECT content_id, label FROM rejected_suggestions").fetchall()


def reject(db: Connection, content_id: int, label: str) -> None:
    sql = "INSERT OR IGNORE INTO rejected_suggestions (content_id, label) VALUES (?, ?)"
    db.execute(sql, (content_id, label))


def unreject(db: Connection, content_id: int, label: str) -> None:
    sql = "DELETE FROM rejected_suggestions WHERE content_id = ? AND label = ?"
    db.execute(sql, (content_id, label))


def first_image(db: Connection, content_id: int) -> int:
    """The file that stands for a content in use: an online one where there is a choice."""
    return db.execute(
        """SELECT images.id FROM images JOIN folders ON folders.id = folder_id
        WHERE content_id = ? ORDER BY folders.problem NOT NULL, images.id""",
        (content_id,),
    ).fetchone()[0]
