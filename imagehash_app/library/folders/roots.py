"""Changes which folders a library covers or protects. No file on the disk is touched."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from imagehash_app.errors import InvalidRequest, LibraryError
from imagehash_app.imaging.file_system import native, real_path
from imagehash_app.library.folders import choices, drives, erasing, places
from imagehash_app.library.folders.places import Place
from imagehash_app.library.indexing.folder_signature import signature_text
from imagehash_app.library.indexing.following import EditTest
from imagehash_app.library.indexing.sync import Sync
from imagehash_app.library.locations import as_spelled
from imagehash_app.library.passes.vectors import Learning
from imagehash_app.library.paths import as_path
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import ProgressCallback, ignore_progress
from imagehash_app.records import IndexReport
from imagehash_app.store import contents, files, folders, saved_searches, settings, work
from imagehash_app.store.connections import Connection
from imagehash_app.store.folders import Root, exclusions, protections
from imagehash_app.store.job_lock import job_lock


class Roots:
    """Paths are absolute, with links resolved."""

    def __init__(
        self,
        workspace: Workspace,
        is_edit: EditTest,
        forget_in_backups: Callable[[set[bytes], set[bytes]], None],
    ) -> None:
        self._forget_in_backups = forget_in_backups
        self._workspace = workspace
        self._is_edit = is_edit
        self._store = workspace.store

    def index(self, paths: Sequence[Path], progress: ProgressCallback) -> IndexReport:
        """Nothing is added unless all the paths are sound. With none, every root is rescanned."""
        with job_lock(self._store.path, progress):
            with self._store.read() as db:
                roots = folders.roots(db)
            drives.catch_up(self._store, roots)
            with self._store.write() as db:
                _respell_roots(db)
                # Parents first, so that no root is added only to be taken into the next.
                chosen = [_admit(db, path) for path in sorted(set(paths))]
                chosen = chosen or [(root, b"") for root in folders.roots(db)]
            report = self._sync(chosen, progress)
            with suppress(LibraryError):  # Such as a full disk, which spoils no finished index.
                erasing.finish(self._workspace, progress)
            self._workspace.trim_thumbnails(progress)
            return report

    def follow(
        self, changed: Iterable[Path], progress: ProgressCallback = ignore_progress
    ) -> IndexReport:
        """Rescan around paths that changed. It never adds a root or lifts an exclusion."""
        with job_lock(self._store.path, progress):
            with self._store.read() as db:
                around = {_nearest_folder(path) for path in changed}
                chosen = [place for path in around for place in _places_at(db, path)]
            moved = {root.id: root for root in drives.catch_up(self._store, dict(chosen))}
            chosen = [place for place in chosen if place[0].id not in moved]
            chosen += [(root, b"") for root in moved.values()]
            return self._sync(chosen, progress)

    def remove(
        self, path: Path, progress: ProgressCallback = ignore_progress, forget_work: bool = False
    ) -> int:
        """Forget a root, or exclude a folder within one. Returns how many images left the library.
        The user's work on them returns with them, unless ``forget_work`` is set."""
        with job_lock(self._store.path, progress):
            with self._store.write() as db:
                root, relative = places.require_place(db, path)
                if relative and not (
                    os.path.isdir(native(path)) or folders.under(db, root, relative)
                ):
                    places.require_readable_folder(path)
                ids = [each.id for each in folders.under(db, root, relative)]
                if forget_work:
                    self._forget(
                        db,
                        {*contents.only_in(db, ids), *work.missed_in(db, ids)},
                        set() if relative else {root.path},
                    )
                removed = folders.remove(db, ids)
                if relative:
                    exclusions.add(db, root, relative, signature_text(bytes(path)))
                else:
                    if not forget_work:
                        choices.put_to_sleep(db, root)
                    folders.remove_root(db, root)
                erasing.erase(db, path)
                settings.note_change(db)
            Learning(self._workspace).finish(progress, is_complete=True)
            erasing.finish(self._workspace, progress)
        return removed

    def forget_work(self, progress: ProgressCallback = ignore_progress) -> int:
        """On every picture and folder that is no longer in the library, in its backups too.
        Returns the number of pictures."""
        with job_lock(self._store.path, progress):
            with self._store.write() as db:
                digests, dormant = work.away(db), folders.dormant(db)
                self._forget(db, digests, {choice.root for choice in dormant})
                for choice in dormant:
                    folders.remove_dormant(db, choice)
                erasing.erase(db, None)
            erasing.finish(self._workspace, progress)
        return len(digests)

    def _forget(self, db: Connection, digests: set[bytes], roots: set[bytes]) -> None:
        self._forget_in_backups(digests, roots)
        work.forget(db, digests)

    def include(self, path: Path, progress: ProgressCallback = ignore_progress) -> IndexReport:
        """Lift an exclusion, and index the folder."""
        with self._store.read() as db:
            if not places.exclusion_over(db, places.require_place(db, path)):
                raise InvalidRequest(f"{path} is not excluded.")
        if os.path.isdir(native(path)):
            return self.index([path], progress)
        with self._store.write() as db:
            exclusions.remove(db, *places.require_place(db, path))
            settings.note_change(db, to_index=False)
        return IndexReport(added=0, changed=0, removed=0, skipped=0)

    def relocate(
        self, old: Path, new: Path, progress: ProgressCallback = ignore_progress
    ) -> IndexReport:
        """Tell the library where a root has gone, and rescan it there."""
        places.require_readable_folder(new)
        with job_lock(self._store.path, progress):
            with self._store.write() as db:
                root, relative = places.require_place(db, old)
                if relative:
                    raise InvalidRequest(f"{old} lies in an added folder. Relocate that instead.")
                place = _move(db, root, old, new)
            return self._sync([place], progress)

    def _sync(self, chosen: list[Place], progress: ProgressCallback) -> IndexReport:
        present = {root for root in dict(chosen) if drives.check_in(self._store, root)}
        chosen = places.outermost(place for place in chosen if place[0] in present)
        return Sync(self._workspace, progress).run(chosen, self._is_edit)


