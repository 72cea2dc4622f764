"""Copies pictures, with their sidecars, into a folder. No file that is there is ever replaced."""

import filecmp
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import BinaryIO

from imagehash_app.errors import InvalidRequest
from imagehash_app.imaging.file_system import native, usable_name
from imagehash_app.imaging.metadata.neighbours import Neighbours
from imagehash_app.library.drafts import draft_in, rename_new
from imagehash_app.library.workers.pictures import open_local, reason_for
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.records import Skipped

_CHUNK_BYTES = 1 << 20
_LONGEST_NAME = 255


@dataclass
class CopyReport:
    """These count pictures. ``copied`` includes the ``renamed``, and ``present`` were in the
    folder already. ``failed`` may also name a sidecar."""

    copied: int = 0
    renamed: int = 0
    present: int = 0
    failed: list[Skipped] = field(default_factory=list)


def copy_files(
    paths: Sequence[Path], folder: Path, progress: ProgressCallback, numbered: bool = False
) -> CopyReport:
    """A file that cannot be copied is reported, and the rest go on. ``numbered`` starts each name
    with its place, so that a file manager keeps the order."""
    require_destination(folder)
    report, neighbours = CopyReport(), Neighbours()
    for done, path in enumerate(paths):
        go_on = partial(progress, Progress("Copying files", done, len(paths)))
        name = usable_name(_with_place(path, done + 1, len(paths)) if numbered else path.name)
        sidecars = []
        with _reporting(path.parent, report):
            beside = neighbours.sidecars(path)
            sidecars = [
                each.path for each in beside if each.goes_with_its_picture(if_unreadable=True)
            ]
        with _reporting(path, report):
            target, is_new = _copy_picture(path, sidecars, folder / name, go_on)
            report.present += not is_new
            report.copied += is_new
            report.renamed += is_new and target.name != name
            for sidecar in sidecars:
                with _reporting(sidecar, report):
                    _copy(sidecar, _beside(target, path, sidecar), go_on)
    return report


def require_destination(folder: Path) -> None:
    if not native(folder).is_dir():
        raise InvalidRequest(f"{folder} is not a folder.")
    if not os.access(native(folder), os.W_OK):
        raise InvalidRequest(f"{folder} is read-only. Choose another folder.")


@contextmanager
def _reporting(path: Path, report: CopyReport) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        reason = "It has been moved or deleted, or its drive is not connected."
        report.failed.append(Skipped(path, reason))
    except OSError as error:
        report.failed.append(Skipped(path, reason_for(error)))


def _copy_picture(
    path: Path, sidecars: list[Path], wanted: Path, go_on: Callable[[], None]
) -> tuple[Path, bool]:
    """Takes the first name that suits its sidecars too. Returns it, and whether it is new."""
    for name in numbered_names(wanted):
        go_on()
        target = wanted.with_name(name)
        if all(_has_room(each, _beside(target, path, each)) for each in sidecars):
            with suppress(FileExistsError):
                return target, _copy(path, target, go_on)
    raise AssertionError("The names never run out.")


def _beside(target: Path, picture: Path, sidecar: Path) -> Path:
    """Where a sidecar goes when its picture is copied to ``target``."""
    if target.name == picture.name:
        return target.with_name(sidecar.name)
    if sidecar.name.lower().startswith(f"{picture.stem.lower()}."):
        return target.with_name(target.stem + sidecar.name[len(picture.stem) :])
    return target.with_name(target.name + sidecar.suffix)  # Such as Takeout's cut-short names.


def _has_room(path: Path, target: Path) -> bool:
    return not os.path.lexists(native(target)) or _is_same(path, target)


def _copy(path: Path, target: Path, go_on: Callable[[], None]) -> bool:
    """False if the same bytes are there already. Other bytes raise ``FileExistsError``."""
    with open_local(path) as source:
        try:
            _write_new(source, target, go_on)
        except FileExistsError:
            if _is_same(path, target):
                return False
            raise
        with suppress(OSError):  # Some file systems keep no times.
            status = os.fstat(source.fileno())
            os.utime(native(target), ns=(status.st_atime_ns, status.st_mtime_ns))
    return True


def numbered_names(path: Path) -> Iterator[str]:
    """The file's own name, then ``name (2).jpg`` and so on."""
    yield path.name
    for number in count(2):
        yield _fitted(path.stem, f" ({number}){path.suffix}")


def with_suffix(path: Path, suffix: str) -> str:
    """The file's name, cut short if the new suffix would make it too long."""
    return _fitted(path.stem, suffix)


def _with_place(path: Path, place: int, total: int) -> str:
    return _fitted(f"{place:0{max(2, len(str(total)))}} {path.stem}", path.suffix)


def _fitted(stem: str, ending: str) -> str:
    while stem and len(os.fsencode(stem + ending)) > _LONGEST_NAME:
        stem = stem[:-1]
    return stem + ending


def _write_new(source: BinaryIO, target: Path, go_on: Callable[[], None]) -> None:
    """The name appears only once the copy is whole, so a kill leaves no photo cut short."""
    if os.path.lexists(native(target)):
        raise FileExistsError(target)
    with draft_in(target.parent) as draft:
        with open(draft, "xb") as copy:
            while chunk := source.read(_CHUNK_BYTES):
                go_on()
                copy.write(chunk)
        rename_new(draft, target)


def _is_same(path: Path, other: Path) -> bool:
    try:
        return filecmp.cmp(native(path), native(other), shallow=False)
    except OSError:
        return False
