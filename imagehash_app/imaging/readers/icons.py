"""The largest picture in an icon or a cursor."""

import struct
from dataclasses import replace
from io import BytesIO
from typing import BinaryIO

from PIL import Image

from imagehash_app.imaging.readers import png
from imagehash_app.imaging.readers.base import DecodeRequest, Frame, bare_frame, exactly, load

_DIRECTORY = struct.Struct("<2xHH")
_ENTRY = struct.Struct("<6xHII")
_CURSOR = 2
_PNG = b"\x89PNG"


def read_ico(file: BinaryIO, request: DecodeRequest) -> Frame:
    """Each picture's own header is asked. The directory cannot tell sizes over 256, and a
    cursor's has no depths. Pillow would also take the poorest of those with one size."""
    kind, count = _DIRECTORY.unpack(exactly(file, _DIRECTORY.size))
    entries = _ENTRY.iter_unpack(exactly(file, count * _ENTRY.size))
    pictures = [(*_shape(file, start), start, length) for _, length, start in entries]
    size, bits, start, length = max(pictures, key=lambda each: (each[0][0] * each[0][1], each[1]))
    request.admit(size)
    file.seek(0)
    data = file.read()[start : start + length]
    frame = png.read(BytesIO(data), request) if data.startswith(_PNG) else _bitmap(data, bits)
    return replace(frame, format="CUR" if kind == _CURSOR else "ICO")


def _shape(file: BinaryIO, start: int) -> tuple[tuple[int, int], int]:
    """A picture's size and depth."""
    file.seek(start)
    head = exactly(file, 24)
    if head.startswith(_PNG):
        return struct.unpack(">16xII", head), 32
    width, height_with_mask, bits = struct.unpack("<4xII2xH8x", head)
    return (width, height_with_mask // 2), bits


def _bitmap(data: bytes, bits: int) -> Frame:
    image = _as_only_entry(data, bits)
    if bits == 32 and image.getchannel("A").getbbox() is None:  # Older ones use only their mask.
        image = _as_only_entry(data, 24)
    return bare_frame(image, "ICO")


def _as_only_entry(data: bytes, bits: int) -> Image.Image:
    from PIL.IcoImagePlugin import IcoFile

    directory = _DIRECTORY.pack(1, 1) + _ENTRY.pack(bits, len(data), _DIRECTORY.size + _ENTRY.size)
    return IcoFile(BytesIO(directory + data)).frame(0)


def read_icns(file: BinaryIO, request: DecodeRequest) -> Frame:
    from PIL.IcnsImagePlugin import IcnsFile

    return replace(load(IcnsFile(file).getimage(), request), format="ICNS")
