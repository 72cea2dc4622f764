"""Opens a library file, and brings it to the current format."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from imagehash_app.errors import LibraryError
from imagehash_app.store.connections import Connection, Connections
from imagehash_app.store.schema import VERSIONS

APPLICATION_ID = int.from_bytes(b"imgh")


def open_library(path: Path, versions: Sequence[str] = VERSIONS) -> Connections:
    """Create or upgrade the file. One that is foreign, damaged or newer is refused untouched."""
    if path.is_dir():
        raise LibraryError(f"{path} is a folder. A library is a file, such as photos.db.")
    connections = Connections(path)
    try:
        with connections.read() as db:
            found = _checked_version(db, path, len(versions))
        if found < len(versions):
            _upgrade(connections, versions)
    except BaseException:
        connections.close()
        raise
    return connections


def _checked_version(db: Connection, path: Path, newest: int) -> int:
    (owner,) = db.execute("PRAGMA application_id").fetchone()
    (version,) = db.execute("PRAGMA user_version").fetchone()
    (tables,) = db.execute("SELECT count(*) FROM sqlite_master").fetchone()
    # SQLite takes any file of one byte for an empty database.
    is_blank = not (owner or version or tables) and path.stat().st_size != 1
    if owner != APPLICATION_ID and not is_blank:
        raise LibraryError(f"{path} is not an image library. It was left as it is.")
    if version > newest:
        raise LibraryError(
            f"{path} was made by a newer version of this app (format {version}; this one reads "
            f"up to {newest}). Update the app to open it. The file was left as it is."
        )
    return version


def _upgrade(connections: Connections, versions: Sequence[str]) -> None:
    with connections.borrow() as db:
        db.execute("PRAGMA journal_mode = WAL")
    # One transaction, so that a kill leaves the old format whole.
    with connections.write() as db:
        found = _checked_version(db, connections.path, len(versions))
        if 0 < found < len(versions):
            _back_up(connections, found)
        for script in versions[found:]:
            # executescript would commit, so the statements go one at a time.
            for statement in script.split(";\n"):
                db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(versions)}")


def _back_up(connections: Connections, version: int) -> None:
    backup = Path(f"{connections.path}.format-{version}.backup")
    draft = Path(f"{backup}.part")
    draft.unlink(missing_ok=True)
    try:
        with connections.borrow() as source, closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)
        draft.replace(backup)
    finally:
        draft.unlink(missing_ok=True)
