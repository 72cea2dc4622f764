"""JPEG, including the whole pictures that some phones write without an end marker."""

import re
from io import SEEK_END, BytesIO
from typing import BinaryIO

from PIL.JpegImagePlugin import JpegImageFile

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.readers.base import CUT_SHORT, Frame, Request, load

_END = b"\xff\xd9"
_PROGRESSIVE_FRAME = b"\xff\xc2"
_SCAN = b"\xff\xda"
_LOOK_AHEAD = bytes(8)
_READ_BYTES = 1 << 18  # libjpeg leaves its fast path near the end of each block that it is fed.


def read(file: BinaryIO, request: Request) -> Frame:
    image = _open(file)
    image.decodermaxblock = _READ_BYTES
    try:
        return load(image, request)
    except OSError as error:
        if "truncated" not in str(error):
            raise
    file.seek(0)
    data = file.read().removesuffix(b"\xff")
    if not image.info.get("progressive"):
        # libjpeg reads a little ahead. Padding lets it finish a whole picture, and no other,
        # whereas an end marker would have it paint whatever is missing grey.
        return load(JpegImageFile(BytesIO(data + _LOOK_AHEAD)), request)
    if not (_has_every_scan(data, len(image.getbands())) and _last_scan_is_whole(data)):
        raise UnreadableImage(CUT_SHORT)
    return load(JpegImageFile(BytesIO(data + _END)), request)


def has_end_marker(file: BinaryIO) -> bool:
    """Other data may follow it, such as a motion photo's video."""
    file.seek(-len(_END), SEEK_END)
    if file.read() == _END:
        return True
    file.seek(0)
    try:
        JpegImageFile(file)  # Passes over the headers, whose thumbnail has a marker of its own.
    except SyntaxError:
        return False
    return _END in file.read()


def _open(file: BinaryIO) -> JpegImageFile:
    try:
        image = JpegImageFile(file)
    except SyntaxError:
        if file.read(1):
            raise
    else:
        if image.tile:
            return image
    raise UnreadableImage(CUT_SHORT)  # The file ends within its headers.


def _has_every_scan(data: bytes, components: int) -> bool:
    """Whether progressive scans bring all 64 coefficients of each component to their last bit."""
    scans = data[data.rfind(_PROGRESSIVE_FRAME) :]
    finished = 0
    for marker in re.finditer(_SCAN, scans):
        count = int.from_bytes(scans[marker.end() + 2 : marker.end() + 3])
        selection = marker.end() + 3 + 2 * count
        if selection + 3 >= len(scans):
            return False
        first, last, bit_positions = scans[selection : selection + 3]
        if bit_positions & 0x0F == 0:
            finished += count * (last - first + 1)
    return finished >= 64 * components


def _last_scan_is_whole(data: bytes) -> bool:
    """Bytes after a whole scan are ignored. After a cut one, they change the picture."""
    plain, extended = (
        JpegImageFile(BytesIO(data + extra + _END)).tobytes() for extra in (b"", bytes(range(255)))
    )
    return plain == extended
