"""Follows a root when Windows gives its drive another letter.

A drive is known by its serial number, so a backup with the same folders is not taken for it.
"""

import os
from collections.abc import Collection
from string import ascii_uppercase

from imagehash_app.imaging.file_system import WINDOWS, native, relative_folder
from imagehash_app.library.folders import places
from imagehash_app.library.paths import as_path
from imagehash_app.store import files, folders, saved_searches, settings
from imagehash_app.store.connections import Connection, Connections
from imagehash_app.store.folders import Root

DRIVES = [f"{letter}:\\".encode() for letter in ascii_uppercase] if WINDOWS else []
REPLACED = "Another drive has its letter."
RESTORED_SHARE = 0.5
"""With this much of a root on it, a new drive at the old letter is the old one's successor."""


def catch_up(store: Connections, due: Collection[Root]) -> list[Root]:
    """If the drive of one of these has left its letter, move every root whose drive is at another.
    Returns them as they are now."""
    with store.read() as db:
        if not any(_has_left(db, root) for root in due):
            return []
        roots = folders.roots(db)
        wanted = {root: _noted_serial(db, root) for root in roots if _has_left(db, root)}
    letters = {_serial(drive): drive for drive in DRIVES}
    moves = {
        root: path
        for root, serial in wanted.items()
        if serial in letters and os.path.isdir(native(path := _on(letters[serial], root)))
    }
    while blocked := [root for root in moves if _is_taken(moves[root], {*roots} - {*moves})]:
        del moves[blocked[0]]
    if not moves:
        return []
    with store.write() as db:
        # Two drives may have swapped their letters, so all step aside first.
        aside = {root: _set_path(db, root, b"moving-%d" % root.id) for root in moves}
        moved = [_set_path(db, aside[root], path) for root, path in moves.items()]
        for old, new in zip(moves, moved, strict=True):
            settings.put(db, _key(new), wanted[old])
        settings.note_change(db)
    return moved


def is_replaced(db: Connection, root: Root) -> bool:
    """A scan would take all its images for deleted, and index the stranger's."""
    if not (_has_left(db, root) and os.path.isdir(native(root.path))):
        return False
    is_empty = not files.sample(db, root.id, 1)
    return not is_empty and places.share_found_in(db, root, as_path(root.path)) < RESTORED_SHARE


def check_in(store: Connections, root: Root) -> bool:
    """Whether a root may be scanned. Its drive is noted if so, and it goes offline if not."""
    with store.read() as db:
        serial = _serial_under(root)
        if serial is None or serial == _noted_serial(db, root):
            return True
        is_stranger = is_replaced(db, root)
        online = [each.id for each in folders.under(db, root) if each.problem != REPLACED]
    if not is_stranger and os.path.isdir(native(root.path)):
        with store.write() as db:
            settings.put(db, _key(root), serial)
    elif is_stranger and online:
        with store.write() as db:
            folders.set_problem(db, online, REPLACED)
            settings.note_change(db, to_index=False)
    return not is_stranger


def _has_left(db: Connection, root: Root) -> bool:
    noted = _noted_serial(db, root) if _drive_of(root) else None
    return noted is not None and noted != _serial_under(root)


def _is_taken(path: bytes, roots: Collection[Root]) -> bool:
    pairs = (pair for root in roots for pair in ((path, root.path), (root.path, path)))
    return any(relative_folder(*pair) is not None for pair in pairs)


def _set_path(db: Connection, root: Root, path: bytes) -> Root:
    saved_searches.follow_root(db, root.path, path)
    return folders.move_root(db, root, path)


def _drive_of(root: Root) -> bytes | None:
    return next((each for each in DRIVES if relative_folder(root.path, each) is not None), None)


def _on(drive: bytes, root: Root) -> bytes:
    return folders.full_path(drive, root.path[len(_drive_of(root) or b"") :])


def _key(root: Root) -> str:
    return f"drive:{root.path.hex()}"


def _noted_serial(db: Connection, root: Root) -> int | None:
    return settings.get(db, _key(root))


def _serial_under(root: Root) -> int | None:
    return _serial(drive) if (drive := _drive_of(root)) else None


def _serial(drive: bytes) -> int | None:
    try:  # Python 3.11 gives 32 bits of it, and later versions 64. Some shares give 0.
        return os.stat(drive).st_dev & 0xFFFFFFFF or None
    except OSError:
        return None
