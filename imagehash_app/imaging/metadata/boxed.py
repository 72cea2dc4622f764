"""XMP and EXIF in the formats that are made of boxes: HEIF, AVIF, CR3, JPEG XL and JPEG 2000."""

import io
from collections.abc import Iterator

from imagehash_app.imaging.file_bytes import MAX_BLOCK_BYTES, MAX_PARTS, FileBytes

_XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_CANON_UUID = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_EXIF_UUID = b"JpgTiffExif->JP2"
_XMP_ITEM_TYPE = b"application/rdf+xml"
_EXIF = b"Exif"


def packets(file: FileBytes) -> Iterator[tuple[bool, bytes]]:
    """Whether each is EXIF rather than XMP, and its bytes."""
    for name, start, end in file.boxes(0, file.size):
        if name in (b"xml ", _EXIF):
            yield _packet(name == _EXIF, file.between(start, end))
        elif name == b"uuid" and file.read(start, 16) == _XMP_UUID:
            yield False, file.between(start + 16, end)
        elif name == b"uuid" and file.read(start, 16) == _EXIF_UUID:
            yield True, file.between(start + 16, end)
        elif name == b"moov":
            yield from _canon_exif(file, start, end)
        elif name == b"meta":
            yield from _items(file, start + 4, end)
            return


def _canon_exif(file: FileBytes, start: int, end: int) -> Iterator[tuple[bool, bytes]]:
    """A CR3 keeps each of EXIF's directories as a small TIFF."""
    for name, first, last in file.boxes(start, end):
        if name == b"uuid" and file.read(first, 16) == _CANON_UUID:
            parts = file.boxes_by_name(first + 16, last)
            yield from (
                (True, file.between(*parts[key])) for key in (b"CMT1", b"CMT2") if key in parts
            )


def _packet(is_exif: bool, data: bytes) -> tuple[bool, bytes]:
    """EXIF starts with the distance to its TIFF header."""
    return is_exif, data[4 + int.from_bytes(data[:4]) :] if is_exif else data


def _items(file: FileBytes, start: int, end: int) -> Iterator[tuple[bool, bytes]]:
    parts = file.boxes_by_name(start, end)
    is_exif = dict(_metadata_items(file, *parts[b"iinf"]))
    if not is_exif:
        return
    for item_id, is_inline, extents in _locations(file.between(*parts[b"iloc"])):
        if item_id in is_exif and sum(length for _, length in extents) <= MAX_BLOCK_BYTES:
            base = parts[b"idat"][0] if is_inline else 0
            data = b"".join(file.read(base + at, length) for at, length in extents)
            yield _packet(is_exif[item_id], data)


def _metadata_items(file: FileBytes, start: int, end: int) -> Iterator[tuple[int, bool]]:
    first_entry = start + (8 if file.number(start, 1) else 6)
    for _, first, last in file.boxes(first_entry, end):
        entry = file.read(first, min(last - first, 256))
        id_end = 8 if entry[:1] > b"\2" else 6
        is_exif = entry.startswith(_EXIF, id_end + 2)
        if is_exif or _XMP_ITEM_TYPE in entry:
            yield int.from_bytes(entry[4:id_end]), is_exif


def _locations(table: bytes) -> Iterator[tuple[int, bool, list[tuple[int, int]]]]:
    """From an ``iloc`` box: each item's id, whether it lies in ``idat``, and its extents."""
    stream = io.BytesIO(table)

    def take(width: int) -> int:
        return int.from_bytes(stream.read(width))

    version = take(4) >> 24
    offset_width, length_width = divmod(take(1), 16)
    base_width, index_width = divmod(take(1), 16)
    id_width, extents_left = 4 if version > 1 else 2, MAX_PARTS
    for _ in range(min(take(id_width), MAX_PARTS)):
        item_id, method = take(id_width), take(2 if version else 0) % 16
        take(2)  # The data reference.
        base, count, extents = take(base_width), take(2), []
        if (extents_left := extents_left - count) < 0:
            return
        for _ in range(count):
            take(index_width if version else 0)
            extents.append((base + take(offset_width), take(length_width)))
        yield item_id, method == 1, extents
