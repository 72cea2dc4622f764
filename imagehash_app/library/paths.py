"""The folders that a library covers."""

import os
from collections import Counter
from pathlib import Path

from imagehash_app.imaging.walk import relative_folder
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import FolderInfo
from imagehash_app.store import folders, images
from imagehash_app.store.connections import Connection
from imagehash_app.store.folders import Folder, Root


class Folders:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def tree(self) -> list[FolderInfo]:
        """The roots, and those of their sub-folders that hold images; parents first."""
        with self._store.read() as db:
            counts = folders.image_counts(db)
            return [info for root in folders.roots(db) for info in _branch(db, root, counts)]


def as_path(path: bytes) -> Path:
    return Path(os.fsdecode(path))


def ids_under(db: Connection, path: Path) -> list[int]:
    """The folders at or below a path, which may lie above the roots."""
    found: list[Folder] = []
    for root in folders.roots(db):
        if relative_folder(root.path, os.fsencode(path)) is not None:
            found += folders.under(db, root)
        elif (relative := relative_folder(os.fsencode(path), root.path)) is not None:
            found += folders.under(db, root, relative)
    return [folder.id for folder in found]


def image_at(db: Connection, path: Path) -> int | None:
    for root in folders.roots(db):
        relative = relative_folder(os.fsencode(path.parent), root.path)
        if relative is not None and (
            image_id := images.id_at(db, root.id, relative, os.fsencode(path.name))
        ):
            return image_id
    return None


def _branch(db: Connection, root: Root, counts: dict[int, int]) -> list[FolderInfo]:
    stored = folders.under(db, root)
    offline = {folder.relative for folder in stored if folder.problem}
    totals: Counter[tuple[bytes, ...]] = Counter({(): 0})
    for folder in stored:
        if count := counts.get(folder.id):
            names = tuple(folder.relative.split(b"/")[:-1])
            totals.update({names[:depth]: count for depth in range(len(names) + 1)})
    return [
        FolderInfo(
            path=as_path(os.path.join(root.path, *names)),
            root=as_path(root.path),
            images=totals[names],
            online=b"/".join((*names, b"")) not in offline,
        )
        for names in sorted(totals, key=lambda names: [(name.lower(), name) for name in names])
    ]
