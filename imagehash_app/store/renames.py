"""Labels that the user has renamed or deleted, and the rows that carry a label."""

from dataclasses import dataclass

from imagehash_app.store.connections import Connection

_TABLES = {
    "own_labels": ("content_id", "SELECT id FROM contents"),
    "removed_labels": ("content_id", "SELECT id FROM contents"),
    "rejected_suggestions": ("content_id", "SELECT id FROM contents"),
    "keywords": ("file_id", "SELECT id FROM files"),
}
"""For each table that holds labels, the column of their owners and the owners that exist."""


@dataclass(frozen=True)
class Carriers:
    """For each table, the owners that a change concerns, and their rows with these names."""

    names: tuple[str, str | None]
    owners: dict[str, list[int]]
    rows: dict[str, list[tuple[int, str]]]


def read(db: Connection) -> dict[str, str | None]:
    """What a folder's name or a keyword now stands for. None if that label was deleted."""
    return dict(db.execute("SELECT given, label FROM label_renames"))


def write(db: Connection, renamed: dict[str, str | None]) -> None:
    db.execute("DELETE FROM label_renames")
    db.executemany("INSERT INTO label_renames VALUES (?, ?)", renamed.items())


def is_derived(db: Connection, label: str) -> bool:
    sql = """SELECT EXISTS (SELECT 1 FROM folders WHERE label = :label)
        OR EXISTS (SELECT 1 FROM keywords WHERE label = :label)"""
    return bool(db.execute(sql, {"label": label}).fetchone()[0])


def apply_to_keywords(db: Connection) -> None:
    for given, label in read(db).items():
        db.execute("UPDATE OR IGNORE keywords SET label = ? WHERE label = ?", (label, given))
        db.execute("DELETE FROM keywords WHERE label = ?", (given,))


def reread_keywords(db: Connection) -> None:
    db.execute("UPDATE files SET sidecars = NULL")


def carriers(db: Connection, old: str, new: str | None) -> Carriers:
    owners = {}
    for table, (owner, _) in _TABLES.items():
        rows = db.execute(f"SELECT {owner} FROM {table} WHERE label = ?", (old,))
        owners[table] = [id_ for (id_,) in rows]
    return _as_now(db, (old, new), owners)


def move(db: Connection, old: str, new: str | None) -> None:
    db.execute(  # To have removed the old one is not to have removed the new.
        """DELETE FROM removed_labels WHERE label = ? AND EXISTS
        (SELECT 1 FROM image_labels WHERE content_id = removed_labels.content_id AND label = ?)""",
        (old, new),
    )
    for table in _TABLES:
        # A row stays behind if its owner has the new label already, or there is none.
        db.execute(f"UPDATE OR IGNORE {table} SET label = ? WHERE label = ?", (new, old))
        db.execute(f"DELETE FROM {table} WHERE label = ?", (old,))


def put_back(db: Connection, former: Carriers) -> Carriers:
    """Returns the rows that it replaced."""
    replaced = _as_now(db, former.names, former.owners)
    for table, (owner, existing) in _TABLES.items():
        db.executemany(f"DELETE FROM {table} WHERE {owner} = ? AND label = ?", replaced.rows[table])
        sql = f"INSERT INTO {table} SELECT ?1, ?2 WHERE ?1 IN ({existing})"
        db.executemany(sql, former.rows[table])
    return replaced


def _as_now(
    db: Connection, names: tuple[str, str | None], owners: dict[str, list[int]]
) -> Carriers:
    rows = {}
    for table, (owner, _) in _TABLES.items():
        concerned = set(owners[table])
        found = db.execute(f"SELECT {owner}, label FROM {table} WHERE label IN (?, ?)", names)
        rows[table] = [row for row in found if row[0] in concerned]
    return Carriers(names, owners, rows)
