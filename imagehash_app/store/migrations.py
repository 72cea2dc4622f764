"""Opens a library file, and brings it to the current format."""

import glob
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from imagehash_app.errors import LibraryDamaged, LibraryError
from imagehash_app.store.connections import (
    SIDE_FILES,
    Connection,
    Connections,
    create_private,
    has_log,
    is_writable,
)
from imagehash_app.store.engine import require_usable_sqlite
from imagehash_app.store.faults import check_structure, damaged
from imagehash_app.store.flushing import FlushingConnections
from imagehash_app.store.folders import with_hashed_names
from imagehash_app.store.job_lock import MAIN_LOCK
from imagehash_app.store.schema import VERSIONS
from imagehash_app.store.schema.format_11 import with_condition
from imagehash_app.store.timeline import name_key
from imagehash_app.user_folders import backups_of, make_private

APPLICATION_ID = int.from_bytes(b"imgh")
# Checking a larger file would delay every command that writes. Its damage is found when read.
CHECKED_BYTES = 128 << 20


def open_library(path: Path, versions: Sequence[str] = VERSIONS) -> Connections:
    """Create or upgrade the file. One that is foreign, damaged or newer is refused untouched."""
    require_usable_sqlite()
    if os.path.exists(path) and not os.path.isfile(path):
        kind = "a folder" if os.path.isdir(path) else "a device or a pipe"
        raise LibraryError(f"{path} is {kind}. A library is a file, such as photos.db.")
    if is_cut_to_nothing(path) and was_a_library(path):
        raise damaged(path)
    connections = FlushingConnections(path, CHECKED_BYTES)
    create_private(path)
    found = _peek_at_version(path, len(versions))
    make_private(path, *map(Path, glob.glob(glob.escape(str(path)) + ".format-*.backup")))
    make_private(*(Path(f"{path}{suffix}") for suffix in SIDE_FILES))
    try:
        if found == 0:
            _apply(connections, versions)
        elif found < len(versions):
            _upgrade(connections, versions)
    except BaseException:
        connections.close()
        raise
    return connections


def is_sound(path: Path) -> bool:
    """Whether it is free of damage, or missing. Every page is read."""
    try:
        with closing(open_library(path)) as connections, connections.read() as db:
            check_structure(db, path)
    except LibraryDamaged:
        return False
    return True


def is_cut_to_nothing(path: Path) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) == 0


def was_a_library(path: Path) -> bool:
    """By what it has left elsewhere. A script may hand over an empty file to be filled."""
    return os.path.exists(f"{path}-{MAIN_LOCK}") or bool(backups_of(path))


def _peek_at_version(path: Path, newest: int) -> int:
    # On closing, a connection that may write would merge a leftover log into the file.
    read_only = has_log(path) and os.path.exists(path)
    with closing(Connections(path, read_only=read_only)) as peek, peek.read() as db:
        return _checked_version(db, path, newest)


def _checked_version(db: Connection, path: Path, newest: int) -> int:
    (owner,) = db.execute("PRAGMA application_id").fetchone()
    (version,) = db.execute("PRAGMA user_version").fetchone()
    (tables,) = db.execute("SELECT count(*) FROM sqlite_master").fetchone()
    # SQLite takes any file of one byte for an empty database.
    is_blank = not (owner or version or tables) and path.stat().st_size != 1
    if (owner != APPLICATION_ID or version < 1) and not is_blank:
        raise LibraryError(f"{path} is not an image library. It was left as it is.")
    if version > newest:
        raise LibraryError(
            f"{path} was made by a newer version of this app (format {version}; this one reads "
            f"up to {newest}). Update the app to open it. The file was left as it is."
        )
    return version


def _upgrade(connections: Connections, versions: Sequence[str]) -> None:
    if not is_writable(connections.path):
        raise LibraryError(
            f"{connections.path} is from an older version of this app and could not be upgraded, "
            "because it or its folder is read-only. Make both writable, or open a copy of it."
        )
    try:
        _apply(connections, versions)
    except LibraryDamaged:
        raise
    except (LibraryError, OSError, sqlite3.Error) as error:
        raise LibraryError(
            f"{connections.path} is from an older version of this app and could not be upgraded, "
            f"so it was left as it is. The cause: {error}"
        ) from error


def _apply(connections: Connections, versions: Sequence[str]) -> None:
    connections.start_log()
    # One transaction, so that a kill leaves the old format whole.
    with connections.write() as db:
        found = _checked_version(db, connections.path, len(versions))
        if found == len(versions):  # Another process got here first.
            return
        if found:
            check_structure(db, connections.path)
            _back_up(connections, found)
        for function in (name_key, with_hashed_names, with_condition):
            db.create_function(function.__name__, 1, function)
        for script in versions[found:]:
            # executescript would commit, so the statements go one at a time.
            for statement in script.split(";\n"):
                db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(versions)}")


def _back_up(connections: Connections, version: int) -> None:
    backup = Path(f"{connections.path}.format-{version}.backup")
    draft = Path(f"{backup}.part")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=connections.path.stat().st_mode)  # As private as the library.
        with connections.borrow() as source, closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)
        draft.replace(backup)
    except OSError as error:
        raise LibraryError(f"{backup} could not be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
