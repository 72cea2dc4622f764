"""The files that a command on some tiles acts on."""

from collections.abc import Sequence

from imagehash_app.library.app_library import AppLibrary


def files_of(library: AppLibrary, tile_ids: Sequence[int]) -> Sequence[int]:
    """Image ids. It is never called on the GUI thread, so it may read the library."""
    return tile_ids
