"""Worker tasks that give one picture to someone who is waiting: a query or a preview."""

import hashlib
import io
import os
import stat
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar, cast

import numpy as np
from PIL import Image

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging import video
from imagehash_app.imaging.decode import decode
from imagehash_app.imaging.file_system import cause_of, is_placeholder, native
from imagehash_app.imaging.walk import Stamp, file_stamp, icloud_stub
from imagehash_app.library.workers.child import keep_alive
from imagehash_app.store.contents import ContentFile

_Pixels = TypeVar("_Pixels")

THUMBNAIL_QUALITY = 80

CHANGED = "The file has changed since it was indexed."
_DIGEST_BLOCK_BYTES = 1 << 18
_MOST_PASSES = 8
_SAME_PIXELS_GAP = 3  # Levels of 255.


def open_local(path: bytes | Path) -> BinaryIO:
    path = native(os.fsencode(path))
    is_stub = not os.path.exists(path) and os.path.exists(icloud_stub(path))
    if is_stub or is_placeholder(status := os.stat(path)):
        raise OSError(0, "It is in the cloud and has not been downloaded")
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "It is a folder" if stat.S_ISDIR(status.st_mode) else "It is not a file")
    return open(path, "rb")


def digest_of(file: BinaryIO) -> bytes:
    """A film on a slow drive takes many minutes, which is no hang."""
    file.seek(0)
    digest = hashlib.sha256()
    while block := file.read(_DIGEST_BLOCK_BYTES):
        digest.update(block)
        keep_alive()
    return digest.digest()


def kept_alive(file: BinaryIO) -> BinaryIO:
    """For a decoder that may be slow: each read shows that it has not hung, unless it has gone
    through the whole file several times."""
    return cast(BinaryIO, _KeptAlive(file))


class _KeptAlive:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._credit = _MOST_PASSES * os.fstat(file.fileno()).st_size

    def __getattr__(self, name: str) -> object:
        return getattr(self._file, name)

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size)
        self._credit -= len(data)
        if data and self._credit > 0:
            keep_alive()
        return data


def has_stamp(file: BinaryIO, stamp: Stamp) -> bool:
    """A file that has just come back from the trash has no known mtime."""
    size, mtime_ns = file_stamp(os.fstat(file.fileno()))
    return stamp in ((size, mtime_ns), (size, None))


def reason_for(error: OSError) -> str:
    return f"{cause_of(error)}."


def as_thumbnail(pixels: Image.Image) -> bytes:
    jpeg = io.BytesIO()
    pixels.save(jpeg, "JPEG", quality=THUMBNAIL_QUALITY)
    return jpeg.getvalue()


def from_thumbnail(jpeg: bytes) -> Image.Image:
    return decode(io.BytesIO(jpeg)).pixels


def have_same_pixels(first: Image.Image | None, second: Image.Image | None) -> bool:
    """For two thumbnails, but for the rounding in which releases differ."""
    if not (first and second and first.size == second.size):
        return False
    return np.abs(np.asarray(first, np.int16) - np.asarray(second)).max() <= _SAME_PIXELS_GAP


def read_picture(source: Path | bytes, longest_side: int) -> tuple[Image.Image, bytes]:
    """The pixels and digest of a file, or of a file's bytes."""
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else open_local(source) as file:
            return decode(file, longest_side).pixels, digest_of(file)
    except OSError as error:
        raise UnreadableImage(reason_for(error)) from error


def read_file(decoder: Callable[[BinaryIO, int], _Pixels], path: Path, side: int) -> _Pixels:
    try:
        with open_local(path) as file:
            return decoder(file, side)
    except OSError as error:
        raise UnreadableImage(reason_for(error)) from error


def read_source(source: ContentFile, longest_side: int) -> Image.Image:
    """A picture or a frame, if its file is still the one that was indexed. A video is too large
    to digest for each frame, so its size and mtime vouch for it."""
    path = Path(os.fsdecode(source.path))
    if source.time is not None:
        return read_file(partial(_frame_in, source.stamp, source.time), path, longest_side)
    pixels, digest = read_picture(path, longest_side)
    if digest != source.digest:
        raise UnreadableImage(CHANGED)
    return pixels


def _frame_in(stamp: Stamp, time: float, file: BinaryIO, longest_side: int) -> Image.Image:
    if not has_stamp(file, stamp):
        raise UnreadableImage(CHANGED)
    return video.frame_at(kept_alive(file), time, longest_side).pixels


def read_poster(path: Path) -> Image.Image:
    return read_file(lambda file, _: video.poster(kept_alive(file)).pixels, path, 0)
