"""Exclusions and protections outlast their root, and return to a folder that is recognised."""

import os

from imagehash_app.imaging.file_system import native, relative_folder
from imagehash_app.library.indexing.folder_signature import FolderSignature
from imagehash_app.library.indexing.picked import holds_anything
from imagehash_app.store import folders
from imagehash_app.store.connections import Connection
from imagehash_app.store.folders import DormantChoice, Root, exclusions, full_path, protections


def put_to_sleep(db: Connection, root: Root) -> None:
    """Call it before the root is removed."""
    for choice in _choices_in(db, root):
        folders.add_dormant(db, choice)


def wake(db: Connection, root: Root) -> None:
    """Give a root the dormant choices that are about its folders. It also gets those of a root
    that has gone from its place, which it may be a changed copy of."""
    gone = (each for each in folders.roots(db) if each != root and not holds_anything(each.path))
    for choice in (*folders.dormant(db), *(c for each in gone for c in _choices_in(db, each))):
        relative = _place_in(root, choice)
        if relative or (relative == b"" and choice.kind is protections):
            if relative not in choice.kind.of(db, root):
                choice.kind.add(db, root, relative, choice.signature)
            folders.remove_dormant(db, choice)


def _choices_in(db: Connection, root: Root) -> list[DormantChoice]:
    return [
        DormantChoice(kind, root.path, relative, signature)
        for kind in (exclusions, protections)
        for relative, signature in kind.signatures(db, root).items()
    ]


def _place_in(root: Root, choice: DormantChoice) -> bytes | None:
    """By its very path or, at the same place below the root, by its images."""
    path = full_path(choice.root, choice.relative)
    if (relative := relative_folder(path, root.path)) is not None:
        return relative
    if relative_folder(root.path, path) is not None:
        return b""
    here = full_path(root.path, choice.relative)
    if choice.signature and os.path.isdir(native(here)):
        return (
            choice.relative
            if FolderSignature.parse(choice.signature).has_same_images(here)
            else None
        )
    return None
