"""The app's own folders. ``IMAGEHASH_APP_HOME`` gathers them all in one."""

import os
from pathlib import Path
from typing import Literal

from platformdirs import PlatformDirs

_PLATFORM = PlatformDirs("imagehash-app", appauthor=False)


def user_folder(kind: Literal["data", "cache", "config", "log"]) -> Path:
    home = os.environ.get("IMAGEHASH_APP_HOME")
    return Path(home, kind) if home else getattr(_PLATFORM, f"user_{kind}_path")
