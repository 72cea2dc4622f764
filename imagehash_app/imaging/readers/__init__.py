"""File contents to frames as they are stored. A file's first bytes pick its reader."""

import re

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.readers import (
    heif,
    icons,
    jpeg,
    jpeg2000,
    jxl,
    netpbm,
    paintings,
    png,
    psd,
    raw,
    svg,
    textures,
    tiff,
)
from imagehash_app.imaging.readers.base import NOT_AN_IMAGE, Reader, plugin_reader

# Only these decoders ever see a file. Left to choose, Pillow would hand PostScript to Ghostscript.
_SIGNATURES: tuple[tuple[str, bytes, Reader], ...] = (
    ("JPEG", rb"\xff\xd8\xff", jpeg.read),
    ("PNG", rb"\x89PNG", png.read),
    ("GIF", rb"GIF8[79]a", plugin_reader("Gif")),
    ("BMP", rb"BM.{12}.\0\0\0", plugin_reader("Bmp")),
    ("WebP", rb"RIFF....WEBP", plugin_reader("WebP")),
    ("RAW", rb"II\*\0....(CR\x02\0|IIII.waR)|MM\0\*....MMMMRaw", raw.read),  # CR2 and IIQ.
    ("RAW", rb"IIR[OS]|MMOR|IIU\0|FUJIFILM|\0MRM|....ftypcrx |II....HEAP", raw.read),
    ("TIFF", rb"II[*+]\0|MM\0[*+]", tiff.read),
    ("AVIF", rb"....ftyp(avi[fs]|m[is]f1(....)+avi[fs])", heif.read_avif),
    ("HEIF", rb"....ftyp(he[iv][cxms]|m[is]f1)", heif.read_heic),
    ("JPEG XL", rb"\xff\x0a|\0\0\0\x0cJXL ", jxl.read),
    ("JPEG 2000", rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  ", jpeg2000.read),
    ("PSD", rb"8BPS", psd.read),
    ("Netpbm", rb"P[1-6Ff](\s*#|\s+\d)|P7\s+[#A-Z]", netpbm.read),
    ("DDS", rb"DDS \|\0\0\0", textures.read_dds),
    ("QOI", rb"qoif.{8}[\x03\x04]", textures.read_qoi),
    ("ICNS", rb"icns[\0-\x1f]", icons.read_icns),
    ("Krita or OpenRaster", rb"PK\x03\x04", paintings.read),
    ("SVG", rb"\x1f\x8b\x08|(\xef\xbb\xbf)?\s*(<[!?\w]|\s\Z)|\xff\xfe<\0|\xfe\xff\0<", svg.read),
    # These say little about themselves, so they come last.
    ("DIB", rb"[(48l|]\0\0\0.{8}\x01\0[\x01\x04\x08\x10\x18\x20]\0", plugin_reader("Bmp", "Dib")),
    ("icon", rb"\0\0[\x01\x02]\0[^\0]\0", icons.read_ico),
    ("PCX", rb"\x0a[\0\x02-\x05]\x01[\x01\x02\x04\x08]", plugin_reader("Pcx")),
    ("TGA", textures.TGA_HEADER, textures.read_tga),
)


def reader_for(head: bytes) -> tuple[str, Reader]:
    """The name and the reader of the format that starts with these bytes."""
    if not head:
        raise UnreadableImage("The file is empty.")
    for name, signature, reader in _SIGNATURES:
        if re.match(signature, head, re.DOTALL):
            return name, reader
    raise UnreadableImage(NOT_AN_IMAGE)
