"""Camera RAW: the embedded preview if it is large enough, else a half-size development."""

from __future__ import annotations

from contextlib import suppress
from io import BytesIO
from typing import TYPE_CHECKING, BinaryIO

from PIL import Image

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.metadata import Capture, capture_in, capture_of
from imagehash_app.imaging.readers import jpeg
from imagehash_app.imaging.readers.base import Frame, Request

if TYPE_CHECKING:
    from rawpy import RawPy

_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)
_AMPLE_PREVIEW = 1024
"""A preview this long serves any request: the camera's rendering is better, and far faster."""


class UnknownRaw(UnreadableImage):
    """LibRaw does not recognise the file."""


def read(file: BinaryIO, request: Request) -> Frame:
    import rawpy

    file.seek(0)
    with rawpy.RawPy() as raw:
        try:
            raw.open_buffer(BytesIO(file.read()))
        except rawpy.LibRawError as error:
            raise UnknownRaw("The RAW file is damaged, or its camera is not supported.") from error
        size = raw.sizes.width, raw.sizes.height
        orientation = _ORIENTATION_OF_FLIP[raw.sizes.flip]
        request.admit(size, held=(0, 0))
        image = _preview(raw, request)
        capture = capture_in(file)
        if image and capture == Capture():
            capture = capture_of(image)
        if image is None or max(image.size) < min(request.least_side, _AMPLE_PREVIEW):
            request.admit(size)
            image = _develop(raw)
    return Frame(image, size, orientation, "RAW", capture)


def _preview(raw: RawPy, request: Request) -> Image.Image | None:
    """Unrotated, like the sensor. None if it is missing or damaged."""
    import rawpy

    with suppress(rawpy.LibRawError, OSError, SyntaxError, UnreadableImage):
        data = raw.extract_thumb().data
        if isinstance(data, bytes):
            return jpeg.read(BytesIO(data), request).image
        return Image.fromarray(data.squeeze())
    return None


def _develop(raw: RawPy) -> Image.Image:
    pixels = raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0)
    return Image.fromarray(pixels.squeeze())
