"""Saved searches, and the one without a name at which the window was left."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from imagehash_app.store.connections import Connection, insert

LEFT_OFF = 0
"""The id of the search without a name."""


@dataclass(frozen=True)
class StoredSearch:
    """``question`` is plain JSON, which refers to ``pictures`` by their places."""

    name: str | None
    question: dict[str, Any]
    pictures: tuple[bytes, ...] = ()


def named(db: Connection) -> dict[int, StoredSearch]:
    """Without their pictures."""
    rows = db.execute("SELECT id, name, question FROM saved_searches WHERE name NOT NULL")
    return {id_: StoredSearch(name, json.loads(question)) for id_, name, question in rows}


def get(db: Connection, search_id: int) -> StoredSearch | None:
    sql = "SELECT name, question FROM saved_searches WHERE id = ?"
    if (row := db.execute(sql, (search_id,)).fetchone()) is None:
        return None
    sql = "SELECT picture FROM saved_search_pictures WHERE search_id = ? ORDER BY place"
    pictures = tuple(picture for (picture,) in db.execute(sql, (search_id,)))
    return StoredSearch(row[0], json.loads(row[1]), pictures)


def put(db: Connection, search_id: int | None, search: StoredSearch) -> int:
    """Replaces the search with this id. With None, it gets an id that was never used."""
    if search_id is not None:
        remove(db, search_id)
    sql = "INSERT INTO saved_searches VALUES (?, ?, ?)"
    new_id = insert(db, sql, (search_id, search.name, json.dumps(search.question)))
    rows = [(new_id, place, picture) for place, picture in enumerate(search.pictures)]
    db.executemany("INSERT INTO saved_search_pictures VALUES (?, ?, ?)", rows)
    return new_id


def remove(db: Connection, search_id: int) -> None:
    db.execute("DELETE FROM saved_searches WHERE id = ?", (search_id,))


def digests_in(question: dict[str, Any]) -> set[bytes]:
    """Of the pictures that it searches with."""
    pictures = filter(None, (question["picture"], question["part"], *question["marks"]))
    return {bytes.fromhex(each["digest"]) for each in pictures if each["digest"]}


def follow_name(db: Connection, scope: str, old: str, new: str) -> dict[int, str]:
    """The "label" or "collection" ``old`` is now ``new``. Returns what ``put_names`` needs to take
    that back, since after a merge only some searches of ``new`` were of ``old``."""
    return _rewrite(db, scope, lambda _, name: new if name == old else name)


def put_names(db: Connection, scope: str, names: Mapping[int, str]) -> dict[int, str]:
    return _rewrite(db, scope, names.get)


def follow_root(db: Connection, old: bytes, new: bytes) -> None:
    before, after = Path(os.fsdecode(old)), Path(os.fsdecode(new))

    def moved(_: int, folder: str) -> str:
        path = Path(folder)
        return str(after / path.relative_to(before)) if path.is_relative_to(before) else folder

    _rewrite(db, "folder", moved)


def _rewrite(db: Connection, scope: str, change: Callable[[int, str], str]) -> dict[int, str]:
    """Returns the values that were replaced, by search."""
    replaced = {}
    for search_id, text in db.execute("SELECT id, question FROM saved_searches").fetchall():
        question = json.loads(text)
        for leaf in _leaves(question["condition"]):
            value = leaf["value"]
            if leaf["field"] == scope and (changed := change(search_id, value)) != value:
                replaced[search_id], leaf["value"] = value, changed
                sql = "UPDATE saved_searches SET question = ? WHERE id = ?"
                db.execute(sql, (json.dumps(question), search_id))
    return replaced


def _leaves(node: dict[str, Any]) -> list[dict[str, Any]]:
    if "field" in node:
        return [node]
    return [leaf for parts in node.values() for part in parts for leaf in _leaves(part)]
