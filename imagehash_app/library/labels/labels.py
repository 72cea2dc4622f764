"""The labels of a library's images: those derived from folders and keywords, and the user's own.

What the user added and removed belongs to a file's content, so it follows the file when it moves,
and exact copies share it.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from imagehash_app.errors import InvalidRequest
from imagehash_app.library import locations
from imagehash_app.library.labels import dates, renaming
from imagehash_app.library.labels.files.columns import NATIVE
from imagehash_app.library.labels.files.matching import UnmatchedRow, left_as_they_are, match_file
from imagehash_app.library.labels.files.rows import Options
from imagehash_app.library.labels.names import Spelling
from imagehash_app.library.labels.sources import LabelSources, read_sources, write_sources
from imagehash_app.library.locations import PathLike
from imagehash_app.library.output import write_csv
from imagehash_app.library.paths import require_image
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import ProgressCallback, ignore_progress
from imagehash_app.store import contents, images, labels, renames, settings
from imagehash_app.store.connections import Connection
from imagehash_app.store.labels import NOTHING_OWN, Own
from imagehash_app.text import folded, identity

_OwnLabels = Mapping[int, Own]
"""By content id."""


@dataclass(frozen=True, eq=False)
class Undo:
    """What ``Labels.undo`` needs to take a change back. ``images`` is how many it was made to."""

    images: int
    _library: Path = field(repr=False)
    _before: _OwnLabels | renaming.Naming = field(repr=False)


@dataclass(frozen=True)
class ImportReport:
    images: int
    unmatched: tuple[UnmatchedRow, ...]
    undo: Undo


@dataclass(frozen=True)
class Doubt:
    """A ``label`` that looks wrong. ``score`` is higher the more ``suggested`` leads it."""

    path: Path
    label: str
    suggested: str
    score: float


class Labels:
    """Each change is one transaction, and passes over images that are no longer indexed."""

    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def counts(self) -> dict[str, int]:
        """Images by label, in alphabetical order."""
        with self._store.read() as db:
            return dict(sorted(labels.counts(db).items(), key=lambda item: folded(item[0])))

    def can_teach(self) -> bool:
        """Whether two or more labels have two images each to learn from. Dates do not count."""
        with self._store.read() as db:
            return dates.can_teach(db)

    def of(self, image: PathLike) -> list[str]:
        """An indexed file's labels, sorted."""
        with self._store.read() as db:
            image_id = require_image(db, image)
            return sorted(labels.by_image(db, [image_id])[image_id])

    def doubts(self, *, progress: ProgressCallback | None = None) -> list[Doubt]:
        """The images whose label the other images speak against, the worst first."""
        from imagehash_app.library.labels.review import LabelReview  # Slow to import.

        with self._store.read() as db:
            found = LabelReview(db, progress or ignore_progress).suspects(None)
            return [
                Doubt(image.path, each.replaces, each.label, round(float(each.confidence), 4))
                for each in found
                for image in images.info(db, images.showing(db, each.content_id))
                if each.replaces in image.labels and each.replaces and not image.is_hidden
            ]

    def put(self, image: PathLike, names: Iterable[str] | None) -> None:
        """Give an indexed file exactly these labels. None brings its derived ones back."""
        with self._store.read() as db:
            image_id = require_image(db, image)
        if names is None:
            self.reset([image_id])
        else:
            self.assign({image_id: names})

    def assign(self, by_image: Mapping[int, Iterable[str]]) -> Undo:
        """Give each image exactly these labels, until a new folder or keyword gives it more."""
        with self._store.write() as db:
            spelling = Spelling(db)
            wanted = {int(id_): _spelled(names, spelling) for id_, names in by_image.items()}
            content_of = images.contents_of(db, wanted)
            return self._apply(db, _exactly(db, _pooled(wanted, content_of)), len(content_of))

    def edit(self, ids: Iterable[int], add: Iterable[str] = (), remove: Iterable[str] = ()) -> Undo:
        """Add and remove labels, and leave the others as they are."""
        removed = set(map(identity, _listed(remove)))
        with self._store.write() as db:
            added = _spelled(add, Spelling(db))
            content_of = images.contents_of(db, ids)
            wanted = {each: _edited(db, each, added, removed) for each in content_of.values()}
            return self._apply(db, wanted, len(content_of))

    def reset(self, ids: Iterable[int]) -> Undo:
        """Bring the derived labels back."""
        with self._store.write() as db:
            content_of = images.contents_of(db, ids)
            return self._apply(db, dict.fromkeys(content_of.values(), NOTHING_OWN), len(content_of))

    def rename(self, label: str, name: str) -> Undo:
        """On every image, and on those that a folder or a keyword will give it to. If ``name``
        is in use, the two labels are merged."""
        with self._store.write() as db:
            return self._named(db, *renaming.rename(db, label, name))

    def delete(self, label: str) -> Undo:
        """Take it off every image. A folder or a keyword no longer gives it."""
        with self._store.write() as db:
            return self._named(db, *renaming.rename(db, label, None))

    def renamed(self) -> dict[str, str | None]:
        """The folder names and keywords that now give another label, or none."""
        with self._store.read() as db:
            return renames.read(db)

    def forget_renames(self) -> None:
        """Folders give their own names again, and so do keywords after the next ``index``."""
        with self._store.write() as db:
            renaming.forget(db)
            settings.note_change(db, to_index=False)

    def undo(self, token: Undo) -> Undo:
        """Undoing the result makes the change again."""
        if token._library != self._store.path:
            raise InvalidRequest("That change was made to another library.")
        with self._store.write() as db:
            if isinstance(token._before, renaming.Naming):
                return self._named(db, renaming.restore(db, token._before), token.images)
            before = {id_: own for id_, own in token._before.items() if contents.exists(db, id_)}
            return self._apply(db, before, token.images)

    def sources(self) -> LabelSources:
        with self._store.read() as db:
            return read_sources(db)

    def set_sources(self, sources: LabelSources) -> None:
        with self._store.write() as db:
            write_sources(db, sources)
            settings.note_change(db, to_index=False)

    def import_csv(
        self,
        path: PathLike,
        *,
        path_column: str | int | None = None,
        label_column: str | int | None = None,
        relative_to: PathLike | None = None,
        suffix: str | None = None,
        separator: str | None = None,
    ) -> ImportReport:
        """Give each image that a table, list or JSON file names exactly the labels of its rows.
        A fault in the file changes nothing; a row that matches no image is reported, if others do.

        ``AmbiguousLabelFile`` asks for the other arguments: a column's heading or its number from
        1, the folder that holds the images named, the suffix that their names lack, and the text
        between several labels in one cell.
        """
        file = locations.absolute(path)
        folder = None if relative_to is None else locations.absolute(relative_to)
        options = Options(path_column, label_column, folder, suffix or None, separator or None)
        with self._store.read() as db:
            matches = match_file(db, file, options)
        with self._store.write() as db:
            content_of = images.contents_of(db, matches.wanted)
            own = _pooled(matches.wanted, content_of)
            for content_id in left_as_they_are(db, matches, own, content_of):
                del own[content_id]
            undo = self._apply(db, _exactly(db, own), len(content_of))
        return ImportReport(undo.images, tuple(matches.unmatched), undo)

    def export_csv(self, path: PathLike) -> int:
        """Write every image's labels, derived ones included, and return the number of rows."""
        with self._store.read() as db:
            rows = ((os.fsdecode(image), label) for image, label in labels.by_path(db))
            return write_csv(locations.absolute(path), NATIVE, rows)

    def _named(self, db: Connection, before: renaming.Naming, image_count: int) -> Undo:
        settings.note_change(db, to_index=False)
        return Undo(image_count, self._store.path, before)

    def _apply(self, db: Connection, own: _OwnLabels, image_count: int) -> Undo:
        before = {content_id: labels.own(db, content_id) for content_id in own}
        for content_id, names in own.items():
            if names != before[content_id]:
                labels.set_own(db, content_id, names)
        settings.note_change(db, to_index=False)
        return Undo(image_count, self._store.path, before)


