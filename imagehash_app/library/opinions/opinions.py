"""Makes images favourites, rates and hides them. It is all kept in the library, by content."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import labels, opinions, settings, work
from imagehash_app.store.connections import Connection
from imagehash_app.store.opinions import VALUES, Opinion, Stored

__all__ = ["Opinion", "OpinionChange", "Opinions", "Tally"]


@dataclass(frozen=True)
class OpinionChange:
    """What ``undo`` needs. It is false if nothing changed."""

    name: Opinion
    former: Stored

    def __bool__(self) -> bool:
        return bool(self.former)


@dataclass(frozen=True)
class Tally:
    """The ids of the favourites and of the hidden images, and how many of those have each label."""

    favourites: frozenset[int]
    hidden: frozenset[int]
    hidden_labels: Counter[str]


class Opinions:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def set(self, name: Opinion, ids: Iterable[int], value: int) -> OpinionChange:
        """For these images and their exact copies. 0 also takes off what their files say."""
        if value and value not in VALUES[name]:
            raise InvalidRequest(f"“{name}” takes a whole number up to {VALUES[name][-1]}.")
        with self._store.write() as db:
            return _put(db, name, opinions.to_store(db, name, ids, int(value)))

    def undo(self, change: OpinionChange) -> OpinionChange:
        """Returns the change that redoes it."""
        with self._store.write() as db:
            work.add_placeholders(db, change.former)  # A picture may have left since.
            return _put(db, change.name, change.former)

    def tally(self) -> Tally:
        with self._store.read() as db:
            favourites = frozenset(opinions.images_with(db, "favourite").tolist())
            hidden = opinions.images_with(db, "hidden").tolist()
            carried = labels.by_image(db, hidden).values() if hidden else ()
        return Tally(favourites, frozenset(hidden), Counter(chain.from_iterable(carried)))


def _put(db: Connection, name: Opinion, values: Stored) -> OpinionChange:
    if former := opinions.put(db, name, values):
        settings.note_change(db, to_index=False)
    return OpinionChange(name, former)
