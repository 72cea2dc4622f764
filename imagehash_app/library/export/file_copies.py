"""Copies files into a folder. No file that is there is ever replaced."""

import filecmp
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import BinaryIO

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.workers.pictures import open_local, reason_for
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.records import Skipped

_CHUNK_BYTES = 1 << 20
_LONGEST_NAME = 255


@dataclass
class CopyReport:
    """``copied`` includes the ``renamed``. ``present`` were in the folder already."""

    copied: int = 0
    renamed: int = 0
    present: int = 0
    failed: list[Skipped] = field(default_factory=list)


def copy_files(paths: Sequence[Path], folder: Path, progress: ProgressCallback) -> CopyReport:
    """A file that cannot be copied is reported, and the rest go on."""
    if not folder.is_dir():
        raise InvalidRequest(f"{folder} is not a folder.")
    if not os.access(folder, os.W_OK):
        raise InvalidRequest(f"{folder} is read-only. Choose another folder.")
    report = CopyReport()
    for done, path in enumerate(paths):
        go_on = partial(progress, Progress("Copying files", done, len(paths)))
        try:
            copy = _copy(path, folder, go_on)
        except FileNotFoundError:
            reason = "It has been moved or deleted, or its drive is not connected."
            report.failed.append(Skipped(path, reason))
        except OSError as error:
            report.failed.append(Skipped(path, reason_for(error)))
        else:
            report.present += copy is None
            report.copied += copy is not None
            report.renamed += copy is not None and copy.name != path.name
    return report


def _copy(path: Path, folder: Path, go_on: Callable[[], None]) -> Path | None:
    """The new file, or None if one of the names that it would take holds the same bytes."""
    with open_local(path) as source:
        for name in numbered_names(path):
            go_on()
            target = folder / name
            try:
                _write_new(source, target, go_on)
            except FileExistsError:
                if _is_same(path, target):
                    return None
            else:
                with suppress(OSError):  # Some file systems keep no times.
                    status = os.fstat(source.fileno())
                    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
                return target
    raise AssertionError("The names never run out.")


def numbered_names(path: Path) -> Iterator[str]:
    """The file's own name, then ``name (2).jpg`` and so on."""
    yield path.name
    for number in count(2):
        stem, ending = path.stem, f" ({number}){path.suffix}"
        while stem and len(os.fsencode(stem + ending)) > _LONGEST_NAME:
            stem = stem[:-1]
        yield stem + ending


def _write_new(source: BinaryIO, target: Path, go_on: Callable[[], None]) -> None:
    # The system refuses a name that is taken, in whatever letter case, even by a broken link.
    target.touch(exist_ok=False)
    try:
        with open(target, "wb") as copy:
            while chunk := source.read(_CHUNK_BYTES):
                go_on()
                copy.write(chunk)
    except BaseException:
        target.unlink(missing_ok=True)
        raise


def _is_same(path: Path, other: Path) -> bool:
    try:
        return filecmp.cmp(path, other, shallow=False)
    except OSError:
        return False
