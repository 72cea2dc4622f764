"""Putting a change of labels on the undo stack."""

from collections.abc import Iterable

from imagehash_app.gui.undo import Step
from imagehash_app.library.labels.labels import Undo
from imagehash_app.library.library import Library

_LONGEST_NAME = 32


def reversal(library: Library, token: Undo) -> Step | None:
    return _step(library, token) if token.images else None


def _step(library: Library, token: Undo) -> Step:
    return lambda: _step(library, library.labels.undo(token))


def quoted(labels: Iterable[str]) -> str:
    """Labels as they stand in a menu or a sentence."""
    return ", ".join(
        f"“{label}”" if len(label) <= _LONGEST_NAME else f"“{label[:_LONGEST_NAME]}…”"
        for label in labels
    )
