"""Setting up the process: its log file, and an interpreter tuned for a smooth window."""

import ctypes
import gc
import logging
import platform
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from imagehash_app.library import locations
from imagehash_app.library.workers.pool import usable_cores
from imagehash_app.user_folders import make_folders_private

_SWITCH_SECONDS = 0.0005
_M_ARENA_MAX = -8  # From glibc's malloc.h.


def log_file() -> Path:
    return locations.log_folder() / "imagehash-app.log"


def start_logging() -> None:
    try:
        make_folders_private()
        log_file().touch(0o600)
        handler = RotatingFileHandler(
            log_file(), maxBytes=2**20, backupCount=1, encoding="utf-8", errors="backslashreplace"
        )
    except OSError:
        return  # A full or read-only disk must not stop the window; errors go to stderr instead.
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
    logging.captureWarnings(True)


def tune_runtime() -> None:
    # Painting gives up the interpreter's lock many times, and waits this long for it each time.
    sys.setswitchinterval(_SWITCH_SECONDS)
    _spare_imports_from_collection()
    # BLAS threads spin while they wait for one another, so the window needs a core that they leave.
    threadpool_limits(max(1, usable_cores() - 1), "blas")
    if platform.libc_ver()[0] == "glibc":
        # By default each thread keeps the memory that it has freed, so their peaks add up.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _spare_imports_from_collection() -> None:
    """A full collection stops every thread, and most of it goes on modules, which never die.

    Whatever else is alive at an import is spared too: a small cost, since imports soon end.
    """
    modules = len(sys.modules)

    def freeze_after_imports(phase: str, _details: dict[str, int]) -> None:
        nonlocal modules
        if phase == "stop" and modules != len(sys.modules):
            modules = len(sys.modules)
            gc.freeze()

    gc.freeze()
    gc.callbacks.append(freeze_after_imports)
