"""The only decoder: an image file in, a small upright sRGB picture out."""

import errno
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import BinaryIO, TypeVar

from PIL import Image

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging import colour
from imagehash_app.imaging.metadata.annotations import Annotations, embedded_annotations
from imagehash_app.imaging.metadata.exif import SIDEWAYS, orientation_of
from imagehash_app.imaging.readers import reader_for
from imagehash_app.imaging.readers.base import (
    CUT_SHORT,
    TOO_LARGE,
    DecodeRequest,
    Frame,
    LargeImage,
    lift_pillow_limit,
)

__all__ = ["DETAIL_SIZE", "WORKING_SIZE", "LargeImage", "Picture", "decode", "normalise", "shrunk"]

T = TypeVar("T")

WORKING_SIZE = 384
DETAIL_SIZE = 4096
"""Enough to cut parts from, and to tell look-alikes apart."""
_LEAST_WORKING_SIZE = 256
"""Enough for every descriptor, and often reached at half the decoding scale."""

TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True, eq=False)
class Picture:
    """``pixels`` is reduced; ``width`` and ``height`` are the upright image's full size."""

    pixels: Image.Image
    width: int
    height: int
    format: str
    taken: datetime | None
    camera: str
    damaged: bool = False
    annotations: Annotations | None = None
    """What the file says, if it was read with the pixels."""


def decode(file: BinaryIO, longest_side: int = WORKING_SIZE, allow_large: bool = True) -> Picture:
    """Read the first frame of a seekable file, whose content picks the decoder.

    Raises ``UnreadableImage`` for any fault of the content, and ``OSError`` if the file cannot
    be read. Without ``allow_large``, raises ``LargeImage`` rather than hold over 50 MP.
    """
    may_use_preview = longest_side == WORKING_SIZE
    request = DecodeRequest(
        _LEAST_WORKING_SIZE if may_use_preview else longest_side, allow_large, may_use_preview
    )
    return read_frame(file, request, lambda frame: _picture(frame, file, longest_side))


def decode_with_alpha(file: BinaryIO, longest_side: int) -> tuple[Image.Image, Image.Image | None]:
    """The pixels that ``decode`` gives, on their ground, and their alpha unless they are opaque."""

    def finish(frame: Frame) -> tuple[Image.Image, Image.Image | None]:
        pixels = _finish(frame.image, frame.orientation, longest_side)
        alpha = colour.alpha_of(frame.image)
        return pixels, alpha and _upright(shrunk(alpha, longest_side), frame.orientation)

    return read_frame(file, DecodeRequest(longest_side, allow_large=True), finish)


def decode_cut_out(file: BinaryIO, longest_side: int) -> Image.Image:
    """For another program: "RGBA" on no ground if the picture is transparent, and else "RGB"."""

    def finish(frame: Frame) -> Image.Image:
        if not (alpha := colour.alpha_of(frame.image)):
            return _finish(frame.image, frame.orientation, longest_side)
        pixels = _finish(colour.without_alpha(frame.image), frame.orientation, longest_side)
        pixels.putalpha(_upright(shrunk(alpha, longest_side), frame.orientation))
        return pixels

    return read_frame(file, DecodeRequest(longest_side, allow_large=True), finish)


def read_frame(file: BinaryIO, request: DecodeRequest, finish: Callable[[Frame], T]) -> T:
    """What ``finish`` makes of the first frame. Its faults are explained like the decoder's."""
    file.seek(0)
    kind, read = reader_for(file.read(32))
    file.seek(0)
    # JPEG needs no lift, and thumbnails are all that is decoded in the process of a user's script.
    if kind != "JPEG":
        lift_pillow_limit()
    try:
        return finish(read(file, request))
    except (UnreadableImage, LargeImage, ImportError):
        raise
    except Exception as error:  # Decoders raise nearly every type on damaged input.
        if _is_io_error(error):
            raise
        raise UnreadableImage(_explain(error, kind)) from error


def _picture(frame: Frame, file: BinaryIO, longest_side: int) -> Picture:
    pixels = _finish(frame.image, frame.orientation, longest_side)
    width, height = frame.size[::-1] if frame.orientation in SIDEWAYS else frame.size
    said = embedded_annotations(file)
    capture = said.capture.completed(frame.capture)
    facts = frame.format, capture.taken, capture.camera, frame.damaged
    return Picture(pixels, width, height, *facts, said)


def normalise(image: Image.Image, longest_side: int = WORKING_SIZE) -> Image.Image:
    """A reduced, upright sRGB copy of an image that is already in memory."""
    if 0 in image.size:
        raise UnreadableImage("The image has no pixels.")
    image.load()
    return _finish(image, orientation_of(image), longest_side)


def _finish(image: Image.Image, orientation: int, longest_side: int) -> Image.Image:
    small = shrunk(colour.flatten(image), longest_side)
    pixels = colour.to_srgb(small, image.info)
    pixels.info = {}  # The profile and the orientation must not be applied twice.
    return _upright(pixels, orientation)


def _upright(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(TURNS[orientation]) if orientation in TURNS else image


def shrunk(image: Image.Image, longest_side: int) -> Image.Image:
    scale = longest_side / max(image.size)
    if scale >= 1:
        return image
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    # When shrinking, this filter is about as sharp as the bicubic one, at half the cost.
    return image.resize(size, Image.Resampling.HAMMING, reducing_gap=2.0)


def _is_io_error(error: Exception) -> bool:
    """Pillow's own OSErrors have no number, and EINVAL is a seek to a nonsensical offset."""
    return isinstance(error, OSError) and error.errno not in (None, errno.EINVAL)


def _explain(error: Exception, kind: str) -> str:
    if isinstance(error, Image.DecompressionBombError):
        return TOO_LARGE
    if isinstance(error, MemoryError):
        return "There is not enough memory to decode the image."
    if isinstance(error, EOFError) or "truncated" in str(error).lower():
        return CUT_SHORT
    return f"The {kind} data is damaged, or of a kind that is not supported."
