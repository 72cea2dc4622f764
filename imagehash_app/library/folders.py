"""The folders that a library covers."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from imagehash_app.errors import InvalidRequest
from imagehash_app.imaging.walk import reached_from, relative_folder
from imagehash_app.library.labels import folder_label
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import FolderInfo
from imagehash_app.store import folders, images, settings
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

    def places_to_scan(self, paths: Sequence[Path]) -> list[tuple[Root, bytes]]:
        """A root and a folder in it for each path, adding the roots that are new. With no paths,
        every root. Nothing is added unless all the paths are sound."""
        with self._store.write() as db:
            if not paths:
                return [(root, b"") for root in folders.roots(db)]
            places: list[tuple[Root, bytes]] = []
            for path in sorted(set(paths)):  # Parents first, so that no root is added in vain.
                root, start = _place(db, path)
                if not any(root == other and start.startswith(above) for other, above in places):
                    places.append((root, start))
            return places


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


def _place(db: Connection, path: Path) -> tuple[Root, bytes]:
    for root in folders.roots(db):
        relative = reached_from(os.fsencode(path), root.path)
        if relative is None:
            continue
        if relative and os.path.isdir(path):
            return root, relative
        if not relative or folders.under(db, root, relative):
            # Only a scan from the top can tell a deleted folder from an unplugged drive.
            return root, b""
    _require_readable_folder(path)
    return _add_root(db, os.fsencode(path)), b""


def _require_readable_folder(path: Path) -> None:
    try:
        os.scandir(path).close()
    except FileNotFoundError:
        raise InvalidRequest(f"There is no folder at {path}.") from None
    except NotADirectoryError:
        raise InvalidRequest(f"{path} is a file. Choose the folder that holds it.") from None
    except OSError as error:
        raise InvalidRequest(f"{path} cannot be read: {error.strerror}.") from error


def _add_root(db: Connection, path: bytes) -> Root:
    others = folders.roots(db)
    root = folders.add_root(db, path)
    for inner in others:
        if relative := reached_from(inner.path, path):
            folders.absorb_root(db, inner, root, relative)
    labels = {each.id: folder_label(each.relative) for each in folders.under(db, root)}
    folders.set_labels(db, labels)
    settings.note_change(db, to_index=False)
    return root
