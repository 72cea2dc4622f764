"""The formats of games: TGA, DDS and QOI."""

import struct
from io import BytesIO
from typing import BinaryIO

import numpy as np
from PIL import Image

from imagehash_app.imaging.colour import to_8_bits
from imagehash_app.imaging.readers.base import DecodeRequest, Frame, bare_frame, exactly, load

TGA_HEADER = (
    rb"(.\0[\x02\x03\x0a\x0b].{5}|.\x01[\x01\x02\x09\x0a].{4}[\x0f\x10\x18\x20])"
    rb".{4}(?!\0\0)..(?!\0\0)..[\x01\x08\x0f\x10\x18\x20][\0-\x3f]"
)
"""TGA has no signature, so its kind, palette, size, depth and flags must all be valid."""

_TGA_PALETTE_DEPTH, _TGA_DEPTH, _TGA_FLAGS = 7, 16, 17
_TGA_ALPHA_BITS = 0x0F

_DDS_HEADER = struct.Struct("<12xII60xI4sI4I20x")
_DDS_CODE = slice(84, 88)
_DDS_HAS_ALPHA, _DDS_ALPHA_ONLY, _DDS_RGB, _DDS_GREY = 0x1, 0x2, 0x40, 0x20000
_DX10_BYTES = 20
_BGRA = (0xFF0000, 0xFF00, 0xFF, 0xFF000000)
# Formats that Pillow lacks, by DXGI's numbers.
_DXGI_MASKS = {
    24: (32, (0x3FF, 0x3FF << 10, 0x3FF << 20, 3 << 30)),
    49: (16, (0xFF, 0xFF00, 0)),
    56: (16, (0xFFFF,)),
    61: (8, (0xFF,)),
    65: (8, (0xFF,)),
    85: (16, (0xF800, 0x7E0, 0x1F)),
    86: (16, (0x7C00, 0x3E0, 0x1F, 0x8000)),
    **dict.fromkeys((87, 90, 91), (32, _BGRA)),
    **dict.fromkeys((88, 92, 93), (32, _BGRA[:3])),
}
_DXGI_DEEP = {2: ("<f4", 4), 10: ("<f2", 4), 11: ("<u2", 4), 41: ("<f4", 1), 54: ("<f2", 1)}
_DXGI_OF_OLD_NUMBER = {36: 11, 111: 54, 113: 10, 114: 41, 116: 2}
_DXGI_SRGB_BLOCKS = {72: 71, 75: 74, 78: 77}
_PREMULTIPLIED_BLOCKS = {b"DXT2": b"DXT3", b"DXT4": b"DXT5"}

_QOI_END = bytes(7) + b"\1"


def read_tga(file: BinaryIO, request: DecodeRequest) -> Frame:
    from PIL.TgaImagePlugin import TgaImageFile

    data = bytearray(file.read())
    for depth in (_TGA_PALETTE_DEPTH, _TGA_DEPTH):
        if data[depth] == 15:  # Pillow knows this layout only as 16 bits.
            data[depth] = 16
    image = load(TgaImageFile(BytesIO(data)), request).image
    if image.mode == "RGBA" and data[_TGA_DEPTH] == 16 and not data[_TGA_FLAGS] & _TGA_ALPHA_BITS:
        image = image.convert("RGB")
    return bare_frame(_without_unused_alpha(image), "TGA")


def read_dds(file: BinaryIO, request: DecodeRequest) -> Frame:
    """The first surface. Pillow would unpack uncompressed ones a pixel at a time."""
    header = exactly(file, _DDS_HEADER.size)
    height, width, flags, code, bits, *masks = _DDS_HEADER.unpack(header)
    size = width, height
    request.admit(size)
    dxgi = _DXGI_OF_OLD_NUMBER.get(int.from_bytes(code, "little"), 0)
    if code == b"DX10":
        dxgi = int.from_bytes(exactly(file, _DX10_BYTES)[:4], "little")
    if flags & _DDS_GREY and max(masks) >> bits:  # Pillow writes masks that lie outside the pixel.
        masks = [0xFF, 0, 0, 0xFF00]
    if flags & (_DDS_RGB | _DDS_GREY):
        colours = masks[: 3 if flags & _DDS_RGB else 1]
        image = _unmasked(file, size, bits, (*colours, *masks[3:] * (flags & _DDS_HAS_ALPHA)))
    elif flags == _DDS_ALPHA_ONLY:
        image = _unmasked(file, size, bits, (masks[3],))
    elif dxgi in _DXGI_MASKS:
        image = _unmasked(file, size, *_DXGI_MASKS[dxgi])
    elif dxgi in _DXGI_DEEP:
        image = _deep(file, size, *_DXGI_DEEP[dxgi])
    else:
        image = _by_pillow(file, code, dxgi)
    return bare_frame(_without_unused_alpha(image), "DDS")


def _unmasked(
    file: BinaryIO, size: tuple[int, int], bits: int, masks: tuple[int, ...]
) -> Image.Image:
    if bits not in (8, 16, 24, 32):
        raise ValueError("No pixel has this many bits.")
    stored = np.frombuffer(exactly(file, size[0] * size[1] * bits // 8), np.uint8)
    padded = np.zeros((size[1], size[0], 4), np.uint8)
    padded[..., : bits // 8] = stored.reshape(size[1], size[0], -1)
    pixels = padded.view("<u4")[..., 0]
    bands = [(pixels & mask) * np.float32(255 / max(mask, 1)) for mask in masks]
    levels = [Image.fromarray(band.round().astype(np.uint8)) for band in bands]
    return Image.merge(("L", "LA", "RGB", "RGBA")[len(masks) - 1], levels)


def _deep(file: BinaryIO, size: tuple[int, int], kind: str, channels: int) -> Image.Image:
    data = exactly(file, size[0] * size[1] * channels * np.dtype(kind).itemsize)
    samples = np.frombuffer(data, kind).reshape(size[1], size[0], channels)
    if channels == 1:
        return Image.fromarray(to_8_bits(samples[..., 0]))
    # A texture's floats are light: white is 1, however bright its sun.
    return Image.fromarray(to_8_bits(samples.clip(0, 1) if "f" in kind else samples))


def _by_pillow(file: BinaryIO, code: bytes, dxgi: int) -> Image.Image:
    """It knows some compressed formats by only one of their names."""
    from PIL.DdsImagePlugin import DdsImageFile

    file.seek(0)
    data = bytearray(file.read())
    data[_DDS_CODE] = _PREMULTIPLIED_BLOCKS.get(code, code)
    if dxgi in _DXGI_SRGB_BLOCKS:
        data[_DDS_HEADER.size] = _DXGI_SRGB_BLOCKS[dxgi]
    image = DdsImageFile(BytesIO(data))
    image.load()
    if code in _PREMULTIPLIED_BLOCKS:
        return Image.merge("RGBa", image.split()).convert("RGBA")
    return image


def read_qoi(file: BinaryIO, request: DecodeRequest) -> Frame:
    """Pillow's decoder is written in Python, and takes seconds for a megapixel."""
    from imagecodecs import qoi_decode

    data = file.read()
    request.admit(struct.unpack_from(">4xII", data))
    if _QOI_END not in data[14:]:  # The decoder would repeat the last pixel.
        raise EOFError
    return bare_frame(Image.fromarray(qoi_decode(data)), "QOI")


def _without_unused_alpha(image: Image.Image) -> Image.Image:
    """Many programs leave the fourth byte at zero, and mean an opaque picture."""
    is_unused = image.mode == "RGBA" and image.getchannel("A").getbbox() is None
    return image.convert("RGB") if is_unused else image
