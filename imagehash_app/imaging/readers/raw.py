"""Camera RAW: the embedded preview if it is large enough, else a half-size development."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from typing import TYPE_CHECKING, BinaryIO

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.metadata.containers import read_record
from imagehash_app.imaging.metadata.exif import SIDEWAYS, Capture, capture_in, orientation_in
from imagehash_app.imaging.readers import jpeg
from imagehash_app.imaging.readers.base import CUT_SHORT, DecodeRequest, Frame

if TYPE_CHECKING:
    from rawpy import RawPy

_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)
_AMPLE_PREVIEW = 1024
"""A preview this long serves any request: the camera's rendering is better, and far faster."""
_LEAST_STAND_IN = 640
"""A smaller JPEG inside a RAW file is an icon, or one tile of a picture."""


class UnknownRaw(UnreadableImage):
    """LibRaw does not recognise the file."""


def read(file: BinaryIO, request: DecodeRequest) -> Frame:
    """Cameras and compressions that are newer than LibRaw still embed an ordinary JPEG."""
    try:
        return read_known(file, request)
    except UnknownRaw:
        file.seek(0)
        data = file.read()
        preview = _largest_jpeg(data, request)
        if preview is None:
            raise
    return _with_preview(preview, preview.size, orientation_in(read_record(file)))


def read_known(file: BinaryIO, request: DecodeRequest) -> Frame:
    import rawpy

    file.seek(0)
    data = file.read()
    try:
        with rawpy.RawPy() as raw:
            raw.open_buffer(BytesIO(data))
            return _read_opened(raw, request)
    except rawpy.LibRawError as error:
        raise UnknownRaw("The RAW file is damaged, or its camera is not supported.") from error


def _read_opened(raw: RawPy, request: DecodeRequest) -> Frame:
    size = raw.sizes.width, raw.sizes.height
    orientation = _ORIENTATION_OF_FLIP[raw.sizes.flip]
    request.admit(size, held=(0, 0))
    preview = _preview(raw, request)
    if preview and max(preview.size) >= min(request.least_side, _AMPLE_PREVIEW):
        return _with_preview(preview, size, orientation)
    request.admit(size)
    pixels = raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0)
    capture = preview.capture if preview else Capture()
    return Frame(Image.fromarray(pixels.squeeze()), size, orientation, "RAW", capture=capture)


def _preview(raw: RawPy, request: DecodeRequest) -> Frame | None:
    """None if it is missing or damaged."""
    import rawpy

    with suppress(rawpy.LibRawError, OSError, SyntaxError, UnreadableImage):
        data = raw.extract_thumb().data
        if isinstance(data, bytes):
            return _whole_jpeg(data, request)
        image = Image.fromarray(data.squeeze())
        return Frame(image, image.size, 1, "RAW")
    return None


def _whole_jpeg(data: bytes, request: DecodeRequest) -> Frame:
    """Part of a preview is no stand-in: the sensor data, or another preview, may be whole."""
    frame = jpeg.read(BytesIO(data), request)
    if frame.damaged:
        raise UnreadableImage(CUT_SHORT)
    record = read_record(BytesIO(data))
    capture = capture_in(record)
    # Unless a JPEG starts with EXIF, LibRaw puts its own first, with 1970 for an unknown date.
    if capture.taken and capture.taken.year <= 1970:
        capture = replace(capture, taken=None)
    return replace(frame, orientation=orientation_in(record), capture=capture)


def _with_preview(preview: Frame, size: tuple[int, int], orientation: int) -> Frame:
    """A preview lies like the sensor, unless its shape shows that it was stored upright."""
    if orientation == 1:
        orientation = preview.orientation
    if orientation in SIDEWAYS and (size[0] - size[1]) * (preview.size[0] - preview.size[1]) < 0:
        size, orientation = size[::-1], 1
    return replace(preview, size=size, orientation=orientation, format="RAW")


def _largest_jpeg(data: bytes, request: DecodeRequest) -> Frame | None:
    file = BytesIO(data)
    sides = {}
    for start in re.finditer(rb"\xff\xd8\xff[\xc0-\xc4\xdb\xdd\xe0-\xef\xfe]", data):
        with suppress(Exception):  # Sensor data has these bytes by chance.
            sides[start.start()] = max(_jpeg_size(file, start.start()))
    for offset in sorted(sides, key=sides.__getitem__, reverse=True):
        if sides[offset] >= _LEAST_STAND_IN:
            with suppress(OSError, SyntaxError, UnreadableImage):
                return _whole_jpeg(data[offset:], request)
    return None


def _jpeg_size(file: BinaryIO, offset: int) -> tuple[int, int]:
    file.seek(offset)
    return JpegImageFile(file).size
