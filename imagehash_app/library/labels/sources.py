"""Where derived labels come from."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral

from imagehash_app.errors import InvalidRequest
from imagehash_app.store import folders, renames, settings
from imagehash_app.store.connections import Connection
from imagehash_app.text import identity

INNERMOST = -1
MAX_FOLDER_DEPTH = 100


@dataclass(frozen=True)
class LabelSources:
    folder_depth: int = 1
    """1 is a root's sub-folders, 2 is theirs; -1 is the folder that holds the image; 0 is off."""
    keywords: bool = True


def read_sources(db: Connection) -> LabelSources:
    return LabelSources(
        settings.get(db, "folder_depth", LabelSources.folder_depth),
        bool(settings.get(db, "keyword_labels", LabelSources.keywords)),
    )


def write_sources(db: Connection, sources: LabelSources) -> None:
    depth = sources.folder_depth
    if not isinstance(depth, Integral) or not INNERMOST <= int(depth) <= MAX_FOLDER_DEPTH:
        raise InvalidRequest(
            f"The folder depth is 1 to {MAX_FOLDER_DEPTH}, {INNERMOST} for the innermost folder, "
            f"or 0 for no folder labels, not {depth}."
        )
    settings.put(db, "folder_depth", int(depth))
    settings.put(db, "keyword_labels", bool(sources.keywords))
    settings.put(db, "work_revision", settings.get(db, "work_revision") + 1)
    relabel_all_folders(db)


def folder_label(relative: bytes, depth: int) -> str | None:
    """The label of the images in this folder. One that is not as deep as ``depth`` gives none."""
    names = relative.split(b"/")[:-1]
    if not 0 < abs(depth) <= len(names):
        return None
    name = names[depth if depth == INNERMOST else depth - 1].decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", name) if name.strip() else None


class Derived:
    """The labels that folders and keywords give, once the user's renaming is applied."""

    def __init__(self, db: Connection) -> None:
        self._depth = read_sources(db).folder_depth
        self._renamed = renames.read(db)
        self._in_any_case = {identity(given): label for given, label in self._renamed.items()}

    def of_folder(self, relative: bytes) -> str | None:
        name = folder_label(relative, self._depth)
        return name and self._renamed.get(name, name)

    def of_keywords(self, keywords: Iterable[str]) -> Iterator[str]:
        return filter(None, (self._in_any_case.get(identity(each), each) for each in keywords))


def relabel_folders(db: Connection, root: folders.Root) -> None:
    derived, below = Derived(db), folders.under(db, root)
    folders.set_labels(db, {each.id: derived.of_folder(each.relative) for each in below})


def relabel_all_folders(db: Connection) -> None:
    for root in folders.roots(db):
        relabel_folders(db, root)
