"""The only folder walk: which files are candidates, and which folders could not be listed.

Paths are bytes. A relative folder has a slash after each name, and is empty for the root.
"""

import errno
import os
import re
import stat
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate, islice

from imagehash_app.imaging.file_system import is_link, native, real_path, relative_folder
from imagehash_app.imaging.formats import (
    EXTENSIONS,
    VIDEO_EXTENSIONS,
    is_picture_name,
    is_video_name,
    may_be_video,
)
from imagehash_app.imaging.ignored import is_ignored_folder, is_ignored_name
from imagehash_app.imaging.metadata.live_photos import may_be_live
from imagehash_app.imaging.metadata.neighbours import Owners, key_of
from imagehash_app.imaging.metadata.sidecars import Sidecars, is_sidecar
from imagehash_app.imaging.metadata.takeout import same_folder_in_other_parts

Stamp = tuple[int, int | None]
_Stamps = dict[bytes, Stamp]
UNKNOWN_STAMP = (0, None)

LiveTest = Callable[[tuple[bytes, Stamp], list[tuple[bytes, Stamp]]], bool]
"""Whether a video is half of a Live Photo with one of some pictures, given paths and stamps."""

_SUFFIXES = frozenset(os.fsencode(extension) for extension in EXTENSIONS)
_DESKTOP_FILES = {b"thumbs.db", b"desktop.ini", b"icon\r"}
_UNSETTLED = {b".db", b".ini", *map(os.fsencode, VIDEO_EXTENSIONS)}
"""One file with such a suffix says nothing of the next."""
# Whatever else follows a dot, such as a serial number, would make a kind of every file.
_PLAIN_SUFFIX = re.compile(rb"\.(?=\d{0,2}[a-z])[a-z0-9_-]{1,16}|\.360")
_LARGEST_INTEGER = 2**63 - 1


@dataclass
class FolderListing:
    """One folder. With an ``error``, nothing is known about what it holds."""

    relative: bytes
    files: dict[bytes, tuple[int, int | None]] = field(default_factory=dict)
    """Size and mtime in nanoseconds, by name."""
    sidecars: Sidecars = field(default_factory=Sidecars)
    passed_over: Counter[bytes] = field(default_factory=Counter)
    """How many other files there are, by suffix. It is empty for those that have none."""
    videos_waiting: int = 0
    """How many of those a walk with videos would list."""
    is_empty: bool = True
    folders: list[bytes] = field(default_factory=list)
    """The names of those that the walk enters next. The caller may take some out."""
    device: int = 0
    is_mount: bool = False
    error: OSError | None = None


def reached_from(path: bytes, root: bytes) -> bytes | None:
    """As ``relative_folder``, but also None if a walk of the root never enters the folder."""
    relative = relative_folder(path, root)
    names = relative.split(b"/")[:-1] if relative else []
    if any(map(is_ignored_name, names)):
        return None
    below = islice(accumulate(names, os.path.join, initial=root), 1, None)
    return None if any(map(is_ignored_folder, below)) else relative


