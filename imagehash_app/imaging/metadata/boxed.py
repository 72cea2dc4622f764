"""The parts of the formats that are made of boxes: HEIF, AVIF, CR3, JPEG XL and JPEG 2000."""

import io
from collections.abc import Iterator

from imagehash_app.imaging.file_bytes import MAX_BLOCK_BYTES, MAX_PARTS, FileBytes
from imagehash_app.imaging.metadata.record import GPS, MAIN, Record

XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_CANON_UUID = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_EXIF_UUID = b"JpgTiffExif->JP2"
_XMP_ITEM_TYPE = b"application/rdf+xml"
_EXIF, _XMP = b"Exif", b"xml "
_CANON_DIRECTORIES = {b"CMT1": MAIN, b"CMT2": MAIN, b"CMT4": GPS}
_ALPHA = (b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha", b"urn:mpeg:hevc:2015:auxid:1")

Boxes = dict[bytes, tuple[int, int]]


def read_boxes(record: Record, file: FileBytes) -> None:
    end = 0
    for name, start, end in file.boxes(0, file.size):
        head = file.read(start, min(16, end - start))
        if name in (_XMP, _EXIF) and end - start <= MAX_BLOCK_BYTES:
            _add_packet(record, name, file.between(start, end))
        elif name == b"brob" and head[:4] in (_XMP, _EXIF):
            _add_packet(record, head[:4], _unpacked(file.between(start + 4, end)))
        elif name == b"uuid" and head in (XMP_UUID, _EXIF_UUID):
            (record.add_xmp if head == XMP_UUID else record.add_exif)(file.between(start + 16, end))
        elif name == b"meta":
            _read_items(record, file, file.boxes_by_name(start + 4, end))
        elif name in (b"free", b"skip"):
            record.add_rest("box free", file, start, end)
        elif name == b"jp2h":
            _add_boxes(record, file, start, end)
        else:
            record.add_block(f"box {name.decode('latin-1')}", file, start, end)
            if name == b"moov":
                _read_canon_exif(record, file, start, end)
    record.add_rest("data after the picture", file, end)


def heif_properties(file: FileBytes) -> list[tuple[bytes, bytes]]:
    """Those of all the file's pictures."""
    start, end = file.boxes_by_name(0, file.size).get(b"meta", (0, 0))
    listed = file.boxes(*_property_list(file, file.boxes_by_name(start + 4, end)))
    return [(name, file.between(start, end)) for name, start, end in listed]


def _property_list(file: FileBytes, tables: Boxes) -> tuple[int, int]:
    return file.boxes_by_name(*tables.get(b"iprp", (0, 0))).get(b"ipco", (0, 0))


def _add_boxes(record: Record, file: FileBytes, start: int, end: int) -> None:
    for name, first, last in file.boxes(start, end):
        record.add_block(f"box {name.decode('latin-1')}", file, first, last)


def _unpacked(data: bytes) -> bytes:
    from imagecodecs import brotli_decode

    return bytes(brotli_decode(data, out=MAX_BLOCK_BYTES))


def _read_canon_exif(record: Record, file: FileBytes, start: int, end: int) -> None:
    """A CR3 keeps each of EXIF's directories as a small TIFF."""
    for name, first, last in file.boxes(start, end):
        if name == b"uuid" and file.read(first, 16) == _CANON_UUID:
            for key, *span in file.boxes(first + 16, last):
                if key in _CANON_DIRECTORIES:
                    record.add_exif(file.between(*span), _CANON_DIRECTORIES[key])


def _add_packet(record: Record, kind: bytes, data: bytes) -> None:
    if kind == _EXIF:  # It starts with the distance to its TIFF header.
        record.add_exif(data[4 + int.from_bytes(data[:4]) :])
    else:
        record.add_xmp(data)


def _read_items(record: Record, file: FileBytes, tables: Boxes) -> None:
    kinds = dict(_item_kinds(file, *tables[b"iinf"]))
    pictures = _items_of_the_picture(file, tables) if record.is_thorough else set()
    for item_id, is_inline, extents in _locations(file.between(*tables[b"iloc"])):
        kind, base = kinds.get(item_id, b""), tables[b"idat"][0] if is_inline else 0
        if kind in (_EXIF, _XMP) and sum(length for _, length in extents) <= MAX_BLOCK_BYTES:
            data = b"".join(file.read(base + at, length) for at, length in extents)
            _add_packet(record, kind, data)
        elif item_id not in pictures:
            for at, length in extents:
                record.add_block(
                    f"item {kind.decode('latin-1')}", file, base + at, base + at + length
                )
    if record.is_thorough:
        _add_boxes(record, file, *_property_list(file, tables))
        for name, span in tables.items():
            record.add_block(f"box {name.decode('latin-1')}", file, *span)


def _item_kinds(file: FileBytes, start: int, end: int) -> Iterator[tuple[int, bytes]]:
    first_entry = start + (8 if file.number(start, 1) else 6)
    for _, first, last in file.boxes(first_entry, end):
        entry = file.read(first, min(last - first, 256))
        id_end = 8 if entry[:1] > b"\2" else 6
        kind = _XMP if _XMP_ITEM_TYPE in entry else entry[id_end + 2 : id_end + 6]
        yield int.from_bytes(entry[4:id_end]), kind


def _items_of_the_picture(file: FileBytes, tables: Boxes) -> set[int]:
    """The main picture, its tiles and thumbnails, and its alpha unless it has other planes too."""
    start, end = tables[b"pitm"]
    items = {file.number(start + 4, end - start - 4)}
    roles = [role[4:] for name, role in heif_properties(file) if name == b"auxC"]
    serving = {b"thmb", b"auxl"} if all(role.startswith(_ALPHA) for role in roles) else {b"thmb"}
    start, end = tables.get(b"iref", (0, 0))
    width, references = 4 if file.number(start, 1) else 2, []
    for kind, first, last in file.boxes(start + 4, end):
        targets = {file.number(at, width) for at in range(first + width + 2, last, width)}
        references.append((kind, file.number(first, width), targets))
    items |= {item for kind, item, targets in references if kind in serving and targets & items}
    return items.union(*(to for kind, item, to in references if kind == b"dimg" and item in items))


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
