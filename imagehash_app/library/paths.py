"""Finds the folders and the image that a path on the disk stands for."""

import os
from pathlib import Path

from imagehash_app.errors import InvalidRequest
from imagehash_app.imaging.file_system import relative_folder
from imagehash_app.library.locations import PathLike, absolute
from imagehash_app.store import folders, images
from imagehash_app.store.connections import Connection
from imagehash_app.store.folders import Folder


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


def require_image(db: Connection, given: PathLike) -> int:
    path = absolute(given)
    # A link is indexed under its own name, and its target may lie outside the library.
    link = absolute(Path(given).parent) / Path(given).name
    if image_id := image_at(db, link) or image_at(db, path):
        return image_id
    raise InvalidRequest(f"{given} is not an image of this library.")
