"""Decides which root a folder belongs to, and adds or moves roots to suit."""

import os
from collections.abc import Iterable
from pathlib import Path

from imagehash_app.errors import InvalidRequest
from imagehash_app.imaging.file_system import cause_of, native, real_path, relative_folder
from imagehash_app.imaging.walk import reached_from
from imagehash_app.library.folders import choices
from imagehash_app.library.indexing.scan import MISSING
from imagehash_app.library.labels.sources import relabel_folders
from imagehash_app.library.paths import as_path
from imagehash_app.store import files, folders, saved_searches, settings
from imagehash_app.store.connections import Connection
from imagehash_app.store.folders import Root, exclusions, protections

Place = tuple[Root, bytes]
"""A root, and a folder relative to it."""

FILES_COMPARED = 200
SAME_FOLDER_SHARE = 0.9


def place_of(db: Connection, path: Path) -> Place | None:
    for root in reversed(folders.roots(db)):  # A hidden folder may be a root inside another.
        relative = reached_from(os.fsencode(path), root.path)
        if relative is not None:
            return root, relative
    return None


def places_over(db: Connection, path: Path) -> list[Place]:
    """In every root that holds the folder, even one whose walk does not enter it."""
    found = ((root, relative_folder(bytes(path), root.path)) for root in folders.roots(db))
    return [(root, relative) for root, relative in found if relative is not None]


def require_place(db: Connection, path: Path) -> Place:
    """A folder may have been indexed, excluded or protected before it counted as hidden."""
    if place := place_of(db, path):
        return place
    for root, relative in places_over(db, path):
        picked = (*exclusions.of(db, root), *protections.of(db, root))
        if relative in picked or folders.exists(db, root, relative):
            return root, relative
    raise InvalidRequest(f"{path} is not a folder of this library.")


def exclusion_over(db: Connection, place: Place) -> bytes | None:
    root, relative = place
    return min(
        (each for each in exclusions.of(db, root) if relative.startswith(each)), default=None
    )


def outermost(places: Iterable[Place]) -> list[Place]:
    kept: list[Place] = []
    for root, start in sorted(set(places), key=lambda place: (place[0].id, place[1])):
        if not (kept and kept[-1][0] == root and start.startswith(kept[-1][1])):
            kept.append((root, start))
    return kept


def admit(db: Connection, path: Path) -> Place:
    """Where to scan for a folder that the user asked to index."""
    _catch_up_with_links(db, path)
    if place := place_of(db, path):
        root, relative = place
        _lift_exclusion(db, place, path)
        if relative and os.path.isdir(native(path)):
            return place
        if not relative or folders.under(db, root, relative):
            # Only a scan from the top can tell a deleted folder from an unplugged drive.
            return root, b""
    require_readable_folder(path)
    outer_places = places_over(db, path)
    for outer in outer_places:
        exclusions.remove(db, *outer)
    gone = list(filter(_has_left, folders.roots(db)))
    for root in gone:
        if share_found_in(db, root, path) >= SAME_FOLDER_SHARE:
            return move_root(db, root, path), b""
    for root in gone:  # It may be this folder with changes, whose pictures then inherit its work.
        folders.set_problem(db, [each.id for each in folders.under(db, root)], MISSING)
    root = folders.add_root(db, os.fsencode(path))
    for outer in outer_places:
        _take_over(db, outer, root)
    choices.wake(db, root)
    return _take_in_inner_roots(db, root), b""


def move_root(db: Connection, root: Root, path: Path) -> Root:
    saved_searches.follow_root(db, root.path, os.fsencode(path))
    return _take_in_inner_roots(db, folders.move_root(db, root, os.fsencode(path)))


def share_found_in(db: Connection, root: Root, path: Path) -> float:
    """How much of a root is at ``path`` too, judged by the names and sizes of a sample."""
    sample = files.sample(db, root.id, FILES_COMPARED)
    found = sum(_size(os.path.join(bytes(path), relative)) == size for relative, size in sample)
    return found / max(1, len(sample))


def require_readable_folder(path: Path) -> None:
    try:
        os.scandir(native(path)).close()
    except FileNotFoundError:
        raise InvalidRequest(f"There is no folder at {path}.") from None
    except OSError as error:
        if os.path.isfile(native(path)):  # Systems differ in the error that they give for one.
            raise InvalidRequest(f"{path} is a file. Choose the folder that holds it.") from None
        raise InvalidRequest(f"{path} cannot be read: {cause_of(error)}.") from error


def _catch_up_with_links(db: Connection, path: Path) -> None:
    """A root that moved and left a link behind must not be added again under its real name."""
    for root in folders.roots(db):
        real = os.fsencode(real_path(root.path))
        if real == root.path or not os.path.isdir(native(real)) or place_of(db, as_path(real)):
            continue
        if reached_from(bytes(path), real) is not None or reached_from(real, bytes(path)):
            move_root(db, root, as_path(real))


def _lift_exclusion(db: Connection, place: Place, path: Path) -> None:
    root, relative = place
    excluded = exclusion_over(db, place)
    if excluded == relative:
        exclusions.remove(db, root, relative)
        settings.note_change(db, to_index=False)
    elif excluded:
        above = as_path(folders.full_path(root.path, excluded))
        raise InvalidRequest(f"{path} lies in {above}, which is excluded. Include that first.")


def _take_over(db: Connection, outer: Place, root: Root) -> None:
    """A folder that counts as hidden now has become a root. Its old root may still list its files,
    and hold what was excluded or protected in it."""
    old, start = outer
    folders.remove(db, [each.id for each in folders.under(db, old, start)])
    for picked in (exclusions, protections):
        for relative, signature in picked.signatures(db, old).items():
            if relative.startswith(start):
                picked.remove(db, old, relative)
                picked.add(db, root, relative.removeprefix(start), signature)


def _take_in_inner_roots(db: Connection, root: Root) -> Root:
    for inner in folders.roots(db):
        if relative := reached_from(inner.path, root.path):
            exclusions.hand_over(db, inner, root, relative)
            protections.hand_over(db, inner, root, relative)
            folders.absorb_root(db, inner, root, relative)
            if _has_left(inner):
                # As a plain sub-folder it would count as deleted, and its images would be dropped.
                folders.put(db, root, relative, label=None, is_mount=True, problem=None)
    relabel_folders(db, root)
    settings.note_change(db)
    return root


def _has_left(root: Root) -> bool:
    try:
        with os.scandir(native(root.path)) as entries:
            return not any(entries)
    except OSError as error:
        return isinstance(error, FileNotFoundError)


def _size(path: bytes) -> int | None:
    try:
        return os.stat(native(path)).st_size
    except OSError:
        return None
