"""Compares two files by their pixels."""

from contextlib import suppress
from datetime import timedelta
from functools import lru_cache

import numpy as np
from PIL import Image

from imagehash_app.errors import UnreadableImage
from imagehash_app.library.duplicate_search.keepers import File
from imagehash_app.library.duplicate_search.visitors import Visitors
from imagehash_app.library.images import Images
from imagehash_app.library.pictures import from_thumbnail
from imagehash_app.library.workspace import Workspace
from imagehash_app.search.sameness import same_picture, same_shape

# Time zones differ by a quarter of an hour or more, so a smaller gap is no corrected clock.
LEAST_CLOCK_CORRECTION = timedelta(minutes=15)


class Verifier:
    def __init__(self, workspace: Workspace, visitors: Visitors) -> None:
        self._workspace = workspace
        self._visitors = visitors
        self._thumbnail = lru_cache(maxsize=32)(self._read_thumbnail)

    def matches(self, keeper: File, other: File) -> bool:
        """A file whose pixels cannot be had matches nothing."""
        if _are_two_exposures(keeper, other):
            return False
        if not same_shape(np.array(keeper.dimensions), np.array(other.dimensions)):
            return False
        first, second = self._thumbnail(keeper), self._thumbnail(other)
        return first is not None and second is not None and same_picture(first, second)

    def _read_thumbnail(self, file: File) -> Image.Image | None:
        cache = self._visitors.thumbnails if file.info.id < 0 else self._workspace.thumbnails
        with suppress(UnreadableImage):
            jpeg = cache.get(file.info.digest) or Images(self._workspace).thumbnail(file.info.id)
            return from_thumbnail(jpeg)
        return None


def _are_two_exposures(one: File, other: File) -> bool:
    """Frames from a tripod can differ by less than compression does, but their times differ."""
    if not (one.taken and other.taken):
        return False
    return timedelta(0) < abs(one.taken - other.taken) < LEAST_CLOCK_CORRECTION
