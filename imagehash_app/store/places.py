"""The places where a library's pictures were taken."""

from collections.abc import Iterable

import numpy as np

from imagehash_app.records import Place
from imagehash_app.store.connections import Connection, column, id_list, insert


def id_of(db: Connection, place: Place) -> int:
    """It is stored if it is new."""
    values = place.town, place.region, place.country, "\n".join(place.names)
    sql = "SELECT id FROM places WHERE (town, region, country, names) = (?, ?, ?, ?)"
    row = db.execute(sql, values).fetchone()
    return row[0] if row else insert(db, "INSERT INTO places VALUES (NULL, ?, ?, ?, ?)", values)


def by_id(db: Connection, after: int = 0) -> dict[int, Place]:
    rows = db.execute("SELECT * FROM places WHERE id > ?", (after,))
    return {row[0]: Place(row[1], row[2], row[3], tuple(row[4].splitlines())) for row in rows}


def counts(db: Connection) -> dict[int, tuple[int, int]]:
    """For each place that has images: how many, and the one that was indexed last."""
    rows = db.execute(
        """SELECT place_id, count(*), max(id) FROM files INDEXED BY files_by_place
        WHERE place_id NOT NULL AND problem IS NULL GROUP BY place_id"""
    )
    return {place_id: (count, last) for place_id, count, last in rows}


def images_at(db: Connection, place_ids: Iterable[int]) -> np.ndarray:
    sql = """SELECT files.id FROM json_each(?) CROSS JOIN files INDEXED BY files_by_place
        ON place_id = value WHERE problem IS NULL"""
    return column(db, sql, (id_list(place_ids),))


def forget_unused(db: Connection) -> None:
    db.execute(
        "DELETE FROM places WHERE NOT EXISTS (SELECT 1 FROM files WHERE place_id = places.id)"
    )
