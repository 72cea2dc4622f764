"""Moves a picture to the trash, and brings it back. A duplicate goes only once it is certain that
its keeper stays."""

import filecmp
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from imagehash_app.errors import AppError, TrashRefused
from imagehash_app.imaging.file_system import native
from imagehash_app.library.duplicates import trash_checks as checks
from imagehash_app.library.duplicates.inheritance import hand_to_keeper, take_back
from imagehash_app.library.duplicates.putting_back import move_back, require_room
from imagehash_app.library.duplicates.trash_files import TrashFile
from imagehash_app.library.folders.places import place_of
from imagehash_app.library.labels.sources import relabel_folders
from imagehash_app.library.paths import as_path, image_at
from imagehash_app.library.workers.pictures import digest_of
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import ImageInfo
from imagehash_app.store import contents, files, folders, images, labels, settings, trashed
from imagehash_app.store.connections import Connection, is_writable

Mover = Callable[[Path], Path]
"""Moves a file to the system's trash and returns its path there, or raises an ``AppError``."""


@dataclass(frozen=True)
class Trashed:
    """A picture that went to the trash, when, and for which keeper, if any."""

    id: int
    path: Path
    digest: bytes
    time: datetime
    keeper: Path | None
    in_trash: Path | None


class Trash:
    """Every move is noted before it starts, so that ``recover`` can undo one that is cut off."""

    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def records(self) -> list[Trashed]:
        """The latest first. One that is not in the trash now has no ``in_trash``."""
        with self._store.read() as db:
            return list(map(_as_trashed, trashed.moved(db)))

    def move(self, image: ImageInfo, keeper: ImageInfo | None, mover: Mover) -> Trashed:
        """The file, and a duplicate's keeper, must still hold the bytes that the user saw. The
        file's own sidecars go with it, and if one of them cannot, nothing goes."""
        states = checks.verified_states(image, keeper)
        own_sidecars = checks.own_sidecars(image.path, keeper.path if keeper else None)
        with self._store.write() as db:
            going = [image.path, *(path for path in own_sidecars if not checks.protector(db, path))]
            image_id = checks.indexed(db, image)
            details = {
                "files": list(map(TrashFile.of, going)),
                "keywords": sorted(labels.keywords(db, image_id)),
                "said": files.said_of(db, image_id),
                "handed": keeper
                and hand_to_keeper(db, image, image_id, checks.indexed(db, keeper)),
            }
            kept = bytes(keeper.path) if keeper else None
            row_id = trashed.add(db, bytes(image.path), image.digest, kept, details)
        try:
            # The write lock keeps two windows from each trashing the other's keeper.
            with ExitStack() as on_failure:
                with self._store.write() as db:
                    row = trashed.get(db, row_id)
                    if row is None or states != {path: checks.state_of(path) for path in states}:
                        other = " or its keeper" if keeper else ""
                        raise TrashRefused(f"{image.path.name}{other} has just changed.")
                    moved = _move(db, row, image, keeper, mover, on_failure)
                on_failure.pop_all()
        except BaseException:
            with suppress(AppError):
                self.recover()
            raise
        return moved

    def restore(self, gone: Trashed) -> ImageInfo | None:
        """Put the file and its sidecars back, and take back all that it handed on. Returns its
        image, unless that has to wait for the next scan."""
        with self._store.write() as db:
            if (row := trashed.get(db, gone.id)) is None:
                raise TrashRefused(f"{gone.path.name} has been put back, or its folder removed.")
            require_room(in_trash := Path(_files_of(row)[0].in_trash or ""), gone.path)
            if not _holds(in_trash, gone.digest):
                raise TrashRefused(f"{gone.path.name} is no longer in the trash.")
            for in_trash, path in _due_back(row):
                require_room(in_trash, path)
            trashed.update(db, row.id, True, details := row.details)
        try:
            with self._store.write() as db:
                row = trashed.get(db, gone.id)
                image_id = row and _bring_back(db, row)
                return images.info(db, [image_id])[0] if image_id else None
        except TrashRefused:
            with self._store.write() as db:
                trashed.update(db, gone.id, False, details)
            raise

    def recover(self) -> None:
        """Bring back the files of every move that was cut off, so that each is with its picture."""
        if not is_writable(self._store.path):
            return
        with self._store.write() as db:
            for row in trashed.moving(db):
                with suppress(TrashRefused):  # Its drive may be away. It is tried again next time.
                    _bring_back(db, row)


