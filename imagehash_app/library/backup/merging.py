"""Adds the work in a backup to a library. Where the two disagree, the library's stands."""

from collections import Counter, defaultdict
from itertools import count

from imagehash_app.library.collections.names import find_collection, put_name
from imagehash_app.library.folders import choices
from imagehash_app.library.labels.names import Spelling
from imagehash_app.library.labels.sources import relabel_all_folders
from imagehash_app.store import collections, folders, renames, saved_searches, settings, work
from imagehash_app.store.connections import Connection
from imagehash_app.store.saved_searches import StoredSearch
from imagehash_app.store.work import KINDS, Row
from imagehash_app.text import identity


def merge(db: Connection, backup: dict[str, list[Row]]) -> dict[str, int]:
    """Returns how many rows of each kind were new."""
    spelling = Spelling(db)
    backup["label"] = [(digest, spelling.of(label)) for digest, label in backup["label"]]
    added = {kind: work.merge(db, kind, backup[kind]) for kind in KINDS if KINDS[kind].merge}
    added["root"] = _add_roots(db, backup["root"])
    added["collection"] = sum(_add_collection(db, name) for (name,) in backup["collection"])
    added["collected"] = _add_collected(db, backup["collected"])
    added["saved_search"] = sum(
        _add_search(db, StoredSearch(*row)) for row in backup["saved_search"]
    )
    for root in folders.roots(db):
        choices.wake(db, root)
    if added["renamed_label"]:
        renames.apply_to_keywords(db)
    relabel_all_folders(db)
    settings.note_change(db, to_index=False)
    return {kind: added[kind] for kind in KINDS}


def drop_what_takes_away(backup: dict[str, list[Row]]) -> None:
    """For a library's own backup: it has these rows already, unless the user took them back."""
    backup["removed_label"] = []
    backup["opinion"] = [row for row in backup["opinion"] if row[1] != "hidden" and row[2]]
    backup["renamed_label"] = [row for row in backup["renamed_label"] if row[1] is not None]
    backup["folder_choice"] = [row for row in backup["folder_choice"] if row[0] != "exclusions"]


def _add_roots(db: Connection, roots: list[Row]) -> int:
    """Only to a library that has none: another may have been given the same photos elsewhere."""
    return 0 if folders.roots(db) else len([folders.add_root(db, path) for (path,) in roots])


def _add_collection(db: Connection, name: str) -> bool:
    return find_collection(db, name) is None and bool(put_name(db, None, name))


def _add_collected(db: Connection, entries: list[Row]) -> int:
    """After those that a collection has. Two copies of one picture are two entries."""
    by_name, added = defaultdict(list), 0
    for digest, name in entries:
        by_name[name].append(digest)
    for name, digests in by_name.items():
        collection_id = find_collection(db, name) or put_name(db, None, name)
        held = Counter(entry.digest for entry, _ in collections.entries(db, collection_id))
        new = []
        for digest in digests:
            held[digest] -= 1
            new += [collections.EntryFile(digest, 0, b"")] if held[digest] < 0 else []
        added += len(collections.append(db, collection_id, new))
    collections.settle(db)
    return added


def _add_search(db: Connection, search: StoredSearch) -> bool:
    """Another search of its name stays, and this one gets a number."""
    known = {identity(each.name or ""): each for each in saved_searches.named(db).values()}
    for number in count(1):
        name = f"{search.name} ({number})" if number > 1 else search.name or ""
        if identity(name) not in known:
            saved_searches.put(db, None, StoredSearch(name, search.question, search.pictures))
            return True
        if known[identity(name)].question == search.question:
            break
    return False