def _admit(db: Connection, path: Path) -> Place:
    root, relative = places.admit(db, path)
    if drives.is_replaced(db, root):
        raise InvalidRequest(
            f"{as_path(root.path)} is now on another drive than the one that was indexed. "
            "Connect that one, or remove the folder from the library and add it again."
        )
    return root, relative


def _respell_roots(db: Connection) -> None:
    """A root that was added as ``pictures`` becomes, or joins, ``Pictures``."""
    for root in folders.roots(db):
        old = as_path(root.path)
        if (new := as_spelled(old)) != old and root in folders.roots(db):
            _move_or_merge(db, root, new)


def _move(db: Connection, root: Root, old: Path, new: Path) -> Place:
    if files.sample(db, root.id, 1) and not places.share_found_in(db, root, new):
        raise InvalidRequest(
            f"{new} does not hold the images of {old}. Choose the folder itself, in its new place."
        )
    return _move_or_merge(db, root, new)


def _move_or_merge(db: Connection, root: Root, new: Path) -> Place:
    covered = places.place_of(db, new)
    if covered is None or covered[0] == root:
        return places.move_root(db, root, new), b""
    exclusions.hand_over(db, root, *covered)
    protections.hand_over(db, root, *covered)
    saved_searches.follow_root(db, root.path, os.fsencode(new))
    folders.remove_root(db, root)  # The new place is in the library already.
    settings.note_change(db)
    return places.admit(db, new)


def _nearest_folder(path: Path) -> Path:
    """A link counts as a file, so that the walk of its parent decides whether to follow it."""
    for folder in (path, *path.parents):
        if os.path.isdir(native(folder)) and real_path(folder) == str(folder):
            return folder
    return Path(path.anchor)


def _places_at(db: Connection, folder: Path) -> list[Place]:
    """Above the roots, a change means that a drive came or went."""
    if place := places.place_of(db, folder):
        return [] if places.exclusion_over(db, place) else [place]
    below = os.path.join(bytes(folder), b"")
    return [(root, b"") for root in folders.roots(db) if root.path.startswith(below)]


class Protections:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def paths(self) -> list[Path]:
        with self._store.read() as db:
            return [as_path(path) for path in protections.paths(db)]

    def add(self, path: Path) -> None:
        signature = signature_text(bytes(path))
        with self._store.write() as db:
            root, relative = places.require_place(db, path)
            if not folders.under(db, root, relative):
                places.require_readable_folder(path)
            protections.add(db, root, relative, signature)
            settings.note_change(db, to_index=False)

    def remove(self, path: Path) -> None:
        with self._store.write() as db:
            for place in (places.require_place(db, path), *places.places_over(db, path)):
                protections.remove(db, *place)
            settings.note_change(db, to_index=False)
