"""The segments of a JPEG file, and whatever follows its picture."""

import re
import struct
from collections.abc import Iterator

from imagehash_app.imaging.file_bytes import MAX_BLOCK_BYTES, MAX_PARTS, FileBytes
from imagehash_app.imaging.metadata.record import Record

_APP0, _APP1, _APP13, _COMMENT, _SCAN, _END = 0xE0, 0xE1, 0xED, 0xFE, 0xDA, 0xD9
_EXIF, _PHOTOSHOP = b"Exif\0\0", b"Photoshop 3.0\0"
_XMP, _MORE_XMP = b"http://ns.adobe.com/xap/1.0/\0", b"http://ns.adobe.com/xmp/extension/\0"
_MARKER = re.compile(rb"\xff[^\0\x01\xd0-\xd7\xff]")
_NEXT_PICTURE = re.compile(rb"[\0\xff]*?(?=\xff\xd8\xff)")
_MOST_PICTURES = 64

Segment = tuple[int, int, int]
"""A marker, and where its content starts and ends."""


def read_jpeg(record: Record, file: FileBytes, start: int = 0) -> None:
    # What does not fit one segment is spread over several.
    resources, more_xmp, total, end = bytearray(), {}, 0, file.size
    for marker, first, end in _segments(file, start, record.is_thorough):
        if marker < _APP0:
            continue
        head = file.read(first, min(end - first, 40))
        is_known = marker in (_APP1, _APP13) and head.startswith(
            (_EXIF, _XMP, _MORE_XMP, _PHOTOSHOP)
        )
        total += is_known * (end - first)
        if marker == _COMMENT and record.is_thorough:
            record.texts.append(
                ("Comment", file.between(first, end).decode(errors="backslashreplace"))
            )
        elif not is_known or total > MAX_BLOCK_BYTES:
            record.add_block(_name(marker, head), file, first, end)
        elif head.startswith(_EXIF):
            record.add_exif(file.between(first, end))
        elif head.startswith(_XMP):
            record.add_xmp(file.between(first + len(_XMP), end))
        elif head.startswith(_PHOTOSHOP):
            resources += file.between(first + len(_PHOTOSHOP), end)
        else:
            part = file.between(first + len(_MORE_XMP), end)
            more_xmp[part[:40]] = part[40:]  # The key is a digest, a length and an offset.
    record.add_photoshop(bytes(resources))
    record.add_xmp(b"".join(more_xmp[key] for key in sorted(more_xmp)))
    if record.is_thorough:
        _read_rest(record, file, end)


def _name(marker: int, head: bytes) -> str:
    """By its number, and the word that it starts with."""
    word = re.match(rb"[!-~]*", head)
    return f"JPEG APP{marker - _APP0} {word[0].decode() if word else ''}"


def _segments(file: FileBytes, start: int, is_thorough: bool) -> Iterator[Segment]:
    """Up to the first scan, or with ``is_thorough`` up to the end marker, which is the last."""
    at = start + 2
    for _ in range(MAX_PARTS):
        lead, marker, length = struct.unpack(">BBH", file.read(at, 4).ljust(4))
        if lead != 0xFF or marker == 0xFF:  # Any marker may follow bytes of padding.
            at = _next_marker(file, at)
            if at == file.size:
                break
            continue
        if marker == _END:
            yield _END, at + 2, at + 2
            return
        if marker == _SCAN and not is_thorough:
            return
        yield marker, at + 4, at + 2 + max(length, 2)
        at += 2 + max(length, 2)
    else:
        raise ValueError("There are too many segments.")
    yield _END, file.size, file.size


def _next_marker(file: FileBytes, at: int) -> int:
    while len(piece := file.read(at, 1 << 16)) > 1:
        if found := _MARKER.search(piece):
            return at + found.start()
        at += len(piece) - 1
    return file.size


def _read_rest(record: Record, file: FileBytes, at: int) -> None:
    """Further pictures are found by their markers: editors leave the offsets of the index stale."""
    for _ in range(_MOST_PICTURES):
        if not (padding := _NEXT_PICTURE.match(file.read(at, 1 << 16))):
            break
        start = at + padding.end()
        *_, (_, _, at) = _segments(file, start, is_thorough=True)
        record.add_block("further picture", file, start, at)
    record.add_rest("data after the picture", file, at)
