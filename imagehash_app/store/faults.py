"""SQLite's faults, put in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from imagehash_app.errors import LibraryBusy, LibraryDamaged, LibraryError
from imagehash_app.user_folders import backups_of

_FULL = "The disk that holds {path} is full. Free some space and try again; nothing is lost."

_FAULTS: dict[int, tuple[type[LibraryError], str]] = {
    sqlite3.SQLITE_BUSY: (LibraryBusy, "Another program is writing to {path}. Try again later."),
    sqlite3.SQLITE_FULL: (LibraryError, _FULL),
    sqlite3.SQLITE_IOERR_SHMSIZE: (LibraryError, _FULL),
    sqlite3.SQLITE_IOERR: (
        LibraryError,
        "The disk failed to read or write {path}. It may be full, over its quota or unplugged.",
    ),
    sqlite3.SQLITE_READONLY: (LibraryError, "{path} is read-only, so it cannot be changed."),
    sqlite3.SQLITE_CANTOPEN: (
        LibraryError,
        "{path} cannot be opened. Check its permissions, its folder's, and the disk's free space.",
    ),
}


class Inconsistent(Exception):
    """Rows contradict each other. SQLite keeps no checksums, so damage may show only in this."""


@contextmanager
def explaining_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (Inconsistent, BadZipFile) as error:  # Zip sees damage inside a model's arrays.
        raise damaged(path) from error
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0)
        if code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise damaged(path, may_be_foreign=code == sqlite3.SQLITE_NOTADB) from error
        fault = _FAULTS.get(code) or _FAULTS.get(code & 0xFF)  # The low byte is the general cause.
        if fault is None:
            raise
        kind, message = fault
        raise kind(message.format(path=path)) from error


def check_structure(db: sqlite3.Connection, path: Path) -> None:
    """Reads every page, so it takes time in proportion to the file's size."""
    (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise damaged(path)


def damaged(path: Path, may_be_foreign: bool = False) -> LibraryDamaged:
    state = "not an image library, or it is damaged" if may_be_foreign else "damaged"
    if backups := backups_of(path):
        return LibraryDamaged(
            f"{path} is {state}. It was left as it is. Your work is in the backup {backups[0]}, "
            "which the command “restore” or File > Library > Restore a Backup brings back.",
            path,
        )
    return LibraryDamaged(f"{path} is {state}. Restore a backup, or use a new library.", path)
