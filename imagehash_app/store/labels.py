"""The labels that images carry."""

from collections.abc import Iterator

from imagehash_app.store.connections import Connection


def counts(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT label, count(DISTINCT image_id) FROM image_labels GROUP BY 1"))


def by_content(db: Connection) -> Iterator[tuple[int, str]]:
    """Pairs of content id and label, in no order. Copies of a file repeat a pair."""
    return db.execute("SELECT content_id, label FROM image_labels")
