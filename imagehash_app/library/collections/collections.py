"""The user's collections. An entry belongs to a file's content, so it follows a move, and waits
while no file holds that content. Indexing hands it on to an edit, and the trash to a keeper."""

import os
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.collections import changes
from imagehash_app.library.collections.changes import CollectionChange
from imagehash_app.library.collections.names import (
    find_collection,
    put_name,
    require_collection,
)
from imagehash_app.library.locations import PathLike
from imagehash_app.library.paths import as_path, require_image
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import CollectionInfo
from imagehash_app.store import collections, images, opinions, settings
from imagehash_app.store.collections import EntryFile
from imagehash_app.store.connections import Connection

_Images = PathLike | Iterable[PathLike]
_TRAY, _HAS_ADOPTED_TRAY = "Tray", "has_adopted_tray"


class Collections:
    """Each change is one transaction, and returns what ``undo`` needs. docs/api.md says which
    members are public: those take paths, and the window's take image ids."""

    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def counts(self) -> dict[str, int]:
        """Images by name, in alphabetical order."""
        return {each.name: each.images for each in self.summaries()}

    def paths(self, name: str) -> list[Path]:
        """In the collection's order, without the hidden images."""
        with self._store.read() as db:
            ids = _shown_ids(db, require_collection(db, name))
            return [as_path(each.path) for each in collections.sources(db, ids)]

    def add(self, name: str, images: _Images = ()) -> CollectionChange:
        """Append indexed files, making the collection if need be. Those in it keep their place."""
        return self._write(lambda db: _edit(db, name, _ids_at(db, images), ()))

    def remove(self, name: str, images: _Images) -> CollectionChange:
        return self._write(lambda db: _edit(db, name, None, _ids_at(db, images)))

    def move(self, name: str, images: _Images, before: PathLike | None = None) -> CollectionChange:
        """Put members, in the order given, in front of another or at the end."""

        def work(db: Connection) -> CollectionChange:
            held = set(collections.image_ids(db, require_collection(db, name)).tolist())
            for image in (*moving, *([] if before is None else [before])):
                if require_image(db, image) not in held:
                    raise InvalidRequest(f"{image} is not in the collection “{name}”.")
            successor = None if before is None else require_image(db, before)
            return _place(db, name, _ids_at(db, moving), successor)

        moving = _listed(images)
        return self._write(work)

    def rename(self, name: str, new_name: str) -> CollectionChange:
        def work(db: Connection) -> CollectionChange:
            collection_id = require_collection(db, name)
            former = collections.name_of(db, collection_id)
            put_name(db, collection_id, new_name)
            return CollectionChange(collection_id, former, collections.name_of(db, collection_id))

        return self._write(work)

    def delete(self, name: str) -> CollectionChange:
        """No file is touched."""
        return self._write(lambda db: changes.delete(db, require_collection(db, name)))

    def undo(self, change: CollectionChange) -> CollectionChange:
        """Undoing the result makes the change again."""
        return self._write(lambda db: changes.revert(db, change))

    def summaries(self) -> list[CollectionInfo]:
        with self._store.read() as db:
            return collections.summaries(db)

    def ids(self, name: str) -> list[int]:
        """In order, without the hidden images, and empty if there is no such collection."""
        with self._store.read() as db:
            collection_id = find_collection(db, name)
            return _shown_ids(db, collection_id) if collection_id else []

    def ids_at(self, paths: Iterable[PathLike]) -> list[int]:
        """Of those files that are images of this library."""
        found = []
        with self._store.read() as db:
            for path in paths:
                with suppress(InvalidRequest):
                    found.append(require_image(db, path))
        return found

    def edit(
        self, name: str, add: Iterable[int] | None = None, remove: Iterable[int] = ()
    ) -> CollectionChange:
        """Remove, then append. With anything but None to ``add``, it makes the collection."""
        return self._write(lambda db: _edit(db, name, add, remove))

    def edit_paths(self, name: str, add: _Images, remove: _Images) -> CollectionChange:
        return self._write(
            lambda db: _edit(db, name, _ids_at(db, add) or None, _ids_at(db, remove))
        )

    def clear(self, name: str) -> CollectionChange:
        """Entries whose files are missing go too."""
        return self._write(lambda db: _remove_where(db, name, lambda image_id: True))

    def forget_missing(self, name: str) -> CollectionChange:
        return self._write(lambda db: _remove_where(db, name, lambda image_id: image_id is None))

    def place(self, name: str, ids: Iterable[int], before: int | None) -> CollectionChange:
        """As ``move``, but images that are not in the collection are added."""
        return self._write(lambda db: _place(db, name, list(ids), before))

    def shift(
        self, name: str, ids: Iterable[int], step: int, among: Iterable[int]
    ) -> CollectionChange:
        """Move members one place earlier (-1) or later (1), counting only those ``among``."""
        return self._write(lambda db: _shift(db, name, set(ids), step, set(among)))

    def adopt_tray(self, digests: Mapping[int, bytes]) -> None:
        """Take over, once, a tray that an older release kept outside the library, by image id."""
        with self._store.read() as db:
            if settings.get(db, _HAS_ADOPTED_TRAY):
                return
        with self._store.write() as db:
            tray = find_collection(db, _TRAY) or put_name(db, None, _TRAY)
            held = set(collections.image_ids(db, tray).tolist())
            found = (_source_of(db, *entry) for entry in digests.items())
            collections.append(db, tray, [each for each in found if each.file_id not in held])
            collections.settle(db)
            settings.put(db, _HAS_ADOPTED_TRAY, True)
            settings.note_change(db, to_index=False)

    def _write(self, work: Callable[[Connection], CollectionChange]) -> CollectionChange:
        with self._store.write() as db:
            if change := work(db):
                settings.note_change(db, to_index=False)
        return change


