"""HEIF in its two kinds, HEIC and AVIF. Each decoder loads on first use."""

import struct
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from typing import BinaryIO

from imagehash_app.imaging.file_bytes import FileBytes
from imagehash_app.imaging.readers.base import MAX_PIXELS, DecodeRequest, Frame, load

LEAST_PREVIEW_SIDE = 1024
"""Shrinking from here hides a preview's own compression. A phone's 320 pixels do not serve."""

_VERSION_AND_FLAGS = 4


def read_heic(file: BinaryIO, request: DecodeRequest) -> Frame:
    from pillow_heif import HeifImageFile

    # HEVC has no reduced scale: the plugin's draft is another picture, the embedded preview.
    least_side = LEAST_PREVIEW_SIDE if request.may_use_preview else MAX_PIXELS
    # Read here, because the plugin would report a failing disk as damaged content.
    return load(HeifImageFile(BytesIO(file.read())), replace(request, least_side=least_side))


def read_avif(file: BinaryIO, request: DecodeRequest) -> Frame:
    """With the two properties of the picture that Pillow leaves out: colour codes and crop."""
    from PIL.AvifImagePlugin import AvifImageFile

    data = file.read()
    properties: dict[bytes, bytes] = {}
    # An animation needs no still picture, and the decoder is the judge of damage.
    with suppress(KeyError, IndexError, struct.error):
        properties = _primary_properties(FileBytes(BytesIO(data)))
    if b"ispe" in properties:  # libavif would report a picture past the limit as damaged.
        request.admit(struct.unpack_from(">4xII", properties[b"ispe"]))
    frame = load(AvifImageFile(BytesIO(data)), request)
    if b"nclx" in properties:
        primaries, transfer = struct.unpack_from(">4xHH", properties[b"nclx"])
        frame.image.info["nclx_profile"] = {
            "color_primaries": primaries,
            "transfer_characteristics": transfer,
        }
    return _cropped(frame, properties[b"clap"]) if b"clap" in properties else frame


def _cropped(frame: Frame, aperture: bytes) -> Frame:
    """Four fractions: the size, and the centre's offset. A crop that does not fit is ignored."""
    numbers = struct.unpack_from(">IIIIiIiI", aperture)
    if 0 in numbers[1::2]:
        return frame
    width, height, across, down = (numbers[i] / numbers[i + 1] for i in range(0, 8, 2))
    spare_width, spare_height = frame.size[0] - width, frame.size[1] - height
    left, top = int(spare_width / 2 + across), int(spare_height / 2 + down)
    if min(width, height) < 1 or not (0 <= left <= spare_width and 0 <= top <= spare_height):
        return frame
    image = frame.image.crop((left, top, left + int(width), top + int(height)))
    return replace(frame, image=image, size=image.size)


def _primary_properties(file: FileBytes) -> dict[bytes, bytes]:
    """Those of the main picture, by kind. Its alpha, thumbnail and gain map have their own."""
    start, end = file.boxes_by_name(0, file.size)[b"meta"]
    meta = file.boxes_by_name(start + _VERSION_AND_FLAGS, end)
    tables = file.boxes_by_name(*meta[b"iprp"])
    listed = [
        (kind, file.between(first, last)) for kind, first, last in file.boxes(*tables[b"ipco"])
    ]
    primary = int.from_bytes(file.between(*meta[b"pitm"])[_VERSION_AND_FLAGS:])
    numbers = _property_numbers(file.between(*tables[b"ipma"]), primary)
    chosen = (listed[number - 1] for number in numbers)
    return {content[:4] if kind == b"colr" else kind: content for kind, content in chosen}


def _property_numbers(associations: bytes, item: int) -> list[int]:
    """Where an item's properties are in the list, from 1. The top bit only means “essential”."""
    version, flags, entries = struct.unpack_from(">B2xBI", associations)
    entry = struct.Struct(">IB" if version else ">HB")
    code, mask = ("H", 0x7FFF) if flags & 1 else ("B", 0x7F)
    position = 8
    for _ in range(entries):
        owner, count = entry.unpack_from(associations, position)
        layout = f">{count}{code}"
        numbers = struct.unpack_from(layout, associations, position + entry.size)
        if owner == item:
            return [number & mask for number in numbers if number & mask]
        position += entry.size + struct.calcsize(layout)
    return []
