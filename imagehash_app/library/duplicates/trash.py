"""Moves a duplicate to the trash, once it is certain that its keeper stays, and brings it back."""

import filecmp
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from imagehash_app.errors import AppError, TrashRefused
from imagehash_app.imaging.file_system import native, real_path
from imagehash_app.imaging.metadata.neighbours import key_of, sidecars_of
from imagehash_app.imaging.walk import file_stamp
from imagehash_app.library.duplicates.companions import are_companions
from imagehash_app.library.duplicates.way_back import move_back, require_way_back
from imagehash_app.library.folders.places import place_of
from imagehash_app.library.labels.sources import relabel_folders
from imagehash_app.library.paths import as_path, image_at
from imagehash_app.library.workers.pictures import digest_of, open_local, reason_for
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import ImageInfo
from imagehash_app.store import (
    collections,
    contents,
    duplicates,
    files,
    folders,
    former_folders,
    images,
    labels,
    settings,
)
from imagehash_app.store.connections import Connection
from imagehash_app.store.folders import protections

Mover = Callable[[Path], Path]
"""Moves a file to the system's trash and returns its path there, or raises an ``AppError``."""
_Folders = tuple[bytes, set[str]]
"""A keeper's digest, and the names of the folders that it has been handed."""


@dataclass(frozen=True)
class _Inheritance:
    content_id: int
    before: set[str] | None
    after: set[str]


@dataclass(frozen=True)
class Trashed:
    image: ImageInfo
    in_trash: Path
    inheritance: _Inheritance | None
    keywords: set[str]
    sidecars: tuple[tuple[Path, Path], ...]
    """Where each is in the trash, and where it was."""
    collected: tuple[collections.Entry, ...] = ()
    """Its places in collections, which the keeper has taken."""
    folders: _Folders = (b"", set())


class Trash:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def move(self, image: ImageInfo, keeper: ImageInfo, mover: Mover) -> Trashed:
        """Both files must still hold the bytes that were compared. The file's own sidecars
        go with it, and if one of them cannot, nothing goes."""
        states = _verified_state(keeper, "The keeper"), _verified_state(image, "The file")
        _require_same_video(image, keeper)
        _require_two_pictures(image.path, keeper.path)
        own_sidecars = _own_sidecars(image.path, keeper.path)
        # The write lock keeps two windows from each trashing the other's keeper.
        with ExitStack() as on_failure:
            # Committed first, so that no kill leaves the file trashed and its labels not handed on.
            with self._store.write() as db:
                pair = _indexed(db, image), _indexed(db, keeper)
                inheritance = _inherit_labels(db, *pair)
                collected = collections.hand_to_keeper(db, *pair)
            on_failure.callback(self._disinherit, inheritance)
            on_failure.callback(self._take_places_back, collected)
            with self._store.write() as db:
                if folder := _protector(db, image.path):
                    raise TrashRefused(f"{image.path.name} is in the protected folder {folder}.")
                if states != (_state(keeper.path), _state(image.path)):
                    raise TrashRefused(f"{image.path.name} or its keeper has just changed.")
                image_id, _ = _indexed(db, image), _indexed(db, keeper)
                _require_in_view(db, image.path, keeper.path)
                keywords = labels.keywords(db, image_id)
                handed = _inherit_folders(db, image, keeper)
                files.remove_by_id(db, image_id)
                settings.note_change(db)
                in_trash = mover(image.path)
                on_failure.callback(move_back, in_trash, image.path)
                if not native(keeper.path).exists():  # Two mounts of a share look like two disks.
                    raise TrashRefused(f"{image.path} and {keeper.path} are one file. It stays.")
                following = (path for path in own_sidecars if not _protector(db, path))
                sidecars = tuple(_move_sidecar(path, mover, on_failure) for path in following)
            on_failure.pop_all()
        return Trashed(image, in_trash, inheritance, keywords, sidecars, tuple(collected), handed)

    def restore(self, trashed: Trashed) -> ImageInfo:
        """Put the file and its sidecars back, and take back all that it handed on."""
        image = trashed.image
        # Sidecars first: if one is refused, the picture is still there for another try.
        require_way_back(trashed.in_trash, image.path)
        for in_trash, path in _sidecars_to_restore(trashed):
            move_back(in_trash, path)
        move_back(trashed.in_trash, image.path)
        self._disinherit(trashed.inheritance)
        with self._store.write() as db:
            if image_id := _index_again(db, image):
                labels.set_keywords(db, image_id, trashed.keywords)
            collections.take_back(db, trashed.collected, image_id)
            former_folders.remove(db, *trashed.folders)
            settings.note_change(db)
            # The library knows no modification time until the next scan.
            return replace(images.info(db, [image_id])[0], date=image.date) if image_id else image

    def _take_places_back(self, collected: list[collections.Entry]) -> None:
        if collected:
            with self._store.write() as db:
                collections.take_back(db, collected)
                settings.note_change(db, to_index=False)

    def _disinherit(self, gift: _Inheritance | None) -> None:
        if gift:
            with self._store.write() as db:
                if labels.own(db, gift.content_id) == gift.after:
                    labels.set_own(db, gift.content_id, gift.before)
                    settings.note_change(db, to_index=False)


def _state(path: Path) -> tuple[int, ...] | None:
    try:
        status = os.stat(native(path))
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_ctime_ns, *file_stamp(status)


