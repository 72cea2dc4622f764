"""The labels that images carry."""

from collections.abc import Iterable, Iterator

from imagehash_app.store.connections import Connection


def counts(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT label, count(DISTINCT image_id) FROM image_labels GROUP BY 1"))


def by_content(db: Connection) -> Iterator[tuple[int, str]]:
    """Pairs of content id and label, in no order. Copies of a file repeat a pair."""
    return db.execute("SELECT content_id, label FROM image_labels")


def own(db: Connection, content_id: int) -> set[str] | None:
    """The labels that the user set, or None if they have left this content's labels alone."""
    rows = db.execute(
        "SELECT label FROM own_labelled LEFT JOIN own_labels USING (content_id) "
        "WHERE content_id = ?",
        (content_id,),
    ).fetchall()
    return {label for (label,) in rows if label is not None} if rows else None


def set_own(db: Connection, content_id: int, names: Iterable[str] | None) -> None:
    """None brings the derived labels back."""
    db.execute("DELETE FROM own_labelled WHERE content_id = ?", (content_id,))
    if names is not None:
        db.execute("INSERT INTO own_labelled VALUES (?)", (content_id,))
        db.executemany("INSERT INTO own_labels VALUES (?, ?)", [(content_id, n) for n in names])
