"""A file on its way to or from the system's trash, and where to find it after a kill."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from imagehash_app.imaging.file_system import native

_TRASHES_OF_A_DRIVE = (".Trash-*/files", ".Trash/*/files", ".Trashes/*", "$R[Ee][Cc]*.B[Ii][Nn]/*")


class TrashFile(NamedTuple):
    """``stamp`` is its inode, size and mtime, which a move to the trash keeps."""

    path: str
    stamp: list[int]
    in_trash: str | None = None

    @classmethod
    def of(cls, path: Path) -> "TrashFile":
        return cls(str(path), _stamp(path))

    def find(self) -> Path | None:
        """Where it is in the trash, even if that was never noted."""
        if self.in_trash:
            with suppress(OSError):
                # Once the trash is emptied, another file may get the name. A trash on another
                # drive has other inodes, and may round the time.
                _, size, mtime_ns = _stamp(Path(self.in_trash))
                if size == self.stamp[1] and abs(mtime_ns - self.stamp[2]) <= 2e9:
                    return Path(self.in_trash)
            return None
        for folder in _trashes(Path(self.path)):
            with suppress(OSError):
                for path in folder.iterdir():
                    if _stamp(path) == self.stamp:
                        return path
        return None


def _stamp(path: Path) -> list[int]:
    status = os.lstat(native(path))
    return [status.st_ino, status.st_size, status.st_mtime_ns]


def _trashes(path: Path) -> Iterator[Path]:
    """Those of freedesktop.org, macOS and Windows that a file may have gone to."""
    yield Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "Trash/files")
    yield Path.home() / ".Trash"
    for drive in filter(os.path.ismount, path.parents):
        for pattern in _TRASHES_OF_A_DRIVE:
            yield from drive.glob(pattern)
