"""How long calls report their progress, and how they are cancelled."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """``done`` of ``total`` steps of a stage. A total of 0 means that it is not known yet."""

    stage: str
    done: int = 0
    total: int = 0


ProgressCallback = Callable[[Progress], None]
"""Called often during long work. Whatever it raises stops the work and reaches the caller."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that it watches."""


def ignore_progress(progress: Progress) -> None:
    """The callback of callers who neither watch nor cancel."""
