"""Where the app keeps its own files. ``IMAGEHASH_APP_HOME`` gathers them all in one folder."""

import os
from pathlib import Path

from imagehash_app.errors import InvalidRequest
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
    return Path(os.path.realpath(os.path.expanduser(path)))
