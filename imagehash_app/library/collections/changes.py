"""What was done to a collection, and taking it back. Only the entries that a change touched are
put back, so whatever a rescan or another program has done since then stays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.collections.names import put_name
from imagehash_app.store import collections
from imagehash_app.store.collections import CollectionEntry
from imagehash_app.store.connections import Connection


@dataclass(frozen=True, eq=False)
class CollectionChange:
    """``name`` is the collection's name now, and None if it has been deleted. ``former_name`` is
    None if it is new. ``added`` and ``removed`` count images."""

    collection_id: int
    former_name: str | None
    name: str | None
    added: int = 0
    removed: int = 0
    new_entries: Sequence[int] = field(default=(), repr=False)
    former_entries: Sequence[CollectionEntry] = field(default=(), repr=False)
    former_positions: Mapping[int, int] = field(default_factory=dict, repr=False)

    def __bool__(self) -> bool:
        touched = self.new_entries or self.former_entries or self.former_positions
        return bool(touched) or self.name != self.former_name


def delete(db: Connection, collection_id: int) -> CollectionChange:
    name = collections.name_of(db, collection_id)
    held = [entry for entry, _ in collections.entries(db, collection_id)]
    shown = len(collections.image_ids(db, collection_id))
    collections.delete(db, collection_id)
    return CollectionChange(collection_id, name, None, removed=shown, former_entries=held)


def revert(db: Connection, change: CollectionChange) -> CollectionChange:
    if change.former_name is None:
        return delete(db, change.collection_id)
    name = restored_name = collections.name_of(db, change.collection_id)
    if name is None and change.name is not None:
        raise InvalidRequest(f"The collection “{change.name}” has been deleted.")
    if change.former_name != change.name:
        put_name(db, change.collection_id, restored_name := change.former_name)
    removed = collections.remove(db, change.new_entries)  # Where they stand now, for a redo.
    collections.restore(db, change.former_entries)
    return CollectionChange(
        change.collection_id,
        name,
        restored_name,
        added=change.removed,
        removed=change.added,
        new_entries=[entry.id for entry in change.former_entries],
        former_entries=removed,
        former_positions=collections.set_positions(db, change.former_positions),
    )
