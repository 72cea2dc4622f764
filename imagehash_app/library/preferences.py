"""The user's settings for all libraries, shared by the window and the commands."""

import json
import logging
import os
from dataclasses import asdict, dataclass, fields
from functools import lru_cache
from pathlib import Path
from uuid import uuid4

from imagehash_app.errors import AppError, InvalidRequest
from imagehash_app.library import locations

MAX_WORKERS = 256


@dataclass(frozen=True)
class Preferences:
    """With no number of ``workers``, there is one for each core. A MB is 2**20 bytes."""

    workers: int | None = None
    thumbnail_cache_mb: int = 4096

    def __post_init__(self) -> None:
        workers, megabytes = self.workers, self.thumbnail_cache_mb
        if workers is not None and not (type(workers) is int and 1 <= workers <= MAX_WORKERS):
            raise InvalidRequest(f"The number of workers must be from 1 to {MAX_WORKERS}.")
        if not (type(megabytes) is int and megabytes >= 1):
            raise InvalidRequest("The thumbnail cache needs a whole number of MB, at least 1.")


def load() -> Preferences:
    """A file that cannot be used gives the defaults and a warning, so that no job stops for it."""
    path = _file()
    try:
        stored = json.loads(path.read_bytes())
        known = [field.name for field in fields(Preferences)]
        return Preferences(**{name: value for name, value in stored.items() if name in known})
    except FileNotFoundError:
        pass
    except AttributeError:
        _warn_once(path, "It is not a JSON object.")
    except (OSError, ValueError) as error:
        _warn_once(path, str(error))
    return Preferences()


def save(preferences: Preferences) -> None:
    path = _file()
    draft = path.with_suffix(f".{uuid4().hex}")  # So that no reader sees half a file.
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(json.dumps(asdict(preferences), indent=2) + "\n", encoding="utf-8")
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise AppError(f"{path} cannot be saved: {error.strerror}.") from error


def _file() -> Path:
    return locations.config_folder() / "preferences.json"


@lru_cache(maxsize=1)
def _warn_once(path: Path, cause: str) -> None:
    logging.getLogger(__name__).warning("%s is ignored. %s", path, cause)
