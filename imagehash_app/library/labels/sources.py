"""Where derived labels come from."""

import unicodedata
from dataclasses import dataclass
from numbers import Integral

from imagehash_app.errors import InvalidRequest
from imagehash_app.store import folders, settings
from imagehash_app.store.connections import Connection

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
    for root in folders.roots(db):
        relabel_folders(db, root)


def folder_label(relative: bytes, depth: int) -> str | None:
    """The label of the images in this folder. One that is not as deep as ``depth`` gives none."""
    names = relative.split(b"/")[:-1]
    if not 0 < abs(depth) <= len(names):
        return None
    name = names[depth if depth == INNERMOST else depth - 1].decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", name) if name.strip() else None


def relabel_folders(db: Connection, root: folders.Root) -> None:
    depth = read_sources(db).folder_depth
    below = folders.under(db, root)
    folders.set_labels(db, {each.id: folder_label(each.relative, depth) for each in below})