def _exactly(db: Connection, wanted: Mapping[int, set[str]]) -> _OwnLabels:
    return {
        content_id: Own(frozenset(names), frozenset(labels.derived(db, content_id) - names))
        for content_id, names in wanted.items()
    }


def _edited(db: Connection, content_id: int, added: set[str], removed: set[str]) -> Own:
    """``removed`` is identity. Only a derived label needs a note that it was removed."""
    own = labels.own(db, content_id)
    hidden = (
        {name for name in labels.derived(db, content_id) if identity(name) in removed}
        if removed
        else set()
    )
    kept = frozenset(name for name in own.added if identity(name) not in removed)
    return Own(kept, own.removed).with_changes(added, hidden)


def _listed(names: Iterable[str]) -> Iterable[str]:
    """A lone name would be taken apart into its letters."""
    return [names] if isinstance(names, str) else names


def _spelled(names: Iterable[str], spelling: Spelling) -> set[str]:
    return set(map(spelling.of, _listed(names)))


def _pooled(by_image: Mapping[int, set[str]], content_of: dict[int, int]) -> dict[int, set[str]]:
    by_content: dict[int, set[str]] = defaultdict(set)
    for image_id, content_id in content_of.items():
        by_content[content_id] |= by_image[image_id]
    return by_content
