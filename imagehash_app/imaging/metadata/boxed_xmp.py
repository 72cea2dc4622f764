"""XMP in the formats that are made of boxes: HEIF, AVIF, CR3, JPEG XL and JPEG 2000."""

import io
from collections.abc import Iterator

from imagehash_app.imaging.file_bytes import MAX_BLOCK_BYTES, MAX_PARTS, FileBytes

_XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_XMP_ITEM_TYPE = b"application/rdf+xml"


def xmp_packets(file: FileBytes) -> Iterator[bytes]:
    for name, start, end in file.boxes(0, file.size):
        if name == b"xml ":
            yield file.between(start, end)
        elif name == b"uuid" and file.read(start, 16) == _XMP_UUID:
            yield file.between(start + 16, end)
        elif name == b"meta":
            yield from _items(file, start + 4, end)
            return


def _items(file: FileBytes, start: int, end: int) -> Iterator[bytes]:
    parts = file.boxes_by_name(start, end)
    wanted = set(_xmp_item_ids(file, *parts[b"iinf"]))
    if not wanted:
        return
    for item_id, is_inline, extents in _locations(file.between(*parts[b"iloc"])):
        if item_id in wanted and sum(length for _, length in extents) <= MAX_BLOCK_BYTES:
            base = parts[b"idat"][0] if is_inline else 0
            yield b"".join(file.read(base + at, length) for at, length in extents)


def _xmp_item_ids(file: FileBytes, start: int, end: int) -> Iterator[int]:
    first_entry = start + (8 if file.number(start, 1) else 6)
    for _, first, last in file.boxes(first_entry, end):
        if _XMP_ITEM_TYPE in file.read(first, min(last - first, 256)):
            yield file.number(first + 4, 4 if file.number(first, 1) > 2 else 2)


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
