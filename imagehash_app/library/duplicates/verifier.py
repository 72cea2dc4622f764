"""Compares two files by their pixels."""

from contextlib import suppress
from datetime import timedelta
from functools import lru_cache, partial
from importlib import import_module
from pathlib import Path

import numpy as np
from PIL import Image

from imagehash_app.errors import LibraryError, UnreadableImage
from imagehash_app.imaging.decode import WORKING_SIZE
from imagehash_app.library.duplicates.keepers import File
from imagehash_app.library.duplicates.visitors import Visitors
from imagehash_app.library.workers.pictures import (
    as_thumbnail,
    from_thumbnail,
    open_local,
    read_picture,
)
from imagehash_app.library.workspace import Workspace
from imagehash_app.search.duplicates.sameness import (
    MOST_ALLOWED,
    Difference,
    difference,
    same_shape,
)

# Time zones differ by a quarter of an hour or more, so a smaller gap is no corrected clock.
LEAST_CLOCK_CORRECTION = timedelta(minutes=15)
LEAST_DECODED_SIZE = 256
JPEG_BLOCK = 8
CLOSE_SIZE = 2048
DOCUMENT_BLANK_SHARE = 0.25
# The formats that may hold several frames, with the names of Pillow's plugins for them.
_PLUGINS = {"GIF": "Gif", "TIFF": "Tiff", "PNG": "Png", "WEBP": "WebP", "AVIF": "Avif"}


class Verifier:
    def __init__(self, workspace: Workspace, visitors: Visitors) -> None:
        self._workspace = workspace
        self._visitors = visitors
        self._thumbnail = lru_cache(maxsize=64)(self._read_thumbnail)
        self._close_up = lru_cache(maxsize=2)(partial(self._read, longest_side=CLOSE_SIZE))

    def matches(self, keeper: File, other: File) -> bool:
        """A file whose pixels cannot be had matches nothing."""
        pair = keeper, other
        if _are_two_exposures(*pair) or not same_shape(*(np.array(f.dimensions) for f in pair)):
            return False
        first, second = map(self._thumbnail, pair)
        if first is None or second is None:
            return False
        seen = difference(first, second, _slack(pair, LEAST_DECODED_SIZE))
        may_hold_text = seen.blank >= DOCUMENT_BLANK_SHARE and not keeper.info.camera
        if may_hold_text and seen.worst <= MOST_ALLOWED:
            seen = self._seen_closely(pair) or seen
        return seen.is_only_noise and not any(map(self._hides_frames, pair))

    def _hides_frames(self, file: File) -> bool:
        """Two scanned documents may share a cover page. Offline, the format must decide."""
        if file.info.format not in _PLUGINS:
            return False
        if file.status is None:
            return file.info.format in ("GIF", "TIFF")
        with suppress(UnreadableImage):
            return self._workspace.decode(may_have_more_frames, file.info.path, file.info.format)
        return True

    def _seen_closely(self, pair: tuple[File, File]) -> Difference | None:
        """A thumbnail cannot show one changed word of a screenshot, and turns small print into
        moiré. None for small files, and for those that cannot be read now."""
        if any(max(file.dimensions) < 2 * LEAST_DECODED_SIZE for file in pair):
            return None
        first, second = map(self._close_up, pair)
        if first is None or second is None:
            return None
        return difference(first, second, _slack(pair, CLOSE_SIZE))

    def _read_thumbnail(self, file: File) -> Image.Image | None:
        cache = self._visitors.thumbnails if file.info.id < 0 else self._workspace.thumbnails
        jpeg = cache.get(file.info.digest)
        if jpeg is None:
            if (pixels := self._read(file, WORKING_SIZE)) is None:
                return None
            jpeg = as_thumbnail(pixels)
            with suppress(LibraryError):  # A full disk only makes the next search slower.
                cache.put({file.info.digest: jpeg})
        return from_thumbnail(jpeg)

    def _read(self, file: File, longest_side: int) -> Image.Image | None:
        """None unless the file still holds what was indexed."""
        if file.status is None:
            return None
        with suppress(UnreadableImage):
            pixels, digest = self._workspace.decode(read_picture, file.info.path, longest_side)
            if digest == file.info.digest:
                return pixels
        return None


def _are_two_exposures(one: File, other: File) -> bool:
    """Frames from a tripod can differ by less than compression does, but their times differ."""
    if not (one.taken and other.taken):
        return False
    return timedelta(0) < abs(one.taken - other.taken) < LEAST_CLOCK_CORRECTION


def _slack(pair: tuple[File, File], least_size: int) -> float:
    """A JPEG that is decoded at a reduced scale is padded to a whole pixel of that scale."""
    is_padded = any(
        max(file.dimensions) >= 2 * least_size
        and any(side % JPEG_BLOCK for side in file.dimensions)
        for file in pair
        if file.info.format in ("JPEG", "RAW")
    )
    return is_padded / least_size


def may_have_more_frames(path: Path, kind: str) -> bool:
    """A worker's task. It is also true of a file whose frames cannot be counted."""
    plugin = _PLUGINS[kind]
    opener = getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")
    try:
        with open_local(path) as file:
            return bool(opener(file).is_animated)
    except Exception:  # Decoders raise nearly every type on damaged input.
        return True
