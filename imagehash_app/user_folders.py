"""The app's own folders, which are for their owner alone. ``IMAGEHASH_APP_HOME`` gathers them."""

import glob
import hashlib
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import Literal, get_args

from platformdirs import PlatformDirs

Kind = Literal["data", "cache", "config", "log"]
BACKUP_SUFFIX = ".backup"

_PLATFORM = PlatformDirs("imagehash-app", appauthor=False)


def user_folder(kind: Kind) -> Path:
    home = os.environ.get("IMAGEHASH_APP_HOME")
    return Path(home, kind) if home else getattr(_PLATFORM, f"user_{kind}_path")


def backup_folder(library: Path) -> Path:
    """It goes by the library's path, since a damaged file can say nothing about itself."""
    return user_folder("data") / "backups" / hashlib.sha256(bytes(library)).hexdigest()[:16]


def backups_of(library: Path) -> list[Path]:
    """Those that the app made by itself, the latest first."""
    return sorted(backup_folder(library).glob(f"[0-9]*{BACKUP_SUFFIX}"), reverse=True)


def damaged_copies(library: Path) -> list[Path]:
    """The files that were set aside at a restore. They may hold work that no backup does."""
    return sorted(library.parent.glob(f"{glob.escape(library.name)}.damaged-*"))


def delete_damaged_copies(library: Path) -> None:
    """For when something is to be forgotten, since nothing can be taken out of those."""
    for path in damaged_copies(library):
        path.unlink()


def make_private(*paths: Path) -> None:
    """Take away what others may do with them. One that is missing or not ours stays as it is."""
    for path in paths:
        with suppress(OSError):
            if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
                path.chmod(mode & ~0o077)


def make_folders_private() -> None:
    """With the files that an earlier version left directly in them."""
    for folder in map(user_folder, get_args(Kind)):
        with suppress(OSError):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            make_private(folder, *(each for each in folder.iterdir() if not each.is_symlink()))


def resource(name: str) -> Path:
    """A wheel holds ``resources`` inside the package; a checkout holds it beside the package."""
    package = Path(__file__).resolve().parent
    installed = package / "resources"
    return (installed if installed.is_dir() else package.parent / "resources") / name
