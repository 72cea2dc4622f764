"""Renaming, merging and deleting a label throughout a library.

The user's files stay as they are, so a folder or a keyword goes on giving its old name. The
library remembers what that name now stands for, and images that come later follow.
"""

from dataclasses import dataclass

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.labels.names import Spelling, tidy_label
from imagehash_app.library.labels.sources import relabel_all_folders
from imagehash_app.store import labels, renames, saved_searches
from imagehash_app.store.connections import Connection
from imagehash_app.text import identity


@dataclass(frozen=True)
class Naming:
    """How two names were used before a change: by whom, and what was renamed."""

    carriers: renames.Carriers
    renamed: dict[str, str | None]
    searches: dict[int, str]
    """The label of each saved search that followed."""


def rename(db: Connection, label: str, name: str | None) -> tuple[Naming, int]:
    """With no name, the label is deleted. Returns what ``restore`` needs, and the images' count."""
    spelling = Spelling(db)
    old = spelling.of(label)
    if not (count := labels.count_up_to(db, old, -1)):
        raise InvalidRequest(f"No image has the label “{old}”.")
    new = None if name is None else _spelled(name, old, spelling)
    searches = saved_searches.follow_name(db, "label", old, new or old)
    before = Naming(renames.carriers(db, old, new), renames.read(db), searches)
    if new != old:
        renamed = {given: new if now == old else now for given, now in before.renamed.items()}
        if renames.is_derived(db, old):
            renamed.setdefault(old, new)
        renames.move(db, old, new)
        _remember(db, renamed)
    return before, count


def restore(db: Connection, naming: Naming) -> Naming:
    """Returns the naming that it replaced."""
    searches = saved_searches.put_names(db, "label", naming.searches)
    replaced = Naming(renames.put_back(db, naming.carriers), renames.read(db), searches)
    _remember(db, naming.renamed)
    return replaced


def forget(db: Connection) -> None:
    """Folders give their own names again, and keywords will once the next scan has read them."""
    if renames.read(db):
        _remember(db, {})
        renames.reread_keywords(db)


def _spelled(name: str, old: str, spelling: Spelling) -> str:
    """A name in use takes its spelling, unless only the spelling is being changed."""
    return tidy_label(name) if identity(name) == identity(old) else spelling.of(name)


def _remember(db: Connection, renamed: dict[str, str | None]) -> None:
    renames.write(db, {given: now for given, now in renamed.items() if given != now})
    relabel_all_folders(db)