def _verified_state(image: ImageInfo, role: str) -> tuple[int, ...] | None:
    state = _state(image.path)
    try:
        with open_local(image.path) as file:
            digest = digest_of(file)
    except FileNotFoundError:
        problem = "is gone, or its drive is offline."
    except OSError as error:
        problem = f"cannot be read. {reason_for(error)}"
    else:
        if digest == image.digest:
            return state
        problem = "has changed since it was compared."
    raise TrashRefused(f"{role}, {image.path}, {problem} Nothing was moved.")


def _require_same_video(image: ImageInfo, keeper: ImageInfo) -> None:
    if (image.duration, keeper.duration) != (None, None) and image.digest != keeper.digest:
        raise TrashRefused(
            f"{image.path.name} and {keeper.path.name} differ, and a video is a duplicate only of "
            "the same bytes. Nothing was moved."
        )


def _require_two_pictures(path: Path, keeper: Path) -> None:
    with suppress(OSError):  # If one has just gone, the next check says so.
        if os.path.samefile(native(path), native(keeper)):
            raise TrashRefused(f"{path} and {keeper} are one file. It stays.")
    if are_companions(path, keeper):
        raise TrashRefused(f"{path.name} and {keeper.name} are a RAW pair, not duplicates.")


def _require_in_view(db: Connection, *paths: Path) -> None:
    for path in paths:
        if place_of(db, path.parent) is None:
            raise TrashRefused(f"{path} is in a hidden or system folder. Nothing was moved.")


def _protector(db: Connection, path: Path) -> Path | None:
    """The protected folder that the file is in."""
    real = Path(real_path(path))
    for folder in map(as_path, protections.paths(db)):
        if path.is_relative_to(folder) or real.is_relative_to(real_path(folder)):
            return folder
    return None


def _own_sidecars(path: Path, keeper: Path) -> list[Path]:
    """Those that no other file relies on, not even the keeper through a link."""
    try:
        beside = sidecars_of(path)
        own = [each for each in beside if not each.is_shared and each.goes_with_its_picture()]
        films = {key_of(each.path.stem) for each in beside if each.is_video and each not in own}
        # A film that stays keeps what bears its name, as a.json does for a.mp4.
        going = [each.path for each in own if key_of(each.path.stem) not in films]
        kept = {real_path(each.path) for each in sidecars_of(keeper)} if own else set()
    except OSError as error:
        problem = f"The sidecars of {path.name} cannot be looked for. {reason_for(error)}"
        raise TrashRefused(f"{problem} Nothing was moved.") from error
    return [each for each in going if real_path(each) not in kept]


def _move_sidecar(path: Path, mover: Mover, on_failure: ExitStack) -> tuple[Path, Path]:
    try:
        in_trash = mover(path)
    except AppError as error:
        raise TrashRefused(f"Its sidecar {path.name} cannot go with it. {error}") from error
    on_failure.callback(move_back, in_trash, path)
    return in_trash, path


def _sidecars_to_restore(trashed: Trashed) -> list[tuple[Path, Path]]:
    """One that has left the trash, or whose twin is in its place, does not hold up the picture."""
    due = []
    for in_trash, path in trashed.sidecars:
        with suppress(OSError):
            if not os.path.lexists(in_trash) or filecmp.cmp(in_trash, path, shallow=False):
                continue
        require_way_back(in_trash, path)
        due.append((in_trash, path))
    return due


def _indexed(db: Connection, image: ImageInfo) -> int:
    image_id = image_at(db, image.path)
    if image_id is None or files.content_of(db, image_id) != contents.id_of(db, image.digest):
        raise TrashRefused(f"{image.path} is no longer in the library. Nothing was moved.")
    return image_id


def _inherit_folders(db: Connection, image: ImageInfo, keeper: ImageInfo) -> _Folders:
    """So that an album can still be found. Its name may as well be "Backup", so it is no label."""
    names = former_folders.of(db, image.digest)
    if (place := place_of(db, image.path.parent)) and image.path.parent not in keeper.path.parents:
        root, relative = place
        names.add((relative or os.path.basename(root.path)).decode(errors="replace").rstrip("/"))
    names -= former_folders.of(db, keeper.digest)
    former_folders.add(db, keeper.digest, names)
    return keeper.digest, names


def _inherit_labels(db: Connection, image_id: int, keeper_id: int) -> _Inheritance | None:
    held = labels.by_image(db, [image_id, keeper_id])
    handed = labels.not_from_folders(db, image_id)
    handed |= held[image_id] & labels.keywords(db, image_id)  # One may be its folder's name too.
    content_id = files.content_of(db, keeper_id)
    if content_id is None or handed <= held[keeper_id]:
        return None
    # Labels set on a content hide the keywords of all its files, which may be the next to go.
    for twin_id in duplicates.holders(db, [content_id]):
        handed |= labels.not_from_folders(db, twin_id)
    inheritance = _Inheritance(content_id, labels.own(db, content_id), handed | held[keeper_id])
    labels.set_own(db, content_id, inheritance.after)
    return inheritance


def _index_again(db: Connection, image: ImageInfo) -> int | None:
    """At once, without waiting for a long job. The next scan checks the file's digest."""
    place, content_id = place_of(db, image.path.parent), contents.id_of(db, image.digest)
    if place is None or content_id is None:
        return None
    root, relative = place
    known = next((each for each in folders.under(db, *place) if each.relative == relative), None)
    folder_id = known.id if known else folders.put(db, root, relative, None, False, None)
    if not known:
        relabel_folders(db, root)
    return files.put(db, folder_id, os.fsencode(image.path.name), image.size, content_id)
