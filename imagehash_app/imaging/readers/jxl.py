"""JPEG XL. Its plugin decodes as it opens, so the size is first read from the header here."""

from io import BytesIO
from typing import BinaryIO

import numpy as np

from imagehash_app.imaging.colour import to_8_bits
from imagehash_app.imaging.file_bytes import FileBytes
from imagehash_app.imaging.readers.base import DecodeRequest, Frame, load

_SIGNATURE = b"\xff\x0a"
_ASPECT_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def read(file: BinaryIO, request: DecodeRequest) -> Frame:
    data = file.read()
    start = _codestream_offset(data) + len(_SIGNATURE)
    request.admit(_size(data[start : start + 9]))

    from pillow_jxl.JpegXLImagePlugin import JXLImageFile

    image = JXLImageFile(BytesIO(data))
    if image.mode == "LA":
        image._data = _narrowed(image._data, count=2 * image.width * image.height)
    return load(image, request)


def _narrowed(samples: bytes, count: int) -> bytes:
    """The plugin brings deep colour to 8 bits, but leaves deep grey with alpha as it is."""
    if len(samples) == 2 * count:
        return (np.frombuffer(samples, np.uint16) >> 8).astype(np.uint8).tobytes()
    if len(samples) == 4 * count:
        return to_8_bits(np.frombuffer(samples, np.float32)).tobytes()
    return samples


def _codestream_offset(data: bytes) -> int:
    if data.startswith(_SIGNATURE):
        return 0
    for kind, start, _ in FileBytes(BytesIO(data)).boxes(0, len(data)):
        if kind in (b"jxlc", b"jxlp"):
            return start + (4 if kind == b"jxlp" else 0)  # A part starts with its number.
    raise ValueError("No box holds a codestream.")


def _size(header: bytes) -> tuple[int, int]:
    """The codestream's SizeHeader, whose fields are packed from the lowest bit up."""
    bits = int.from_bytes(header, "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def side() -> int:
        return 8 * (take(5) + 1) if in_eighths else take((9, 13, 18, 30)[take(2)]) + 1

    in_eighths = take(1)
    height = side()
    if ratio := take(3):
        across, down = _ASPECT_RATIOS[ratio - 1]
        return height * across // down, height
    return side(), height
