"""Files that are being written. A note in the cache names each, so that a later run can remove
those that a kill left, wherever they are. The writer holds the note's lock while it lives."""

import errno
import os
import secrets
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from imagehash_app.imaging.file_system import WINDOWS, native
from imagehash_app.library import locations

SUFFIX = ".part"
OFFLINE_PATIENCE_SECONDS = 30 * 86_400


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """A hidden name for a new file or folder. Whatever has it is removed afterwards."""
    from filelock import FileLock

    remove_abandoned()
    token = secrets.token_hex(8)
    draft, note = native(folder / f".imagehash-{token}{SUFFIX}"), _notes() / f"{token}.note"
    with ExitStack() as afterwards:
        with suppress(OSError):  # A full or read-only cache must not stop the writing.
            note.parent.mkdir(0o700, parents=True, exist_ok=True)
            afterwards.callback(_remove, note.with_suffix(".lock"))
            afterwards.enter_context(FileLock(note.with_suffix(".lock")))
            afterwards.callback(_remove, note)
            note.touch(0o600)
            note.write_bytes(bytes(draft.absolute()))
        afterwards.callback(_remove, draft)
        yield draft


def rename_new(source: Path, target: Path) -> None:
    """Raises ``FileExistsError`` if the name is taken, in whatever letter case, even by a broken
    link. The name never stands for anything but the whole file."""
    if not WINDOWS:  # There a rename replaces nothing.
        try:
            os.link(source, target, follow_symlinks=False)
        except (OSError, NotImplementedError):  # Such as on FAT, which has no links.
            if os.path.lexists(target):
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST)) from None
        else:
            finish_move(source, target)
            return
    os.rename(native(source), native(target))


def finish_move(source: Path, target: Path) -> None:
    """Of a file that is now in both places, one goes: ``target`` if ``source`` cannot."""
    try:
        _unlink(source)
    except OSError:
        _unlink(target)
        raise


def _unlink(path: Path) -> None:
    if WINDOWS and not path.is_symlink():  # There a read-only file cannot be removed.
        with suppress(OSError):
            path.chmod(stat.S_IWRITE)
    path.unlink(missing_ok=True)


def remove_abandoned() -> None:
    with suppress(OSError):
        for note in list(_notes().glob("*.note")):
            from filelock import FileLock  # Slow to load, and seldom needed.

            with suppress(OSError):  # Among them the Timeout of a lock that is held.
                with FileLock(note.with_suffix(".lock"), timeout=0):
                    _clear_up(note)
                if not note.exists():
                    _remove(note.with_suffix(".lock"))


def _clear_up(note: Path) -> None:
    draft = Path(os.fsdecode(note.read_bytes()))
    if draft.suffix == SUFFIX:  # A note that was cut short names something else.
        _remove(draft)
        is_out_of_reach = os.path.lexists(draft) or not draft.parent.is_dir()
        if is_out_of_reach and time.time() - note.stat().st_mtime < OFFLINE_PATIENCE_SECONDS:
            return
    note.unlink()


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            _unlink(path)


def _notes() -> Path:
    return locations.cache_folder() / "drafts"
