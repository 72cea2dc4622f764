"""Compares folders with the library: queues what is new or changed, and drops what is gone."""

import errno
import os
import zlib
from collections.abc import Iterable, Iterator
from operator import itemgetter

from imagehash_app.imaging.file_system import native
from imagehash_app.imaging.metadata import live_photos
from imagehash_app.imaging.walk import UNKNOWN_STAMP, FolderListing, Walk
from imagehash_app.library import locations
from imagehash_app.library.indexing.picked import PickedFolders, holds_anything
from imagehash_app.library.labels.sources import Derived
from imagehash_app.library.workers.pictures import reason_for
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import files, folders, settings, videos
from imagehash_app.store.folders import Folder, Root, exclusions

MISSING = "It is missing. Its drive may be unplugged."
EMPTY = "It is suddenly empty. Its drive may be unplugged."
FILES_PER_TRANSACTION = 2000

_File = tuple[bytes, files.Stamp]


class Scan:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store
        self.picked = PickedFolders(self._store)
        self._reached: dict[bytes, tuple[Root, bytes, int | None]] = {}
        """By path, the folders that were there during this scan, each with its device."""
        self._doubted: set[bytes] = set()
        self._recognised: set[bytes] = set()
        with self._store.read() as db:
            roots = [root.path for root in folders.roots(db)]
            self._avoided = {*exclusions.paths(db), *locations.own_folders()}
            is_live = self._is_live if videos.is_on(db) else None
        self._walk = Walk(roots, self._avoided, is_live)
        self._measured: dict[files.Stamp, bool] = {}
        self.seen = 0
        self.queued = 0
        self.removed = 0

    def steps(self, root: Root, start: bytes) -> Iterator[None]:
        """Scan a folder and all below it, with a pause after each short step."""
        start = self._start_for(root, start)
        with self._store.read() as db:
            unvisited = {each.relative: each for each in folders.under(db, root, start)}
        offline: dict[bytes, str] = {}
        for listing in self._walk.listings(root.path, start):
            if self._is_excluded(root, listing.relative, listing.relative in unvisited):
                listing.folders.clear()
                continue
            known = unvisited.pop(listing.relative, None)
            problem = self._problem(root, listing, known)
            self._note_reach(root, listing, problem, was_in_parent=listing.relative != start)
            if problem is None:
                folder_id = self._record(root, listing.relative, known, listing.is_mount, None)
                self._count_passed_over(folder_id, known, listing)
                self._store_measured()
                yield from self._compare(folder_id, listing)
            elif known or problem != MISSING:
                offline[listing.relative] = problem
                self._record(root, listing.relative, known, bool(known and known.is_mount), problem)
            yield
        self._settle(list(unvisited.values()), offline)

    def mark_vanished(self, unreadable: Iterable[bytes]) -> list[bytes]:
        """Put the folders offline that went during this run, and return the topmost. Only those
        that could not be listed are checked, those in ``unreadable``, and the folders above."""
        doubted = {up for path in {*self._doubted, *unreadable} for up in _upwards(path)}
        vanished: list[bytes] = []
        for path in sorted(doubted & self._reached.keys(), key=len):
            root, relative, device = self._reached[path]
            if set(vanished).isdisjoint(_upwards(path)) and _has_gone(path, relative, device):
                with self._store.write() as db:
                    below = [each.id for each in folders.under(db, root, relative)]
                    if files.any_in(db, below) or not relative:
                        folders.set_problem(db, below, MISSING)
                        settings.note_change(db, to_index=False)
                        vanished.append(path)
        return sorted(vanished)

    def _note_reach(
        self, root: Root, listing: FolderListing, problem: str | None, was_in_parent: bool
    ) -> None:
        path = folders.full_path(root.path, listing.relative)
        if problem is None:
            self._reached[path] = root, listing.relative, listing.device
        elif was_in_parent:
            self._doubted.add(path)
            if not os.path.lexists(native(path)):  # Unlike a dangling link, or a bare mount point.
                self._reached[path] = root, listing.relative, None

    def _start_for(self, root: Root, start: bytes) -> bytes:
        """A scan may be asked for inside a picked folder that has a new name."""
        for above in reversed(list(_parents(start))):
            with self._store.read() as db:
                is_known = folders.exists(db, root, above)
            if self._is_excluded(root, above, is_known):
                return above
        return start

    def _is_excluded(self, root: Root, relative: bytes, is_known: bool) -> bool:
        path = folders.full_path(root.path, relative)
        if self.picked.recognise(root, relative, is_known):
            self._avoided.add(path)
            self._recognised.add(path)
        return path in self._recognised

    def _problem(self, root: Root, listing: FolderListing, known: Folder | None) -> str | None:
        if listing.error:
            is_missing = listing.error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)
            return MISSING if is_missing else reason_for(listing.error)
        if known and not (listing.files or listing.folders):
            # A bare mount point may hold a note or a log that was written while the drive was away.
            was_unmounted = known.is_mount and not listing.is_mount
            is_emptied_root = listing.is_empty and not known.relative
            if (was_unmounted or is_emptied_root) and self._holds_images(root, known):
                return EMPTY
        return None

    def _holds_images(self, root: Root, folder: Folder) -> bool:
        with self._store.read() as db:
            below = folders.under(db, root, folder.relative)
            return files.any_in(db, [each.id for each in below])

    def _record(
        self, root: Root, relative: bytes, known: Folder | None, is_mount: bool, problem: str | None
    ) -> int:
        if known and (known.is_mount, known.problem) == (is_mount, problem):
            return known.id
        with self._store.write() as db:
            settings.note_change(db, to_index=False)
            label = Derived(db).of_folder(relative)
            return folders.put(db, root, relative, label, is_mount, problem)

    def _count_passed_over(
        self, folder_id: int, known: Folder | None, listing: FolderListing
    ) -> None:
        tally = folders.tally(listing.passed_over)
        former = (known.passed_over, known.videos_waiting) if known else (None, 0)
        if (tally, listing.videos_waiting) != former:
            with self._store.write() as db:
                folders.set_passed_over(db, folder_id, tally, listing.videos_waiting)
                settings.note_change(db, to_index=False)

    def _is_live(self, video: _File, pictures: list[_File]) -> bool:
        """One that cannot be read now stays with its picture."""
        stamps = [stamp for _, stamp in (video, *pictures)]
        if UNKNOWN_STAMP in stamps:
            return True
        # The answer is remembered until one of the files changes.
        key = video[1][0], zlib.crc32(repr(sorted(stamps)).encode())
        with self._store.read() as db:
            is_live = videos.is_known_live(db, key)
        if is_live is None:
            is_live = live_photos.is_live(video[0], [path for path, _ in pictures])
            if is_live is not None:
                self._measured[key] = is_live
        return is_live is not False

    def _store_measured(self) -> None:
        if self._measured:
            with self._store.write() as db:
                videos.note_live(db, self._measured)
            self._measured.clear()

    def _compare(self, folder_id: int, listing: FolderListing) -> Iterator[None]:
        found = listing.files
        with self._store.read() as db:
            stored = files.stamps(db, folder_id)
            sidecars = files.sidecars(db, folder_id)
        self.seen += len(found)
        if not (sidecars or listing.sidecars) and _is_unchanged(stored, found):
            return
        if gone := stored.keys() - found.keys():
            with self._store.write() as db:
                self.removed += files.remove(db, folder_id, gone)
                settings.note_change(db)
        fresh = {name for name, stamp in found.items() if _differs(stored.get(name), stamp)}
        signed = listing.sidecars.signatures(found)
        retagged = {name for name in found if sidecars.get(name, b"") != signed.get(name, b"")}
        due = sorted(fresh | retagged)
        for first in range(0, len(due), FILES_PER_TRANSACTION):
            names = due[first : first + FILES_PER_TRANSACTION]
            some = {name: found[name] for name in names if name in fresh}
            with self._store.write() as db:
                files.queue(db, folder_id, some)
                files.note_sidecars(db, folder_id, {name: signed.get(name, b"") for name in names})
            self.queued += len(some)
            yield

    def _settle(self, unvisited: list[Folder], offline: dict[bytes, str]) -> None:
        """A folder that the walk did not reach is gone only if its parent was listed."""
        gone = []
        for folder in unvisited:
            problem = next((offline[up] for up in _parents(folder.relative) if up in offline), None)
            if problem is None and folder.is_mount and not os.path.lexists(native(folder.path)):
                problem = offline[folder.relative] = MISSING
            if problem:
                self._record(folder.root, folder.relative, folder, folder.is_mount, problem)
            else:
                gone.append(folder.id)
        if gone:
            with self._store.write() as db:
                self.removed += folders.remove(db, gone)
                settings.note_change(db)


def _is_unchanged(stored: dict[bytes, files.Stamp], found: dict[bytes, files.Stamp]) -> bool:
    """Settles most folders of a rescan, with no loop in Python."""
    return stored == found and None not in map(itemgetter(1), stored.values())


def _differs(stored: files.Stamp | None, found: files.Stamp) -> bool:
    if stored is None or stored[1] is None:
        return True
    return found not in (stored, UNKNOWN_STAMP)


def _parents(relative: bytes) -> Iterator[bytes]:
    while relative:
        relative = relative[: relative.rfind(b"/", 0, -1) + 1]
        yield relative


def _upwards(path: bytes) -> Iterator[bytes]:
    yield path
    while path != (path := os.path.dirname(path)):
        yield path


def _has_gone(path: bytes, relative: bytes, device: int | None) -> bool:
    try:
        return os.stat(native(path)).st_dev != device or not (relative or holds_anything(path))
    except OSError:
        return True
