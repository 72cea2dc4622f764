"""Writers, from the specifications, for the files that Pillow cannot write."""

import struct
import zlib
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms
from PIL.ExifTags import Base

_SHORT, _LONG = 3, 4
_TAGS = {**Base.__members__, "SensorPattern": 33422}


def tiff_page(samples, **tags):
    """(tags, blocks) of an uncompressed page of (height, width, channels) samples."""
    samples = np.atleast_3d(samples)
    height, width, channels = samples.shape
    usual = {
        "ImageWidth": width,
        "ImageLength": height,
        "BitsPerSample": [8 * samples.itemsize] * channels,
        "SampleFormat": [3 if samples.dtype.kind == "f" else 1] * channels,
        "SamplesPerPixel": channels,
        "PhotometricInterpretation": 2 if channels >= 3 else 1,
        "Compression": 1,
    }
    return usual | tags, [samples.tobytes()]


def tiff(page, sub_page=None):
    """A little-endian TIFF, whose page may point to another as RAW files do."""
    file = bytearray(b"II*\0\0\0\0\0")
    tags, blocks = page
    if sub_page:
        tags = tags | {"SubIFDs": _append_page(file, *sub_page)}
    file[4:8] = struct.pack("<I", _append_page(file, tags, blocks))
    return bytes(file)


def _append(file, data):
    file += bytes(len(file) % 2)
    file += data
    return len(file) - len(data)


def _append_page(file, tags, blocks):
    kind = "Tile" if "TileWidth" in tags else "Strip"
    tags = tags | {
        f"{kind}Offsets": [_append(file, block) for block in blocks],
        f"{kind}ByteCounts": [len(block) for block in blocks],
    }
    entries = [_entry(file, _TAGS[name], tags[name]) for name in sorted(tags, key=_TAGS.get)]
    return _append(file, struct.pack("<H", len(entries)) + b"".join(entries) + bytes(4))


def _entry(file, tag, value):
    if isinstance(value, str | bytes):
        kind, data = (2, value.encode() + b"\0") if isinstance(value, str) else (1, value)
        count = len(data)
    else:
        numbers = np.atleast_1d(value)
        is_long = numbers.max() > 0xFFFF or tag == Base.SubIFDs
        kind, data = (_LONG, numbers.astype("<u4")) if is_long else (_SHORT, numbers.astype("<u2"))
        count, data = len(numbers), data.tobytes()
    if len(data) > 4:
        data = struct.pack("<I", _append(file, data))
    return struct.pack("<HHI4s", tag, kind, count, data)


def dng(scene, preview, sensor_compression=1, **tags):
    """A DNG whose first page is ``preview`` (pixels or a JPEG). Its sensor saw ``scene``."""
    light = (np.asarray(scene) / 255) ** 2.2 * 65535
    mosaic = light[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
    sensor = tiff_page(
        mosaic.astype("<u2")[..., None],
        NewSubfileType=0,
        Compression=sensor_compression,
        PhotometricInterpretation=32803,
        CFARepeatPatternDim=[2, 2],
        SensorPattern=bytes([0, 1, 1, 2]),
    )
    sensor[0].pop("SampleFormat")
    tags |= {"NewSubfileType": 1, "DNGVersion": b"\1\4\0\0", "Make": "Acme"}
    if not isinstance(preview, bytes):
        return tiff(tiff_page(preview, **tags), sensor)
    blank = Image.new("RGB", Image.open(BytesIO(preview)).size)
    tags, _ = tiff_page(blank, Compression=7, PhotometricInterpretation=6, **tags)
    return tiff((tags, [preview]), sensor)


def psd(planes, colour_mode, packed=False, version=1, transparent=False):
    """A document without its layers' pixels, from (channels, height, width) big-endian samples."""
    channels, height, width = planes.shape
    header = struct.pack(
        ">4sH6xHIIHH", b"8BPS", version, channels, height, width, 8 * planes.itemsize, colour_mode
    )
    layers = (2).to_bytes(4 * version) + struct.pack(">h", -1) if transparent else b""
    sections = bytes(8) + len(layers).to_bytes(4 * version) + layers
    if not packed:
        return header + sections + b"\0\0" + planes.tobytes()
    rows = [_pack_bits(row.tobytes()) for plane in planes for row in plane]
    lengths = np.array([len(row) for row in rows], f">u{2 * version}")
    return header + sections + b"\0\1" + lengths.tobytes() + b"".join(rows)


def _pack_bits(row):
    runs = [row[start : start + 128] for start in range(0, len(row), 128)]
    return b"".join(bytes([len(run) - 1]) + run for run in runs)


def png_header(width, height):
    """A PNG that claims this size, and has no pixels."""
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    checksum = struct.pack(">I", zlib.crc32(chunk))
    return b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + chunk + checksum + b"\0\0\0\x10IDAT"


def profile_with_red_and_blue_swapped():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
