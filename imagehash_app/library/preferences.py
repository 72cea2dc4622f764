"""The user's settings for all libraries, shared by the window and the commands."""

import json
import logging
import os
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from imagehash_app.errors import AppError, InvalidRequest
from imagehash_app.library import locations
from imagehash_app.library.drafts import draft_in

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
    """What cannot be used gives its default and a warning, so that no job stops for it."""
    path, preferences = _file(), Preferences()
    for name, value in _stored(path).items():
        try:
            preferences = replace(preferences, **{name: value})
        except TypeError:
            _warn_once(f"“{name}” in {path}", "There is no such preference.")
        except InvalidRequest as error:
            _warn_once(f"“{name}” in {path}", str(error))
    return preferences


def _stored(path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(path.read_bytes())
        if isinstance(stored, dict):
            return stored
        _warn_once(str(path), "It is not a JSON object.")
    except FileNotFoundError:
        pass
    except (OSError, ValueError) as error:
        _warn_once(str(path), str(error))
    return {}


def save(preferences: Preferences) -> None:
    path = _file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft_in(path.parent) as draft:  # So that no reader sees half a file.
            draft.touch(0o600)
            draft.write_text(json.dumps(asdict(preferences), indent=2) + "\n", encoding="utf-8")
            os.replace(draft, path)
    except OSError as error:
        raise AppError(f"{path} cannot be saved: {error.strerror}.") from error


def _file() -> Path:
    return locations.config_folder() / "preferences.json"


@cache
def _warn_once(subject: str, cause: str) -> None:
    logging.getLogger(__name__).warning("%s is ignored. %s", subject, cause)
