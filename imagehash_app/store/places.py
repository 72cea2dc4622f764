"""The places where a library's pictures were taken."""

import numpy as np

from imagehash_app.records import Place
from imagehash_app.store.connections import Connection, insert, parsed
from imagehash_app.store.opinions import HIDDEN


def id_of(db: Connection, place: Place) -> int:
    """It is stored if it is new."""
    values = place.town, place.region, place.country, "\n".join(place.names)
    sql = "SELECT id FROM places WHERE (town, region, country, names) = (?, ?, ?, ?)"
    row = db.execute(sql, values).fetchone()
    return row[0] if row else insert(db, "INSERT INTO places VALUES (NULL, ?, ?, ?, ?)", values)


def by_id(db: Connection) -> dict[int, Place]:
    rows = db.execute("SELECT * FROM places")
    return {row[0]: Place(row[1], row[2], row[3], tuple(row[4].splitlines())) for row in rows}


def counts(db: Connection) -> dict[int, tuple[int, int]]:
    """For each place that has images: how many, and the one that was indexed last."""
    rows = db.execute(
        """SELECT place_id, count(*), max(id) FROM files INDEXED BY files_by_place
        WHERE place_id NOT NULL AND problem IS NULL GROUP BY place_id"""
    )
    return {place_id: (count, last) for place_id, count, last in rows}


def shown_counts(db: Connection) -> dict[int, tuple[int, int]]:
    """As ``counts``, without the hidden images."""
    found = counts(db)
    hidden = f"SELECT place_id, count(*) FROM {HIDDEN} CROSS JOIN images USING (content_id)"
    last = """SELECT id FROM files INDEXED BY files_by_place WHERE place_id = ? AND problem IS NULL
        AND NOT EXISTS (SELECT 1 FROM opinions
            WHERE opinions.content_id = files.content_id AND opinions.name = 'hidden')
        ORDER BY id DESC LIMIT 1"""
    for place_id, count in db.execute(f"{hidden} WHERE +place_id GROUP BY +place_id").fetchall():
        total, _ = found.pop(place_id)
        if cover := db.execute(last, (place_id,)).fetchone():
            found[place_id] = total - count, cover[0]
    return found


def forget_unused(db: Connection) -> None:
    db.execute(
        "DELETE FROM places WHERE NOT EXISTS (SELECT 1 FROM files WHERE place_id = places.id)"
    )


def by_image(db: Connection, size: int) -> np.ndarray:
    """Place ids, with 0 for none, in an array of this size."""
    ids, place_ids = db.execute(
        """SELECT group_concat(id), group_concat(place_id) FROM files INDEXED BY files_by_place
        WHERE place_id NOT NULL AND problem IS NULL"""
    ).fetchone()
    found = np.zeros(size, np.int32)
    found[parsed(ids)] = parsed(place_ids)
    return found


def short_names(db: Connection) -> dict[int, str]:
    return dict(db.execute("SELECT id, iif(town = '', region, town) FROM places"))


def is_mostly_southern(db: Connection) -> bool:
    southern = "SELECT count(*) FROM files WHERE latitude < 0"
    placed = "SELECT count(*) FROM files WHERE place_id NOT NULL"
    return bool(db.execute(f"SELECT 2 * ({southern}) > ({placed})").fetchone()[0])
