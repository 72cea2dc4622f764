"""PNG, including those that Pillow refuses for a chunk which holds no pixels."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO, TypeVar

from PIL import Image, PngImagePlugin

from imagehash_app.imaging.file_bytes import FileBytes
from imagehash_app.imaging.metadata.containers import png_chunks, png_text
from imagehash_app.imaging.readers.base import DecodeRequest, Frame, load

T = TypeVar("T")

_ESSENTIAL = (b"IHDR", b"PLTE", b"IDAT", b"fdAT")
_KEPT_UNCHECKED = (b"tRNS", b"acTL", b"fcTL", b"eXIf")
_TEXTS = (b"tEXt", b"zTXt", b"iTXt")
_TEXTS_WITH_ORIENTATION = (b"XML:com.adobe.xmp", b"Raw profile type exif")


def read(file: BinaryIO, request: DecodeRequest) -> Frame:
    return using(file, lambda image: load(image, request))


def using(file: BinaryIO, use: Callable[[Image.Image], T]) -> T:
    """What ``use`` makes of the opened image. A chunk after the pixels fails only as they load."""
    try:
        return use(PngImagePlugin.PngImageFile(file))
    except (SyntaxError, ValueError):
        return use(_stripped(file))


def _stripped(file: BinaryIO) -> Image.Image:
    """The picture, with only the chunks that decide how it looks."""
    file.seek(0)
    data = file.read()
    kept = [data[:8]]
    packed: dict[str, tuple[bytes, bytes]] = {}
    for name, start, length in png_chunks(FileBytes(BytesIO(data))):
        if name in _ESSENTIAL:
            kept.append(data[start - 8 : start + length + 4])
        elif name in _KEPT_UNCHECKED:
            kept.append(_chunk(name, data[start : start + length]))
        elif name == b"iCCP" or name in _TEXTS:
            key, _, body = data[start : start + length].partition(b"\0")
            if name == b"iCCP":
                packed["icc_profile"] = b"zTXt", body
            elif key in _TEXTS_WITH_ORIENTATION:
                packed[key.decode()] = name, body
    image = PngImagePlugin.PngImageFile(BytesIO(b"".join([*kept, _chunk(b"IEND", b"")])))
    for field, (name, body) in packed.items():
        with suppress(zlib.error):  # Compressed data has a checksum of its own.
            value = png_text(name, body)
            image.info[field] = value if field == "icc_profile" else value.decode("latin-1")
    return image


def _chunk(name: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4)
