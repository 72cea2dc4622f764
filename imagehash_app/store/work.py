"""All of the user's work, as rows that name pictures by their digests and need no library."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from imagehash_app.store import saved_searches
from imagehash_app.store.connections import Connection, id_list

Row = tuple[Any, ...]

_CONTENT = "(SELECT id FROM contents WHERE digest = ?1)"
_IS_AWAY = "NOT EXISTS (SELECT 1 FROM files WHERE content_id = contents.id)"
SETTINGS = ("folder_depth", "keyword_labels")


class WorkKind(NamedTuple):
    """``select`` gives its rows, and ``merge`` adds one unless the library has decided already."""

    fields: tuple[str, ...]
    select: str
    merge: str | None = None


def _of_contents(table: str) -> WorkKind:
    return WorkKind(
        ("digest", "label"),
        f"SELECT digest, label FROM {table} CROSS JOIN contents ON id = content_id",
        f"INSERT OR IGNORE INTO {table} VALUES ({_CONTENT}, ?2)",
    )


def _whole(table: str, *fields: str) -> WorkKind:
    marks = ", ".join("?" * len(fields))
    return WorkKind(
        fields, f"SELECT * FROM {table}", f"INSERT OR IGNORE INTO {table} VALUES ({marks})"
    )


def _choices(table: str) -> str:
    return f"""SELECT '{table}', roots.path, {table}.path, signature
        FROM {table} JOIN roots ON id = root_id"""


KINDS = {
    "root": WorkKind(("root",), "SELECT path FROM roots"),
    "setting": _whole("settings", "name", "value")._replace(
        select=f"SELECT * FROM settings WHERE name IN {SETTINGS}"
    ),
    "label": _of_contents("own_labels"),
    "removed_label": _of_contents("removed_labels"),
    "rejected_suggestion": _of_contents("rejected_suggestions"),
    "opinion": WorkKind(
        ("digest", "name", "value"),
        "SELECT digest, name, value FROM opinions CROSS JOIN contents ON id = content_id",
        f"INSERT OR IGNORE INTO opinions VALUES ({_CONTENT}, ?2, ?3)",
    ),
    "renamed_label": _whole("label_renames", "name", "label"),
    "collection": WorkKind(("name",), "SELECT name FROM collections"),
    "collected": WorkKind(
        ("digest", "collection"),
        """SELECT digest, name FROM collected JOIN collections ON collections.id = collection_id
        ORDER BY collection_id, position, collected.id""",
    ),
    "not_duplicates": _whole("not_duplicates", "digest", "other_digest"),
    "former_folder": _whole("former_folders", "digest", "name"),
    "folder_choice": _whole("dormant_choices", "choice", "root", "folder", "signature")._replace(
        select=f"""{_choices("exclusions")} UNION {_choices("protections")}
        UNION SELECT * FROM dormant_choices"""
    ),
    "saved_search": WorkKind(("name", "question", "pictures"), ""),
}
"""By the name under which a backup holds each."""


def rows(db: Connection, kind: str) -> Iterator[Row]:
    if kind != "saved_search":
        return iter(db.execute(KINDS[kind].select))
    searches = (saved_searches.get(db, search_id) for search_id in saved_searches.named(db))
    return ((each.name, each.question, each.pictures) for each in searches if each)


def merge(db: Connection, kind: str, new: list[Row]) -> int:
    """For a kind that has its SQL. Returns how many rows were new."""
    sql = KINDS[kind].merge
    assert sql
    if _CONTENT in sql:
        add_placeholders(db, (digest for digest, *_ in new))
    return db.executemany(sql, new).rowcount


def add_placeholders(db: Connection, digests: Iterable[bytes]) -> None:
    """Contents that are known by their digests alone, until their files are read."""
    sql = """INSERT OR IGNORE INTO contents (digest, size, width, height, format, camera)
        VALUES (?, -1, 0, 0, '', '')"""
    db.executemany(sql, ((digest,) for digest in digests))


def away(db: Connection) -> set[bytes]:
    """The digests that there is work on, and that no file of the library has."""
    rows = db.execute(
        f"""SELECT digest FROM contents WHERE id IN worked_on
        UNION SELECT digest FROM collected UNION SELECT digest FROM former_folders
        UNION SELECT first FROM not_duplicates UNION SELECT second FROM not_duplicates
        EXCEPT SELECT digest FROM contents WHERE NOT {_IS_AWAY}"""
    )
    return {digest for (digest,) in rows}


def missed_in(db: Connection, folder_ids: Iterable[int]) -> set[bytes]:
    """Those of ``away`` that were last seen in these folders."""
    sql = f"""SELECT digest FROM vacated CROSS JOIN contents ON id = content_id
        WHERE folder_id IN (SELECT value FROM json_each(?)) AND {_IS_AWAY}"""
    return {digest for (digest,) in db.execute(sql, (id_list(folder_ids),))}


def forget(db: Connection, digests: Iterable[bytes]) -> None:
    listed = [(digest,) for digest in digests]
    for table in ("own_labels", "removed_labels", "rejected_suggestions", "opinions", "vacated"):
        db.executemany(f"DELETE FROM {table} WHERE content_id = {_CONTENT}", listed)
    for table in ("collected", "former_folders"):
        db.executemany(f"DELETE FROM {table} WHERE digest = ?", listed)
    gone = {digest for (digest,) in listed}
    pairs = [pair for pair in db.execute("SELECT * FROM not_duplicates") if gone & set(pair)]
    db.executemany("DELETE FROM not_duplicates WHERE first = ? AND second = ?", pairs)
    for search_id, search in saved_searches.named(db).items():
        if gone & saved_searches.digests_in(search.question):
            saved_searches.remove(db, search_id)
