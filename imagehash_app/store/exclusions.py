"""Sub-folders that the user keeps out of the library. They are relative, so they follow a root."""

from imagehash_app.store.connections import Connection
from imagehash_app.store.folders import Root, full_path


def of(db: Connection, root: Root) -> list[bytes]:
    rows = db.execute("SELECT path FROM exclusions WHERE root_id = ?", (root.id,))
    return [relative for (relative,) in rows]


def paths(db: Connection) -> list[bytes]:
    rows = db.execute(
        "SELECT roots.path, exclusions.path FROM exclusions JOIN roots ON roots.id = root_id"
    )
    return sorted(full_path(*row) for row in rows)


def add(db: Connection, root: Root, relative: bytes) -> None:
    db.execute("INSERT OR IGNORE INTO exclusions VALUES (?, ?)", (root.id, relative))


def remove(db: Connection, root: Root, relative: bytes) -> None:
    db.execute("DELETE FROM exclusions WHERE root_id = ? AND path = ?", (root.id, relative))
