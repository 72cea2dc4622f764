"""TIFFs that Pillow has no mode for: float or packed colour, deep Lab, CMYK with alpha."""

from io import BytesIO
from itertools import product
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageChops
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

from imagehash_app.imaging.colour import to_8_bits
from imagehash_app.imaging.metadata.exif import capture_in
from imagehash_app.imaging.readers.base import Frame, Request

_WHITE_IS_ZERO = 0
_COLOUR_MODES = {_WHITE_IS_ZERO: "L", 1: "L", 2: "RGB", 5: "CMYK", 8: "LAB"}
_ALPHA_KINDS = (1, 2)
_SAMPLE_KINDS = {1: "u", 2: "i", 3: "f"}
_SEPARATE_PLANES = 2
_INTEGER_PREDICTOR, _FLOAT_PREDICTOR = 2, 3


def is_misread_by_pillow(tags: ImageFileDirectory_v2) -> bool:
    """Past 8 bits, it can be trusted only with plain 16-bit samples."""
    if _bits(tags) <= 8:
        return False
    if _bits(tags) != 16 or _sample_type(tags).kind != "u":
        return True  # It leaves packed samples dark, and mistakes signs and byte orders.
    if tags.get(Base.PhotometricInterpretation) == _WHITE_IS_ZERO:
        return True  # It shows a negative.
    return (  # It takes uncompressed colour planes for 8-bit ones.
        tags.get(Base.PlanarConfiguration) == _SEPARATE_PLANES
        and tags.get(Base.Compression, 1) == 1
        and tags.get(Base.SamplesPerPixel, 1) > 1
    )


def read(file: BinaryIO, tags: ImageFileDirectory_v2, request: Request) -> Frame:
    size = tags[Base.ImageWidth], tags[Base.ImageLength]
    request.admit(size)
    interpretation = tags.get(Base.PhotometricInterpretation, 1)
    mode = _COLOUR_MODES[interpretation]
    colours = Image.getmodebands(mode)
    samples = _samples(file, tags)
    narrow = to_8_bits if mode == "L" else _narrow
    image = Image.frombytes(mode, size, narrow(samples[..., :colours]).tobytes())
    if interpretation == _WHITE_IS_ZERO:
        image = ImageChops.invert(image)
    if tags.get(Base.ExtraSamples, (0,))[0] in _ALPHA_KINDS:
        ground = Image.new("RGB", size, "white").convert(mode)
        image = Image.composite(image, ground, Image.fromarray(_narrow(samples[..., colours])))
    image.info["icc_profile"] = tags.get(Base.InterColorProfile)
    return Frame(image, size, tags.get(Base.Orientation, 1), "TIFF", capture_in(file))


def _narrow(samples: np.ndarray) -> np.ndarray:
    """Unsigned samples keep their high byte, which also keeps the signs of Lab's a and b."""
    if samples.dtype.kind == "u":
        return (samples >> 8 * (samples.itemsize - 1)).astype(np.uint8)
    return to_8_bits(samples)


def _samples(file: BinaryIO, tags: ImageFileDirectory_v2) -> np.ndarray:
    """(height, width, channels), assembled from the strips or tiles."""
    width, height = tags[Base.ImageWidth], tags[Base.ImageLength]
    channels = tags.get(Base.SamplesPerPixel, 1)
    block_width = tags.get(Base.TileWidth, width)
    block_height = tags.get(Base.TileLength) or tags.get(Base.RowsPerStrip, height)
    block_depth = 1 if tags.get(Base.PlanarConfiguration) == _SEPARATE_PLANES else channels
    corners = product(
        range(0, channels, block_depth),
        range(0, height, block_height),
        range(0, width, block_width),
    )
    offsets = tags.get(Base.TileOffsets) or tags[Base.StripOffsets]
    lengths = tags.get(Base.TileByteCounts) or tags[Base.StripByteCounts]
    samples = np.empty((height, width, channels), _sample_type(tags))
    for (plane, top, left), offset, length in zip(corners, offsets, lengths, strict=True):
        target = samples[top : top + block_height, left : left + block_width]
        file.seek(offset)
        block = _block(file.read(length), tags, (len(target), block_width, block_depth))
        target[..., plane : plane + block_depth] = block[:, : target.shape[1]]
    return samples


def _bits(tags: ImageFileDirectory_v2) -> int:
    return tags.get(Base.BitsPerSample, (1,))[0]


def _sample_type(tags: ImageFileDirectory_v2) -> np.dtype:
    if _bits(tags) % 8:  # Packed samples are scaled as they are unpacked.
        return np.dtype(np.uint8)
    order = "<" if tags.prefix == b"II" else ">"
    kind = _SAMPLE_KINDS[tags.get(Base.SampleFormat, (1,))[0]]
    return np.dtype(f"{order}{kind}{_bits(tags) // 8}")


def _block(data: bytes, tags: ImageFileDirectory_v2, shape: tuple[int, int, int]) -> np.ndarray:
    rows, columns, depth = shape
    dtype = _sample_type(tags)
    row_bytes = (columns * depth * _bits(tags) + 7) // 8
    octets = _decompress(data, tags.get(Base.Compression, 1), row_bytes, rows)
    if _bits(tags) % 8:
        return np.stack([_unpack(row, columns * depth, _bits(tags)) for row in octets]).reshape(
            shape
        )
    predictor = tags.get(Base.Predictor)
    if predictor == _FLOAT_PREDICTOR:
        # Each row holds differences of its samples' high bytes, then of the next bytes, and so on.
        octets = octets.reshape(rows, -1, depth).cumsum(axis=1, dtype=np.uint8)
        octets = octets.reshape(rows, dtype.itemsize, -1).transpose(0, 2, 1).copy()
        dtype = dtype.newbyteorder(">")
    elif predictor == _INTEGER_PREDICTOR:
        words = octets.view(f"{dtype.byteorder}u{dtype.itemsize}").reshape(shape)
        octets = words.cumsum(axis=1).astype(words.dtype)
    return octets.view(dtype).reshape(shape)


def _unpack(row: np.ndarray, count: int, bits: int) -> np.ndarray:
    """8-bit levels from samples that run on across bytes, highest bit first."""
    weights = 2.0 ** np.arange(bits)[::-1] * (255 / (2**bits - 1))
    return (
        (np.unpackbits(row, count=count * bits).reshape(count, bits) @ weights).round().astype("u1")
    )


def _decompress(data: bytes, compression: int, row_bytes: int, rows: int) -> np.ndarray:
    """Borrow libtiff's codecs, by wrapping the block as an 8-bit grey TIFF of one strip."""
    tags = ImageFileDirectory_v2()
    tags[Base.ImageWidth] = row_bytes
    tags[Base.ImageLength] = tags[Base.RowsPerStrip] = rows
    tags[Base.BitsPerSample] = 8
    tags[Base.PhotometricInterpretation] = 1
    tags[Base.Compression] = compression
    tags[Base.StripOffsets] = 0  # Pillow counts it from the end of the tags.
    tags[Base.StripByteCounts] = len(data)
    wrapped = BytesIO()
    tags.save(wrapped)
    wrapped.write(data)
    wrapped.seek(0)
    return np.asarray(TiffImageFile(wrapped))
