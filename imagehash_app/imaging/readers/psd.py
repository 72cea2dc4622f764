"""The composite picture that Photoshop stores after its layers.

Pillow's plugin refuses 16-bit and large documents, and takes a saved selection for transparency.
"""

import os
import struct
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageChops

from imagehash_app.imaging.colour import to_8_bits
from imagehash_app.imaging.file_bytes import photoshop_resources
from imagehash_app.imaging.readers.base import DecodeRequest, Frame, exactly

_HEADER = struct.Struct(">4xH6xHIIHH")
_MODES = {0: "L", 1: "L", 2: "P", 3: "RGB", 4: "CMYK", 7: "L", 8: "L", 9: "LAB"}
_SAMPLE_TYPES = {8: "u1", 16: ">u2", 32: ">f4"}
_DECODERS = {0: "raw", 1: "packbits"}
_LARGE_DOCUMENT = 2
_ICC_PROFILE = 1039


def read(file: BinaryIO, request: DecodeRequest) -> Frame:
    version, channels, height, width, depth, colour_mode = _HEADER.unpack(file.read(_HEADER.size))
    size = width, height
    request.admit(size)
    widening = 2 if version == _LARGE_DOCUMENT else 1
    palette = file.read(_number(file, 4))
    resources = dict(photoshop_resources(file.read(_number(file, 4))))
    is_transparent = _pass_layers(file, 4 * widening)
    decoder = _DECODERS[_number(file, 2)]

    mode = _MODES[colour_mode]
    colours = Image.getmodebands(mode)
    # Further channels are saved selections. Other modes are left on the composite's own white.
    has_alpha = is_transparent and channels > colours and mode in ("L", "RGB")
    row_bytes = (width * depth + 7) // 8
    lengths = [row_bytes * height] * channels
    if decoder == "packbits":
        row_lengths = np.frombuffer(
            file.read(2 * widening * channels * height), f">u{2 * widening}"
        )
        lengths = row_lengths.reshape(channels, height).sum(axis=1).tolist()
    planes = [
        Image.frombytes("L", (row_bytes, height), exactly(file, length), decoder, "L")
        for length in lengths[: colours + has_alpha]
    ]
    bands = _bands(planes, size, depth)
    image = _off_white(mode, bands) if has_alpha else _merge(mode, bands, palette)
    image.info["icc_profile"] = resources.get(_ICC_PROFILE)
    return Frame(image, size, 1, "PSD")


def _pass_layers(file: BinaryIO, length_bytes: int) -> bool:
    """Returns whether the composite has transparency, which a negative count of layers says."""
    length = _number(file, length_bytes)
    head = file.read(min(length, length_bytes + 2))
    file.seek(length - len(head), os.SEEK_CUR)
    return any(head[:length_bytes]) and int.from_bytes(head[length_bytes:], signed=True) < 0


def _off_white(mode: str, bands: list[Image.Image]) -> Image.Image:
    """The composite is blended with white, so its negative is premultiplied by its alpha."""
    *colours, alpha = bands
    negative = Image.merge(f"{mode}a", [*map(ImageChops.invert, colours), alpha])
    straight = negative.convert(f"{mode}A").split()[:-1]
    return Image.merge(f"{mode}A", [*map(ImageChops.invert, straight), alpha])


def _bands(planes: list[Image.Image], size: tuple[int, int], depth: int) -> list[Image.Image]:
    """8-bit bands from rows of stored bytes."""
    if depth == 8:
        return planes
    if depth == 1:
        return [Image.frombytes("1", size, planes[0].tobytes(), "raw", "1;I").convert("L")]
    samples = np.stack([np.asarray(plane).view(_SAMPLE_TYPES[depth]) for plane in planes])
    return [Image.fromarray(band) for band in to_8_bits(samples)]


def _merge(mode: str, bands: list[Image.Image], palette: bytes) -> Image.Image:
    if mode == "P":
        bands[0].putpalette(palette, "RGB;L")
        return bands[0]
    if mode == "CMYK":  # Stored with 0 for full ink.
        bands = [ImageChops.invert(band) for band in bands]
    return Image.merge(mode, bands)


def _number(file: BinaryIO, length: int) -> int:
    return int.from_bytes(exactly(file, length))
