"""What we need of the SQLite that Python comes with, which on Linux is the system's.

RHEL 9 has 3.34. So no SQL here may use ``RETURNING``, ``ON CONFLICT`` without its columns,
``MATERIALIZED``, ``DROP COLUMN``, ``->>``, ``unixepoch``, maths functions or ``RIGHT JOIN``.
"""

import sqlite3
from binascii import unhexlify
from contextlib import closing

from imagehash_app.errors import LibraryError

OLDEST = (3, 34)
# There, group_concat ends its result at the first NUL. Hex has none, but is slower.
_JOINS_IN_HEX = sqlite3.sqlite_version_info < (3, 37)


def require_usable_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST:
        lack = f"has {sqlite3.sqlite_version}"
    elif not _has_extensions():
        lack = f"has a {sqlite3.sqlite_version} that was built without them"
    else:
        return
    raise LibraryError(
        f"This app needs SQLite {OLDEST[0]}.{OLDEST[1]} or later with its JSON functions and FTS5, "
        f"and this Python {lack}. Install the app with a Python that brings its own SQLite, such "
        "as uv's or conda's."
    )


def _has_extensions() -> bool:
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("SELECT * FROM json_each('[]')")
            db.execute("CREATE VIRTUAL TABLE trial USING fts5(words)")
        except sqlite3.OperationalError:
            return False
    return True


def joined_bytes(value: str) -> str:
    """An SQL aggregate that puts the bytes of every row's value end to end, for ``as_bytes``."""
    part = f"hex({value})" if _JOINS_IN_HEX else value
    return f"CAST(group_concat({part}, '') AS BLOB)"


def as_bytes(joined: bytes | None) -> bytes:
    return unhexlify(joined or b"") if _JOINS_IN_HEX else joined or b""
