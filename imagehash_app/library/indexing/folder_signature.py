"""What a folder can be recognised by once it has another name or place."""

import json
import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import cache
from itertools import islice
from typing import Self

from imagehash_app.imaging.file_system import is_link, native
from imagehash_app.imaging.formats import is_video_name
from imagehash_app.imaging.ignored import is_ignored_name
from imagehash_app.imaging.walk import is_candidate
from imagehash_app.store.folders import hashed_name

IMAGES_NOTED = 16
FOLDERS_ENTERED = 64

_Image = tuple[str, int, int]
"""Relative path with each name hashed, size, and mtime in seconds."""


@dataclass(frozen=True)
class FolderSignature:
    """``since`` is when the user picked the folder."""

    since: float
    inode: int
    mtime_ns: int
    images: list[_Image]

    @classmethod
    def of(cls, path: bytes, since: float | None = None) -> Self | None:
        try:
            status = os.stat(native(path))
        except OSError:
            return None
        return cls(since or time.time(), status.st_ino, status.st_mtime_ns, _some_images(path))

    @classmethod
    def parse(cls, text: str) -> Self:
        since, inode, mtime_ns, images = json.loads(text)
        return cls(since, inode, mtime_ns, [tuple(image) for image in images])

    def text(self) -> str:
        return json.dumps(astuple(self))

    def is_same_folder(self, path: bytes, status: os.stat_result) -> bool:
        """The inode alone proves nothing: a deleted folder's is given to the next one made."""
        if not self.inode or status.st_ino != self.inode:
            return False
        if status.st_mtime_ns == self.mtime_ns or any(self._found_in(path)):
            return True
        stamps = {image[1:] for image in self.images}
        return any(image[1:] in stamps for image in _some_images(path))

    def has_same_images(self, path: bytes) -> bool:
        """For a move to another drive, and for file systems whose inodes do not last."""
        return 2 * sum(self._found_in(path)) > len(self.images)

    def _found_in(self, path: bytes) -> Iterator[bool]:
        # Uncompressed images all have one size, and a second card repeats their names.
        sizes_tell = 2 * len({size for _, size, _ in self.images}) > len(self.images)
        names_in = cache(_names_by_hash)
        for hashes, size, mtime in self.images:
            try:
                found = path
                for hashed in hashes.split("/"):
                    found = os.path.join(found, names_in(found)[hashed])
                status = os.stat(native(found))
            except (OSError, KeyError):
                yield False
            else:  # FAT keeps times to two seconds.
                yield status.st_size == size and (sizes_tell or abs(status.st_mtime - mtime) <= 2)


def signature_text(path: bytes) -> str | None:
    signature = FolderSignature.of(path)
    return signature.text() if signature else None


def _names_by_hash(folder: bytes) -> dict[str, bytes]:
    return {hashed_name(name): name for name in os.listdir(native(folder))}


def _some_images(top: bytes) -> list[_Image]:
    return list(islice(_images_in(top), IMAGES_NOTED))


def _images_in(top: bytes) -> Iterator[_Image]:
    """Unlike a walk, it examines no more files than it is asked for."""
    waiting = deque([b""])
    for _ in range(FOLDERS_ENTERED):
        if not waiting:
            return
        folder = waiting.popleft()
        with suppress(OSError), os.scandir(native(os.path.join(top, folder))) as entries:
            for entry in (each for each in entries if not is_ignored_name(each.name)):
                if entry.is_dir(follow_symlinks=False) and not is_link(entry):
                    waiting.append(folder + entry.name + b"/")
                elif _is_media(entry.name) and entry.is_file():
                    status = entry.stat()
                    hashes = "/".join(map(hashed_name, (folder + entry.name).split(b"/")))
                    yield hashes, status.st_size, int(status.st_mtime)


def _is_media(name: bytes) -> bool:
    return is_candidate(name) or is_video_name(os.fsdecode(name))
