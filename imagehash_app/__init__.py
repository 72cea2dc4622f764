"""Image search with binary codes learned from your own library.

The names in ``__all__`` are the public API. They load on first use, so that importing the
package costs neither Qt nor scikit-learn.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "LPH": "hashing.lph",
    "STPH": "hashing.stph",
    "AppError": "errors",
    "Gist": "descriptors.gist",
    "HammingIndex": "matching.hamming",
    "Library": "library.library",
}

__all__ = ["LPH", "STPH", "AppError", "Gist", "HammingIndex", "Library"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
