"""Takes a file out of the system's trash. It ends in one place, whole, and replaces nothing."""

import errno
import logging
import os
import shutil
from pathlib import Path

from imagehash_app.errors import TrashRefused
from imagehash_app.library.drafts import draft_in, finish_move, rename_new
from imagehash_app.library.workers.pictures import reason_for


def require_room(in_trash: Path, path: Path) -> None:
    try:
        os.lstat(in_trash)
    except (FileNotFoundError, NotADirectoryError):
        raise TrashRefused(f"{path.name} is no longer in the trash.") from None
    except OSError as error:
        raise _stuck(path, error) from error
    if os.path.lexists(path):
        raise _taken(path)


def move_back(in_trash: Path, path: Path) -> None:
    require_room(in_trash, path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _move(in_trash, path)
    except FileExistsError:
        raise _taken(path) from None
    except OSError as error:
        raise _stuck(path, error) from error
    try:
        _record_of(in_trash).unlink(missing_ok=True)
    except OSError as error:
        logging.getLogger(__name__).warning("The trash still lists %r: %s", str(path), error)


def _move(in_trash: Path, path: Path) -> None:
    try:
        rename_new(in_trash, path)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        with draft_in(path.parent) as draft:  # The trash is on another drive.
            shutil.copy2(in_trash, draft, follow_symlinks=False)
            rename_new(draft, path)
        finish_move(in_trash, path)


def _record_of(in_trash: Path) -> Path:
    """Where the Recycle Bin, or else a freedesktop.org trash, notes the file's old path."""
    if in_trash.parent.parent.name.lower() == "$recycle.bin" and in_trash.name.startswith("$R"):
        return in_trash.with_name("$I" + in_trash.name.removeprefix("$R"))
    return in_trash.parent.parent / "info" / f"{in_trash.name}.trashinfo"


def _taken(path: Path) -> TrashRefused:
    return TrashRefused(f"Another file is now at {path}, so this one stays in the trash.")


def _stuck(path: Path, error: OSError) -> TrashRefused:
    return TrashRefused(f"{path} cannot be restored. {reason_for(error)} It is still in the trash.")
