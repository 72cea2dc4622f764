"""A library's single values, and the counters by which readers notice a change."""

from typing import Any

from imagehash_app.store.connections import Connection


def get(db: Connection, name: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return default if row is None else row[0]


def put(db: Connection, name: str, value: int | str | None) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))


def note_change(db: Connection, *, to_index: bool = True) -> None:
    """``to_index`` is for a change to which images there are, which searches hold in memory."""
    for counter in ("revision", "index_revision") if to_index else ("revision",):
        put(db, counter, get(db, counter, 0) + 1)


def note_new_results(db: Connection) -> None:
    """Of a pass. They change no name, label or list of images."""
    note_change(db, to_index=False)
    put(db, "results", get(db, "results", 0) + 1)


def edit_revision(db: Connection) -> int:
    """Changes with ``revision``, except for the results of passes."""
    return revision(db) - get(db, "results", 0)


def note_new_codes(db: Connection, index: str) -> None:
    """One index has another model or more codes. Searches in the others need not reload."""
    note_new_results(db)
    put(db, f"codes_revision:{index}", revision(db))


def revision(db: Connection) -> int:
    return get(db, "revision", 0)


def index_revision(db: Connection) -> int:
    return get(db, "index_revision", 0)


def codes_revision(db: Connection, index: str) -> int:
    return get(db, f"codes_revision:{index}", 0)


def is_on(db: Connection, switch: str) -> bool:
    return get(db, switch) == "on"


def turn(db: Connection, switch: str, on: bool) -> None:
    if on != is_on(db, switch):
        put(db, switch, "on" if on else None)
        note_change(db, to_index=False)


def note_new_details(db: Connection) -> None:
    """The date, place or other metadata of some files has changed."""
    note_change(db, to_index=False)
    put(db, "details_revision", revision(db))