def _listed(given: _Images) -> list[PathLike]:
    is_one = isinstance(given, str | bytes | os.PathLike) or not isinstance(given, Iterable)
    paths = [given] if is_one else list(given)  # type: ignore[arg-type]
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise InvalidRequest(f"An image is named by its path, not by {path!r:.80}.")
    return paths  # type: ignore[return-value]


def _ids_at(db: Connection, given: _Images) -> list[int]:
    return [require_image(db, path) for path in _listed(given)]


def _source_of(db: Connection, image_id: int, digest: bytes) -> EntryFile:
    """A file with other bytes has been edited, unless the former ones are elsewhere now."""
    for source in collections.sources(db, [image_id]):
        if source.digest == digest or not images.holding(db, digest):
            return source
    return EntryFile(digest, image_id, b"")


def _edit(
    db: Connection, name: str, add: Iterable[int] | None, remove: Iterable[int]
) -> CollectionChange:
    known = require_collection(db, name) if add is None else find_collection(db, name)
    collection_id, leaving = known or put_name(db, None, name), set(remove)
    entries = collections.entries(db, collection_id)
    held = {image_id for _, image_id in entries}
    removed = collections.remove(db, [entry.id for entry, shown in entries if shown in leaving])
    staying = held - leaving
    new = collections.sources(
        db, [each for each in dict.fromkeys(add or ()) if each not in staying]
    )
    spelled = collections.name_of(db, collection_id)
    return CollectionChange(
        collection_id,
        spelled if known else None,
        spelled,
        added=len(new),
        removed=len(held & leaving),
        new_entries=collections.append(db, collection_id, new),
        former_entries=removed,
    )


def _remove_where(
    db: Connection, name: str, goes: Callable[[int | None], bool]
) -> CollectionChange:
    collection_id = require_collection(db, name)
    entries = collections.entries(db, collection_id)
    gone = collections.remove(db, [entry.id for entry, image_id in entries if goes(image_id)])
    return replace(_unchanged(db, collection_id), removed=len(gone), former_entries=gone)


def _place(db: Connection, name: str, ids: list[int], before: int | None) -> CollectionChange:
    collection_id = require_collection(db, name)
    additions = _edit(db, name, ids, ())
    order = collections.image_ids(db, collection_id).tolist()
    moving = set(ids) & set(order)
    place = order.index(before) if before in order else len(order)
    head, tail = (
        [each for each in part if each not in moving] for part in (order[:place], order[place:])
    )
    middle = [each for each in dict.fromkeys(ids) if each in moving]
    arranged = _arrange(db, collection_id, head + middle + tail)
    return replace(additions, former_positions=arranged.former_positions)


def _shift(
    db: Connection, name: str, moving: Set[int], step: int, among: Set[int]
) -> CollectionChange:
    collection_id = require_collection(db, name)
    order = collections.image_ids(db, collection_id).tolist()
    places = [place for place, each in enumerate(order) if each in among][::-step]
    for ahead, here in pairwise(places):
        if order[here] in moving and order[ahead] not in moving:
            order[ahead], order[here] = order[here], order[ahead]
    return _arrange(db, collection_id, order)


def _arrange(db: Connection, collection_id: int, order: list[int]) -> CollectionChange:
    """The shown entries swap positions among themselves, so a missing one keeps its own."""
    if order == collections.image_ids(db, collection_id).tolist():
        return _unchanged(db, collection_id)
    rank = {image_id: place for place, image_id in enumerate(order)}
    entries = collections.entries(db, collection_id)
    ranked = iter(sorted((rank[shown], entry) for entry, shown in entries if shown is not None))
    arranged = (entry if shown is None else next(ranked)[1] for entry, shown in entries)
    moved = {each.id: place for place, each in enumerate(arranged, 1) if each.position != place}
    former = collections.set_positions(db, moved)
    return replace(_unchanged(db, collection_id), former_positions=former)


def _unchanged(db: Connection, collection_id: int) -> CollectionChange:
    name = collections.name_of(db, collection_id)
    return CollectionChange(collection_id, name, name)


def _shown_ids(db: Connection, collection_id: int) -> list[int]:
    hidden = set(opinions.images_with(db, "hidden").tolist())
    return [id_ for id_ in collections.image_ids(db, collection_id).tolist() if id_ not in hidden]