class Walk:
    """Lists folders, parents first. It follows only the links that lead out of all ``roots``,
    because whatever lies in a root is found under its real name. ``avoid`` holds full paths.
    Videos are candidates only if there is a test to tell them from those of Live Photos."""

    def __init__(
        self,
        roots: Collection[bytes],
        avoid: Collection[bytes] = (),
        is_live_photo: LiveTest | None = None,
    ) -> None:
        self._is_live_photo = is_live_photo
        self._roots = roots
        self._avoid = avoid

    def listings(self, root: bytes, start: bytes = b"") -> Iterator[FolderListing]:
        waiting: list[tuple[bytes, int | None]] = [(start, None)]
        seen: set[tuple[int, int]] = set()
        while waiting:
            relative, parent_device = waiting.pop()
            path = os.path.normpath(os.path.join(root, relative))
            try:
                status = os.stat(native(path))
                # Some network file systems give every folder the inode 0.
                if status.st_ino and (status.st_dev, status.st_ino) in seen:
                    continue
                listing = FolderListing(relative, is_mount=_is_mount(path, status, parent_device))
                listing.folders, listing.device = self._fill(listing, path), status.st_dev
                # If its drive went meanwhile, the files that it could not examine are not gone.
                if os.stat(native(path)).st_dev != status.st_dev:
                    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
            except OSError as error:
                yield FolderListing(relative, error=error)
                continue
            # Only now, since a name that refuses to be listed must not hide the folder's others.
            seen.add((status.st_dev, status.st_ino))
            yield listing
            names = sorted(listing.folders, reverse=True)
            waiting += [(relative + name + b"/", status.st_dev) for name in names]

    def _fill(self, listing: FolderListing, path: bytes) -> list[bytes]:
        """Note the folder's candidate files, and return the names of the sub-folders to enter."""
        children, counts = [], listing.passed_over
        videos: _Stamps = {}
        with os.scandir(native(path)) as entries:
            for entry in entries:
                name = entry.name
                if name.startswith(b"."):
                    _note_icloud_stub(listing, name, videos if self._is_live_photo else None)
                    continue
                # A data set has a label file for each picture. The first one settles its suffix.
                suffix = name[name.rfind(b".") :]
                if suffix in counts and suffix.lower() not in _UNSETTLED and entry.is_file():
                    counts[suffix] += 1
                    continue
                links = entry.is_symlink() or (entry.is_dir() and is_link(entry))
                if links and not self._leads_outside(os.path.join(path, name)):
                    listing.is_empty = False
                    continue
                if (found := _place_for(name, listing, videos)) is not None and (
                    stamp := _file_stamp(entry)
                ):
                    found[name] = stamp
                elif is_sidecar(name) and (stamp := _file_stamp(entry)):
                    listing.sidecars.add(name, stamp)
                elif not _may_be_folder(entry, links):
                    _note_passed_over(listing, name)
                elif is_ignored_folder(entry):
                    continue
                elif self._is_to_enter(os.path.join(path, name), links):
                    children.append(name)
                listing.is_empty = False
        self._sort_videos(listing, path, videos)
        self._add_far_records(listing, path)
        return children

    def _add_far_records(self, listing: FolderListing, path: bytes) -> None:
        for folder in same_folder_in_other_parts(path) if listing.files else ():
            if any(relative_folder(folder, avoided) is not None for avoided in self._avoid):
                continue
            way = os.path.relpath(folder, path).replace(os.fsencode(os.sep), b"/") + b"/"
            with suppress(OSError), os.scandir(native(folder)) as entries:
                for entry in entries:
                    if entry.name.lower().endswith(b".json") and (stamp := _file_stamp(entry)):
                        listing.sidecars.add(way + entry.name, stamp)

    def _sort_videos(self, listing: FolderListing, path: bytes, videos: _Stamps) -> None:
        """One that belongs to a picture of the folder is passed over."""
        pictures = {
            key_of(os.fsdecode(name)): (os.path.join(path, name), stamp)
            for name, stamp in (listing.files.items() if videos else ())
        }
        owners = Owners(pictures)
        for name, stamp in videos.items():
            text = os.fsdecode(name)
            halves = [pictures[key] for key in owners.of(key_of(text))]
            is_live = may_be_live(text, stamp[0]) and bool(halves)
            if is_live and self._is_live_photo:
                is_live = self._is_live_photo((os.path.join(path, name), stamp), halves)
            is_film = not is_live and (stamp == UNKNOWN_STAMP or may_be_video(text, stamp[0]))
            if is_film and self._is_live_photo:
                listing.files[name] = stamp
            else:
                listing.videos_waiting += is_film
                _note_passed_over(listing, name)

    def _is_to_enter(self, folder: bytes, links: bool) -> bool:
        """A root lies in another if it was hidden when it was added. It has a walk of its own."""
        return folder not in self._avoid and (links or folder not in self._roots)

    def _leads_outside(self, link: bytes) -> bool:
        target = os.fsencode(real_path(link))
        return all(
            reached_from(target, root) is None and relative_folder(root, target) is None
            for root in self._roots
        ) and all(relative_folder(target, avoided) is None for avoided in self._avoid)


def is_candidate(name: bytes) -> bool:
    return name[name.rfind(b".") :].lower() in _SUFFIXES or is_picture_name(name.decode("latin-1"))


def _place_for(name: bytes, listing: FolderListing, videos: _Stamps | None) -> _Stamps | None:
    if is_candidate(name):
        return listing.files
    return videos if is_video_name(name.decode("latin-1")) else None


def _note_passed_over(listing: FolderListing, name: bytes) -> None:
    name = name.lower()
    suffix = name[name.rfind(b".") :]
    # A picture or a sidecar gets here only if it has just gone, or is no ordinary file.
    if name not in _DESKTOP_FILES and suffix not in _SUFFIXES and not is_sidecar(name):
        listing.passed_over[suffix if _PLAIN_SUFFIX.fullmatch(suffix) else b""] += 1


def icloud_stub(path: bytes) -> bytes:
    """What older iCloud Drive leaves in place of a file that is not downloaded."""
    folder, name = os.path.split(path)
    return os.path.join(folder, b"." + name + b".icloud")


def _note_icloud_stub(listing: FolderListing, name: bytes, videos: _Stamps | None) -> None:
    original = name[1:].removesuffix(b".icloud")
    found = _place_for(original, listing, videos)
    if name == icloud_stub(original) and found is not None:
        found.setdefault(original, UNKNOWN_STAMP)
        listing.is_empty = False


def file_stamp(status: os.stat_result) -> tuple[int, int]:
    mtime = status.st_mtime_ns
    if abs(mtime) > _LARGEST_INTEGER:
        mtime = _LARGEST_INTEGER if mtime > 0 else -_LARGEST_INTEGER
    return status.st_size, mtime


def _file_stamp(entry: os.DirEntry[bytes]) -> tuple[int, int | None] | None:
    try:
        status = entry.stat()
    except OSError as error:
        # A file that cannot be examined is still there, and reading it will tell the user why.
        is_gone = isinstance(error, FileNotFoundError) or entry.is_symlink()
        return None if is_gone else UNKNOWN_STAMP
    return file_stamp(status) if stat.S_ISREG(status.st_mode) else None


def _may_be_folder(entry: os.DirEntry[bytes], links: bool) -> bool:
    """A dangling link may lead to a drive that is unplugged."""
    if links:
        return os.path.isdir(native(entry.path)) or not os.path.exists(native(entry.path))
    return entry.is_dir()


def _is_mount(path: bytes, status: os.stat_result, parent_device: int | None) -> bool:
    if parent_device == status.st_dev:
        return False
    # A link to a folder on another drive is no mount point: it stays when the drive goes.
    if parent_device is None or is_link(path):
        return os.path.ismount(native(real_path(path)))  # Windows takes no bytes.
    return True
