"""Settings of the interpreter that keep the window smooth and small while threads work."""

import ctypes
import gc
import platform
import sys

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from imagehash_app.library.workers.pool import usable_cores

_SWITCH_SECONDS = 0.0005
_M_ARENA_MAX = -8  # From glibc's malloc.h.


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