def _move(
    db: Connection,
    row: trashed.TrashRecord,
    image: ImageInfo,
    keeper: ImageInfo | None,
    mover: Mover,
    on_failure: ExitStack,
) -> Trashed:
    if folder := checks.protector(db, image.path):
        raise TrashRefused(f"{image.path.name} is in the protected folder {folder}.")
    image_id = checks.indexed(db, image)
    checks.require_in_view(db, image.path)
    if keeper:
        checks.indexed(db, keeper)
        checks.require_in_view(db, keeper.path)
    files.remove_by_id(db, image_id)
    settings.note_change(db)
    moved = []
    for file in _files_of(row):
        path = Path(file.path)
        in_trash = mover(path) if path == image.path else _move_sidecar(path, mover)
        on_failure.callback(move_back, in_trash, path)
        moved.append(file._replace(in_trash=str(in_trash)))
        # Two mounts of a share look like two disks.
        if keeper and not native(keeper.path).exists():
            raise TrashRefused(f"{image.path} and {keeper.path} are one file. It stays.")
    row.details["files"] = moved
    trashed.update(db, row.id, False, row.details)
    return _as_trashed(row)


def _bring_back(db: Connection, row: trashed.TrashRecord) -> int | None:
    """Sidecars come first: if one is refused, the picture is still there for another try."""
    if (place := place_of(db, as_path(row.path).parent)) and not os.path.isdir(
        native(place[0].path)
    ):
        raise TrashRefused(f"{as_path(place[0].path)} is not there. Its drive may be unplugged.")
    for in_trash, path in reversed(_due_back(row)):
        move_back(in_trash, path)
    is_back = os.path.lexists(native(row.path))
    image_id = _index_again(db, as_path(row.path), row.digest) if is_back else None
    if is_back and row.details["handed"]:
        take_back(db, row.details["handed"], image_id)
    if image_id:
        labels.set_keywords(db, image_id, row.details["keywords"])
        files.put_said(db, image_id, row.details["said"])
    trashed.remove(db, row.id)
    settings.note_change(db)
    return image_id


def _holds(path: Path, digest: bytes) -> bool:
    if path.is_symlink():
        return True
    with suppress(OSError), open(native(path), "rb") as file:
        return digest_of(file) == digest
    return False


def _files_of(row: trashed.TrashRecord) -> list[TrashFile]:
    """The picture first."""
    return [TrashFile(*each) for each in row.details["files"]]


def _as_trashed(row: trashed.TrashRecord) -> Trashed:
    keeper, in_trash = row.keeper and as_path(row.keeper), _files_of(row)[0].find()
    when = datetime.fromtimestamp(row.time)
    return Trashed(row.id, as_path(row.path), row.digest, when, keeper or None, in_trash)


def _due_back(row: trashed.TrashRecord) -> list[tuple[Path, Path]]:
    """Where each file is, and where it belongs. One that has left the trash, or whose twin is in
    its place, does not hold up the others."""
    due = []
    for file in _files_of(row):
        path = Path(file.path)
        if not file.in_trash and os.path.lexists(native(path)):
            continue
        if in_trash := file.find():
            with suppress(OSError):
                if os.path.samefile(in_trash, path):  # A kill came between linking and unlinking.
                    in_trash.unlink()
                    continue
                if filecmp.cmp(in_trash, path, shallow=False):
                    continue
            due.append((in_trash, path))
    return due


def _move_sidecar(path: Path, mover: Mover) -> Path:
    try:
        return mover(path)
    except AppError as error:
        raise TrashRefused(f"Its sidecar {path.name} cannot go with it. {error}") from error


def _index_again(db: Connection, path: Path, digest: bytes) -> int | None:
    """At once, without waiting for a long job. The next scan reads its metadata again."""
    place, content_id = place_of(db, path.parent), contents.id_of(db, digest)
    if place is None or content_id is None or contents.exposure(db, content_id).size == (0, 0):
        return None
    if image_id := image_at(db, path):
        return image_id
    root, relative = place
    known = next((each for each in folders.under(db, *place) if each.relative == relative), None)
    folder_id = known.id if known else folders.put(db, root, relative, None, False, None)
    if not known:
        relabel_folders(db, root)
    return files.put(
        db, folder_id, os.fsencode(path.name), os.path.getsize(native(path)), content_id
    )
