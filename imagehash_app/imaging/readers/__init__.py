"""File contents to frames as they are stored. A file's first bytes pick its reader."""

import re

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.readers import heif, jpeg, jpeg2000, jxl, psd, raw, tiff
from imagehash_app.imaging.readers.base import Reader, plugin_reader

# Only these decoders ever see a file. Left to choose, Pillow would hand PostScript to Ghostscript.
_SIGNATURES: tuple[tuple[str, bytes, Reader], ...] = (
    ("JPEG", rb"\xff\xd8\xff", jpeg.read),
    ("PNG", rb"\x89PNG", plugin_reader("Png")),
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
)


def reader_for(head: bytes) -> tuple[str, Reader]:
    """The name and the reader of the format that starts with these bytes."""
    if not head:
        raise UnreadableImage("The file is empty.")
    for name, signature, reader in _SIGNATURES:
        if re.match(signature, head, re.DOTALL):
            return name, reader
    raise UnreadableImage("The file is not an image in a supported format.")
