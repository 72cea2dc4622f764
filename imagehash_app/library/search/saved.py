"""Saving searches under names, and remembering the one at which the window was left."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.collections.names import find_collection
from imagehash_app.library.labels.names import Spelling
from imagehash_app.library.paths import ids_under
from imagehash_app.library.search.conditions import Condition
from imagehash_app.library.search.saved_form import condition_in, packed, unpacked
from imagehash_app.library.search.search import Mark, Query, Search
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import frames, images, labels, saved_searches, settings
from imagehash_app.store.connections import Connection
from imagehash_app.store.saved_searches import LEFT_OFF, StoredSearch
from imagehash_app.text import identity

MAX_NAME_LENGTH = 200

Gone = dict[str, Any]
"""The folder, label or collection that is no longer in the library, by its field."""


@dataclass(frozen=True)
class SavedSearch:
    """What a list shows. ``picture`` is the query's name, if there is one."""

    id: int
    name: str
    words: str
    picture: str | None
    marks: int
    condition: Condition
    gone: Gone


@dataclass(frozen=True)
class Place:
    """Where the window was left: the first image in view, the selected one, and the saved search
    that was on show."""

    top_id: int | None = None
    selected_id: int | None = None
    saved_id: int | None = None


@dataclass(frozen=True)
class Opened:
    """A search that can be asked now: what has ``gone`` is left out of its condition."""

    search: Search
    gone: Gone
    place: Place


@dataclass(frozen=True)
class Version:
    """A saved search as it was, for ``revert``. ``stored`` is None if there was no such search."""

    id: int
    stored: StoredSearch | None


class Searches:
    """Each change returns the version that it replaced."""

    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def all(self) -> list[SavedSearch]:
        with self._store.read() as db:
            found = [_summary(db, *each) for each in saved_searches.named(db).items()]
        return sorted(found, key=lambda each: identity(each.name))

    def open(self, search_id: int) -> Opened:
        with self._store.read() as db:
            return _opened(db, _require(db, search_id))

    def save(self, name: str, search: Search) -> Version:
        """It replaces any search of that name."""
        people = (str(leaf.wanted) for leaf in search.condition.leaves() if leaf.field == "person")
        if any(each[:1] == "#" and each[1:].isdigit() for each in people):
            # A group's id lasts neither a new model nor a move to another library.
            raise InvalidRequest("Name this person under People first, and then save the search.")
        stored = packed(name := _tidy(name), search)
        with self._store.write() as db:
            return _put(db, _id_of(db, name), stored)

    def rename(self, search_id: int, name: str) -> Version:
        name = _tidy(name)
        with self._store.write() as db:
            return _put(db, search_id, replace(_require(db, search_id), name=name))

    def delete(self, search_id: int) -> Version:
        with self._store.write() as db:
            former = saved_searches.get(db, search_id)
            saved_searches.remove(db, search_id)
            settings.note_change(db, to_index=False)
        return Version(search_id, former)

    def revert(self, version: Version) -> Version:
        if version.stored is None:
            return self.delete(version.id)
        with self._store.write() as db:
            return _put(db, version.id, version.stored)

    def leave_off(self, search: Search, place: Place) -> None:
        """Nobody asked for its picture to be kept, so only the small working copy is."""
        query = _with_whole(search.query, lambda whole: replace(whole, source=None))
        stored = packed(None, replace(search, query=query))
        stored.question["place"] = asdict(place)
        is_at_start = (search, place) == (Search(), Place())
        with self._store.read() as db:
            former = saved_searches.get(db, LEFT_OFF)
        if stored != former and (former or not is_at_start):
            with self._store.write() as db:
                saved_searches.put(db, LEFT_OFF, stored)

    def left_off(self) -> Opened | None:
        with self._store.read() as db:
            stored = saved_searches.get(db, LEFT_OFF)
            return _opened(db, stored) if stored else None


def _tidy(name: str) -> str:
    name = " ".join(name.encode(errors="replace").decode().split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InvalidRequest(
            f"A search’s name has 1 to {MAX_NAME_LENGTH} characters, not {len(name):,}."
        )
    return name


def _id_of(db: Connection, name: str) -> int | None:
    known = {identity(each.name or ""): id_ for id_, each in saved_searches.named(db).items()}
    return known.get(identity(name))


def _require(db: Connection, search_id: int) -> StoredSearch:
    if (stored := saved_searches.get(db, search_id)) is None:
        raise InvalidRequest("That saved search has been deleted.")
    return stored


def _put(db: Connection, search_id: int | None, new: StoredSearch) -> Version:
    if _id_of(db, new.name or "") not in (None, search_id):
        raise InvalidRequest(f"There is a saved search called “{new.name}” already.")
    former = None if search_id is None else saved_searches.get(db, search_id)
    settings.note_change(db, to_index=False)
    return Version(saved_searches.put(db, search_id, new), former)


def _summary(db: Connection, search_id: int, stored: StoredSearch) -> SavedSearch:
    question, condition = stored.question, condition_in(stored)
    picture = question["part"] or question["picture"]
    asked = question["words"], picture and picture["name"], len(question["marks"])
    return SavedSearch(search_id, stored.name or "", *asked, condition, _gone(db, condition))


def _gone(db: Connection, condition: Condition) -> Gone:
    is_there = {
        "folder": lambda folder: ids_under(db, folder),
        "label": lambda label: labels.is_in_use(db, Spelling(db).of(label)),
        "collection": lambda name: find_collection(db, name),
    }
    scopes = condition.values().items()
    return {name: value for name, value in scopes if name in is_there and not is_there[name](value)}


def _opened(db: Connection, stored: StoredSearch) -> Opened:
    search = unpacked(stored)
    gone = _gone(db, search.condition)
    search = replace(
        search,
        query=_with_whole(search.query, partial(_found_again, db)),
        marks=tuple(Mark(_found_again(db, mark.query), mark.good) for mark in search.marks),
        condition=search.condition.with_values(**dict.fromkeys(gone)),
    )
    return Opened(search, gone, Place(**stored.question.get("place", {})))


def _with_whole(query: Query | None, change: Callable[[Query], Query]) -> Query | None:
    if query and query.cut_from:
        return replace(query, cut_from=change(query.cut_from))
    return query and change(query)


def _found_again(db: Connection, picture: Query) -> Query:
    """A picture that was a library's image is so again, wherever its content is now. One from
    outside stays an outsider, whose copies in the library are all worth finding."""
    example = picture.example
    if example.digest is None or example.image_id is None:
        return picture
    holders = images.info(db, images.holding(db, frames.video_of(db, example.digest)))
    if not holders:
        return replace(picture, example=replace(example, image_id=None))
    holder = next((each for each in holders if each.id == example.image_id), holders[0])
    return replace(picture, example=replace(example, path=holder.path, image_id=holder.id))
