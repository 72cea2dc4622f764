"""Each content's main colours. Formats before 9 kept one name, which serves until it has them."""

from collections.abc import Iterator, Mapping

import numpy as np

from imagehash_app.store.connections import Connection, column, id_list, parsed
from imagehash_app.store.engine import as_bytes, joined_bytes

_CONTENTS_PER_BLOCK = 1 << 16


def put(db: Connection, by_content: Mapping[int, bytes]) -> None:
    """Passes over a content that a rescan has forgotten meanwhile."""
    db.executemany(
        "INSERT OR REPLACE INTO palettes SELECT id, ?2 FROM contents WHERE id = ?1",
        by_content.items(),
    )
    db.executemany(
        "UPDATE contents SET colour = NULL WHERE id = ? AND colour NOT NULL",
        [(content_id,) for content_id in by_content],
    )


def blocks(db: Connection) -> Iterator[tuple[np.ndarray, bytes]]:
    """Content ids, and their palettes joined."""
    (last,) = db.execute("SELECT coalesce(max(content_id), 0) FROM palettes").fetchone()
    for first in range(0, last + 1, _CONTENTS_PER_BLOCK):
        ids, joined = db.execute(
            f"""SELECT group_concat(content_id), {joined_bytes("palette")}
            FROM palettes WHERE content_id BETWEEN ? AND ?""",
            (first, first + _CONTENTS_PER_BLOCK - 1),
        ).fetchone()
        yield parsed(ids), as_bytes(joined)


def images_of(db: Connection, content_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Image ids, and the place of each one's content among those given."""
    ids, places = db.execute(
        """SELECT group_concat(images.id), group_concat(wanted.key)
        FROM json_each(?) AS wanted CROSS JOIN images ON content_id = wanted.value""",
        (id_list(content_ids.tolist()),),
    ).fetchone()
    return parsed(ids), parsed(places)


def only_named(db: Connection, name: str) -> np.ndarray:
    """The contents without a palette whose main colour has this name."""
    return column(db, "SELECT id FROM contents WHERE colour = ?", (name,))
