"""TIFF, and the camera RAW files that look like one, with a tiny thumbnail as their first page.

Pillow reads what it has a mode for. tifffile reads the rest, which is called deep here: float or
packed samples, 16-bit Lab, CMYK with alpha.
"""

import logging
import math
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from PIL import Image, ImageChops
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.colour import to_8_bits, with_alpha
from imagehash_app.imaging.readers import raw
from imagehash_app.imaging.readers.base import CUT_SHORT, DecodeRequest, Frame, load

if TYPE_CHECKING:
    from tifffile import TiffFile

_BIG_TIFF = b"+"
_REDUCED_RESOLUTION = 1
_SENSOR_DATA = (32803, 34892)
"""The photometric interpretations "colour filter array" and "linear raw"."""
_WHITE_IS_ZERO = 0
_COLOUR_MODES = {_WHITE_IS_ZERO: "L", 1: "L", 2: "RGB", 5: "CMYK", 8: "LAB"}
_PREMULTIPLIED, _STRAIGHT = 1, 2  # Kinds of alpha.
_UNSIGNED = 1
_SEPARATE_PLANES = 2
_CHECKSUM_BYTES = 4
_DEFLATE = (8, 32946)

for _library in ("tifffile", "PIL.TiffImagePlugin"):
    logging.getLogger(_library).disabled = True  # Odd tags are nothing that a user can act on.


def read(file: BinaryIO, request: DecodeRequest) -> Frame:
    tags = _first_page_tags(file)
    if _may_be_raw(tags):
        if not _is_full_picture(tags):
            return raw.read(file, request)
        with suppress(raw.UnknownRaw):
            return raw.read_known(file, request)
    file.seek(0)
    if file.read(4) == b"MM\0+" or _is_misread_by_pillow(tags):
        return _read_deep(file, tags, request)
    file.seek(0)
    try:
        image = TiffImageFile(file)
    except SyntaxError:  # Pillow has no mode for these samples.
        return _read_deep(file, tags, request)
    return load(image, request)


def _first_page_tags(file: BinaryIO) -> ImageFileDirectory_v2:
    header = file.read(8)
    byte_order = header[:2]
    if _BIG_TIFF in header[2:4]:  # Pillow knows only the little-endian spelling of this header.
        header = b"II+\0" + header[4:] + file.read(8)
    tags = ImageFileDirectory_v2(header, prefix=byte_order)
    file.seek(tags.next)
    tags.load(file)
    if not tags:  # Many writers put the tags last.
        raise UnreadableImage(CUT_SHORT)
    return tags


def _may_be_raw(tags: ImageFileDirectory_v2) -> bool:
    """A camera's name is not enough: TIFFs exported from a RAW file keep it."""
    if Base.DNGVersion in tags:
        return True
    return Base.Make in tags and (Base.SubIFDs in tags or not _is_full_picture(tags))


def _is_full_picture(tags: ImageFileDirectory_v2) -> bool:
    return (
        Base.ImageWidth in tags
        and not tags.get(Base.NewSubfileType, 0) & _REDUCED_RESOLUTION
        and tags.get(Base.PhotometricInterpretation) not in _SENSOR_DATA
    )


def _is_misread_by_pillow(tags: ImageFileDirectory_v2) -> bool:
    """Past 8 bits, it can be trusted only with plain 16-bit samples."""
    bits = tags.get(Base.BitsPerSample, (1,))[0]
    if bits <= 8:
        return False
    if bits != 16 or tags.get(Base.SampleFormat, (_UNSIGNED,))[0] != _UNSIGNED:
        return True  # It leaves packed samples dark, and mistakes signs and byte orders.
    if tags.get(Base.PhotometricInterpretation) == _WHITE_IS_ZERO:
        return True  # It shows a negative.
    return (  # It takes uncompressed colour planes for 8-bit ones.
        tags.get(Base.PlanarConfiguration) == _SEPARATE_PLANES
        and tags.get(Base.Compression, 1) == 1
        and tags.get(Base.SamplesPerPixel, 1) > 1
    )


def _read_deep(file: BinaryIO, tags: ImageFileDirectory_v2, request: DecodeRequest) -> Frame:
    size = tags[Base.ImageWidth], tags[Base.ImageLength]
    request.admit(size)
    interpretation = tags.get(Base.PhotometricInterpretation, 1)
    mode = _COLOUR_MODES[interpretation]
    colours = Image.getmodebands(mode)
    samples = _samples(file)
    narrow = to_8_bits if mode == "L" else _narrow
    image = Image.frombytes(mode, size, narrow(samples[..., :colours]).tobytes())
    if interpretation == _WHITE_IS_ZERO:
        image = ImageChops.invert(image)
    if (extra := tags.get(Base.ExtraSamples, (0,))[0]) in (_PREMULTIPLIED, _STRAIGHT):
        image = with_alpha(image, Image.fromarray(_narrow(samples[..., colours])))
        if extra == _PREMULTIPLIED and image.has_transparency_data:
            image = Image.merge(f"{mode}a", image.split()).convert(image.mode)
    image.info["icc_profile"] = tags.get(Base.InterColorProfile)
    return Frame(image, size, tags.get(Base.Orientation, 1), "TIFF")


def _narrow(samples: np.ndarray) -> np.ndarray:
    """Unsigned samples keep their high byte, which also keeps the signs of Lab's a and b."""
    if samples.dtype.kind == "u":
        return (samples >> 8 * (samples.itemsize - 1)).astype(np.uint8)
    return to_8_bits(samples)


def open_tiff(file: BinaryIO) -> "TiffFile":
    """Under a name of ours, since tifffile fails on a file that was opened by a path in bytes."""
    from tifffile import TiffFile

    return TiffFile(file, name="picture", offset=0)


def _samples(file: BinaryIO) -> np.ndarray:
    """The first page, of shape (height, width, channels). Packed samples come scaled to 8 bits."""
    with open_tiff(file) as tiff:
        page = tiff.pages.first
        ends = np.add(page.dataoffsets, page.databytecounts)
        if np.count_nonzero(page.databytecounts) < np.prod(page.chunked):
            raise ValueError("Strips or tiles are missing, which tifffile would paint black.")
        if ends.max() - _CHECKSUM_BYTES > tiff.filehandle.size:  # tifffile would pad it with zeros.
            raise UnreadableImage(CUT_SHORT)
        if page.compression in _DEFLATE and page.dtype:
            page.decode = partial(_decode_deflated, page.decode, page.dtype.itemsize)
        try:
            planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
        except (ValueError, RuntimeError) as error:
            if ends.max() > tiff.filehandle.size:
                raise UnreadableImage(CUT_SHORT) from error
            raise
    samples = np.moveaxis(planes, 0, -1).reshape(page.imagelength, page.imagewidth, -1)
    if samples.dtype.kind == "f" or page.bitspersample == 8 * samples.itemsize:
        return samples
    scale = 255 / (2**page.bitspersample - 1)
    return np.stack([(row * scale).round().astype(np.uint8) for row in samples])


def _decode_deflated(
    decode: Callable[..., Any], sample_bytes: int, data: bytes, index: int, **options: Any
) -> Any:
    """Like libtiff, accept a strip or tile that has all its samples but ends badly after them."""
    try:
        return decode(data, index, **options)
    except RuntimeError:
        _, _, shape = decode(None, index)
        samples = zlib.decompressobj().decompress(data, math.prod(shape) * sample_bytes)
        return decode(zlib.compress(samples, level=0), index, **options)
