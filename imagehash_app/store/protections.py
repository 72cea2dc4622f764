"""Folders from which nothing goes to the trash. They are relative, so they follow a root."""

from imagehash_app.store.connections import Connection
from imagehash_app.store.folders import Root, full_path


def paths(db: Connection) -> list[bytes]:
    rows = db.execute(
        "SELECT roots.path, protections.path FROM protections JOIN roots ON roots.id = root_id"
    )
    return sorted(full_path(*row) for row in rows)


def add(db: Connection, root: Root, relative: bytes) -> None:
    db.execute("INSERT OR IGNORE INTO protections VALUES (?, ?)", (root.id, relative))


def remove(db: Connection, root: Root, relative: bytes) -> None:
    db.execute("DELETE FROM protections WHERE root_id = ? AND path = ?", (root.id, relative))


def hand_over(db: Connection, old: Root, new: Root, relative: bytes) -> None:
    """Keep the protections of a root that is becoming the folder ``relative`` of another."""
    rows = db.execute("SELECT path FROM protections WHERE root_id = ?", (old.id,)).fetchall()
    for (path,) in rows:
        add(db, new, relative + path)
