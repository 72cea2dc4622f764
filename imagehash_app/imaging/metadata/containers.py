"""Lists the parts of a file, in whichever format, into a ``Record``. Pixels are stepped over."""

import re
import struct
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO

from imagehash_app.imaging.file_bytes import MAX_BLOCK_BYTES, MAX_PARTS, FileBytes
from imagehash_app.imaging.metadata.boxed import read_boxes
from imagehash_app.imaging.metadata.jpeg_segments import read_jpeg
from imagehash_app.imaging.metadata.record import Record

_PNG_TEXTS = (b"iTXt", b"zTXt", b"tEXt")
_PNG_XMP, _PNG_CREATED, _PNG_PROFILE = "XML:com.adobe.xmp", "Creation Time", "Raw profile type "
_GIF_XMP, _GIF_XMP_END = b"\x21\xff\x0bXMP DataXMP", b"\x01\xff\xfe"
_GIF_PICTURE, _GIF_EXTENSION, _GIF_COMMENT, _GIF_APPLICATION = b",", b"!", 0xFE, 0xFF
_GIF_SEARCH = 4 << 20
"""At either end of the file, which is where writers put it."""


def read_record(stream: BinaryIO, is_thorough: bool = False) -> Record:
    """Raises only ``OSError``. Of a damaged file, what came before the damage is listed."""
    record, file = Record(is_thorough), FileBytes(stream)
    head = file.read(0, 16)
    read = next((read for start, read in _FORMATS if re.match(start, head, re.DOTALL)), None)
    try:
        if read:
            read(record, file)
    except OSError:
        raise
    except Exception:  # Parsers raise nearly every type on damaged input.
        read = None
    record.is_complete &= read is not None
    return record


def _png(record: Record, file: FileBytes) -> None:
    end = 8
    for name, start, length in png_chunks(file):
        end = start + length + 4
        is_whole = length <= MAX_BLOCK_BYTES
        if name in _PNG_TEXTS and is_whole:
            _add_png_text(record, name, file, start, length)
        elif name == b"eXIf" and is_whole:
            record.add_exif(file.read(start, length))
        elif name != b"IDAT":
            record.add_block(f"PNG {name.decode('latin-1')}", file, start, start + length)
    has_end = file.read(end, 8) == b"\0\0\0\0IEND"
    record.add_rest("data after the picture", file, end + 12 * has_end)


def png_chunks(file: FileBytes) -> Iterator[tuple[bytes, int, int]]:
    """Each one's name, and its content's start and length."""
    at = 8
    for _ in range(MAX_PARTS):
        length, name = struct.unpack(">I4s", file.read(at, 8).ljust(8))
        if name == b"IEND" or at >= file.size:
            return
        yield name, at + 8, length
        at += 12 + length


def png_text(chunk: bytes, body: bytes) -> bytes:
    if chunk == b"iTXt":
        is_packed, text = body.startswith(b"\1"), body[2:].split(b"\0", 2)[-1]
    else:
        is_packed, text = chunk == b"zTXt", body[chunk == b"zTXt" :]
    return zlib.decompressobj().decompress(text, MAX_BLOCK_BYTES) if is_packed else text


def _add_png_text(record: Record, chunk: bytes, file: FileBytes, start: int, length: int) -> None:
    key = file.read(start, min(length, 80)).partition(b"\0")[0].decode("latin-1")
    if not (record.is_thorough or key.startswith((_PNG_XMP, _PNG_CREATED, _PNG_PROFILE))):
        return
    text = png_text(chunk, file.read(start, length)[len(key) + 1 :])
    record.is_complete &= len(text) < MAX_BLOCK_BYTES
    kind = key.removeprefix(_PNG_PROFILE)
    if key == _PNG_XMP:
        record.add_xmp(text)
    elif kind != key and kind in ("exif", "APP1", "xmp", "iptc", "8bim"):
        # ImageMagick's form, which digiKam writes too: an empty line, a name, a length, then hex.
        data = bytes.fromhex(text.split(b"\n", 3)[-1].decode()).removeprefix(b"Photoshop 3.0\0")
        if data.startswith(b"8BIM"):
            record.add_photoshop(data)
        elif kind in ("iptc", "8bim"):
            record.add_iptc(data)
        elif kind == "xmp":
            record.add_xmp(data)
        else:
            record.add_exif(data)
    else:
        encoding = "utf-8" if chunk == b"iTXt" else "latin-1"
        record.texts.append((key, text.decode(encoding, "backslashreplace")))


