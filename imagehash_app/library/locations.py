"""Where the app keeps its own files. ``IMAGEHASH_APP_HOME`` gathers them all in one folder."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path

from imagehash_app.errors import InvalidRequest
from imagehash_app.imaging.file_system import WINDOWS, real_path
from imagehash_app.user_folders import user_folder

PathLike = str | os.PathLike[str]


def data_folder() -> Path:
    return user_folder("data")


def cache_folder() -> Path:
    return user_folder("cache")


def config_folder() -> Path:
    return user_folder("config")


def log_folder() -> Path:
    return user_folder("log")


def default_library() -> Path:
    return data_folder() / "library.db"


def own_folders() -> set[bytes]:
    """Never indexed as part of a larger folder, such as the user's home."""
    return {os.fsencode(os.path.realpath(folder)) for folder in (data_folder(), cache_folder())}


def absolute(path: PathLike) -> Path:
    """The one name of a path that the user gave, whether or not it exists."""
    if path == "":
        raise InvalidRequest("A path is empty.")
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InvalidRequest(f"{path!r:.80} is not the path of a file or folder.")
    return as_spelled(Path(real_path(with_home(path))))


def with_home(path: PathLike) -> str:
    """``~`` stands for the home folder, unless a file has that very path."""
    return os.fspath(path) if os.path.lexists(path) else os.path.expanduser(path)


def as_spelled(path: Path) -> Path:
    """With its folders' names as the disk has them. On macOS and on cards, ``pictures`` leads to
    ``Pictures`` too, and only Windows' ``realpath`` puts that right."""
    if WINDOWS:
        return path
    spelled, *names = path.parts
    for name in names:
        spelled = os.path.join(spelled, _listed_name(spelled, name))
    return Path(spelled)


def _listed_name(parent: str, name: str) -> str:
    variants = {name.swapcase(), *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))}
    # Most disks answer to one spelling only, and then the parent need not be listed.
    if any(os.path.isdir(os.path.join(parent, variant)) for variant in variants - {name}):
        with suppress(OSError):
            names = os.listdir(parent)
            if name not in names and os.path.isdir(os.path.join(parent, name)):
                return next((each for each in names if _folded(each) == _folded(name)), name)
    return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name.casefold())
