"""JPEG, including files that are cut short, and the whole pictures that some phones write without
an end marker."""

import re
from contextlib import suppress
from dataclasses import replace
from io import SEEK_END, BytesIO
from typing import BinaryIO

from PIL.JpegImagePlugin import JpegImageFile

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.readers.base import CUT_SHORT, DecodeRequest, Frame, load

_END = b"\xff\xd9"
_PROGRESSIVE_FRAME = b"\xff\xc2"
_SCAN = b"\xff\xda"
_TABLES = b"\xff\xc4"
_RESTART_INTERVAL = b"\xff\xdd"
_LOOK_AHEAD = bytes(8)
_PADDING = bytes(64)
_READ_BYTES = 1 << 18  # libjpeg leaves its fast path near the end of each block that it is fed.


def read(file: BinaryIO, request: DecodeRequest) -> Frame:
    image = _open(file)
    scan_start = file.tell()
    image.decodermaxblock = _READ_BYTES
    try:
        frame = load(image, request)
        if not _may_be_filled_in(frame, file):
            return frame
    except OSError as error:
        if "truncated" not in str(error):
            raise
    file.seek(0)
    data = file.read()
    data = data.rstrip(b"\0") if data.endswith(_PADDING) else data.removesuffix(_END)
    data = data.removesuffix(b"\xff")
    if len(data) <= scan_start:
        raise UnreadableImage(CUT_SHORT)
    if image.info.get("progressive"):
        data = _without_cut_header(data, scan_start)
        is_whole = _has_every_scan(data, len(image.getbands())) and _last_scan_is_whole(data)
    else:
        # libjpeg reads a little ahead. Padding lets it finish a whole picture, and no other.
        with suppress(OSError):
            return load(JpegImageFile(BytesIO(data + _LOOK_AHEAD)), request)
        is_whole = False
    # An end marker has libjpeg make do with what there is, and paint the rest grey.
    return replace(load(JpegImageFile(BytesIO(data + _END)), request), damaged=not is_whole)


def _may_be_filled_in(frame: Frame, file: BinaryIO) -> bool:
    """libjpeg does not complain of a cut file that was padded with zeros or given an end marker,
    as downloaders and recovery tools leave them."""
    file.seek(max(0, file.seek(0, SEEK_END) - len(_PADDING)))
    tail = file.read()
    if tail == _PADDING:
        return not has_end_marker(file)
    if frame.image.info.get("progressive"):  # Its writer may have left out the finest scans.
        return False
    return tail.endswith(_END) and frame.image.getpixel((-1, -1)) in (128, (128, 128, 128))


def _without_cut_header(data: bytes, scan_start: int) -> bytes:
    """libjpeg refuses a file that ends within the tables or the header of a later scan."""
    start = max(data.rfind(marker, scan_start) for marker in (_SCAN, _TABLES, _RESTART_INTERVAL))
    length = int.from_bytes(data[start + 2 : start + 4])
    is_cut = start >= 0 and start + 2 + max(length, 2) >= len(data)
    return data[:start] if is_cut else data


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