def _webp(record: Record, file: FileBytes) -> None:
    at, end = 12, min(file.size, 8 + int.from_bytes(file.read(4, 4), "little"))
    readers: dict[bytes, Callable[[bytes], None]] = {
        b"XMP ": record.add_xmp,
        b"EXIF": record.add_exif,
    }
    for _ in range(MAX_PARTS):
        if at + 8 > end:
            break
        name, length = struct.unpack("<4sI", file.read(at, 8))
        if name in readers and length <= MAX_BLOCK_BYTES:
            readers[name](file.read(at + 8, length))
        else:
            record.add_block(f"WebP {name.decode('latin-1')}", file, at + 8, at + 8 + length)
        at += 8 + length + length % 2
    record.add_rest("data after the picture", file, at)


def _gif(record: Record, file: FileBytes) -> None:
    """Its XMP is not cut into counted parts, so a search finds it far faster than a walk."""
    for start in dict.fromkeys((0, max(0, file.size - _GIF_SEARCH))):
        _, found, rest = file.read(start, _GIF_SEARCH).partition(_GIF_XMP)
        if found:
            record.add_xmp(rest.partition(_GIF_XMP_END)[0])
            break
    if record.is_thorough:
        _walk_gif(record, file)


def _walk_gif(record: Record, file: FileBytes) -> None:
    def palette_bytes(flags: int) -> int:
        return 6 << (flags & 7) if flags & 0x80 else 0

    at = 13 + palette_bytes(file.number(10, 1))
    while (kind := file.read(at, 1)) in (_GIF_PICTURE, _GIF_EXTENSION):
        start, label, parts = at, file.number(at + 1, 1), []
        at += 2 if kind == _GIF_EXTENSION else 11 + palette_bytes(file.number(at + 9, 1))
        while length := file.number(at, 1):
            parts += [file.read(at + 1, length)] if kind == _GIF_EXTENSION else []
            at += 1 + length
        at += 1
        if kind == _GIF_EXTENSION and label == _GIF_COMMENT:
            record.texts.append(("Comment", b"".join(parts).decode(errors="backslashreplace")))
        elif kind == _GIF_EXTENSION:
            name = parts[0].decode("latin-1") if label == _GIF_APPLICATION and parts else label
            record.add_block(f"GIF {name}", file, start, at)
    record.add_rest("data after the picture", file, at + (kind == b";"))


def _bmp(record: Record, file: FileBytes) -> None:
    start, header, width, height, bits, packing, size = struct.unpack(
        "<10xIIii2xHII", file.read(0, 38)
    )
    size = size if packing in (1, 2) else abs(height) * -(-width * bits // 32) * 4
    if bits > 8:  # Otherwise the palette lies here.
        record.add_rest("data before the picture", file, 14 + header + 12 * (packing == 3), start)
    record.add_rest("data after the picture", file, start + size)


def _psd(record: Record, file: FileBytes) -> None:
    at = 30 + file.number(26, 4)  # Past the header and the palette.
    record.add_photoshop(file.read(at + 4, file.number(at, 4)))


def _minolta(record: Record, file: FileBytes) -> None:
    record.add_exif(file.read(0, 1 << 20).partition(b"\0TTW")[2][4:])


_FORMATS: tuple[tuple[bytes, Callable[[Record, FileBytes], None]], ...] = (
    (rb"\xff\xd8\xff", read_jpeg),
    (rb"\x89PNG", _png),
    (rb"GIF8", _gif),
    (rb"RIFF....WEBP", _webp),
    (rb"II[*+U]\0|MM\0[*+]|IIR[OS]|MMOR", Record.add_tiff),
    (rb"....(ftyp|JXL |jP  )", read_boxes),
    (rb"FUJIFILM", lambda record, file: read_jpeg(record, file, file.number(84, 4))),  # A preview.
    (rb"\0MRM", _minolta),
    (rb"8BPS", _psd),
    (rb"BM", _bmp),
)
