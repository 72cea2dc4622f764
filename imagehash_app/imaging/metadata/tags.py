"""The directories of tags in EXIF, in a TIFF, and in the RAW files that are laid out as one."""

import struct
from dataclasses import dataclass
from typing import NamedTuple

from imagehash_app.imaging.file_bytes import FileBytes

# By TIFF type. Any other is taken as bytes. A rational is a pair.
_NUMBERS = {3: "H", 4: "I", 5: "II", 8: "h", 9: "i", 10: "ii", 11: "f", 12: "d", 13: "I"}
_NUMBERS |= {16: "Q", 17: "q", 18: "Q"}
_UNITS = {type_: struct.calcsize(f"<{layout}") for type_, layout in _NUMBERS.items()}
_MOST_NUMBERS, _LONGEST_TEXT = 32, 4096

_NIKON, _PANASONIC = b"Nikon\0\2", b"Panasonic\0\0\0"
_NIKON_ISO, _NIKON_RANGE, _PANASONIC_LENS = 0x02, 0x84, 0x51
_CANON_LENS, _CANON_SETTINGS = 0x95, 0x01


@dataclass(slots=True)  # Not frozen, which would triple the cost of making one.
class Tag:
    """Its value is read only when asked for. ``base`` is where the file's offsets count from."""

    file: FileBytes
    order: str
    type: int
    count: int
    offset: int
    width: int
    base: int

    @property
    def size(self) -> int:
        return _UNITS.get(self.type, 1) * self.count

    @property
    def end(self) -> int:
        """Of its value in the file, or 0 for a short one, which stands in place of its offset."""
        return self.base + self.offset + self.size if self.size > self.width else 0

    @property
    def is_numeric(self) -> bool:
        return self.type in _NUMBERS

    def data(self, most: int | None = None) -> bytes:
        size = _UNITS.get(self.type, 1) * min(self.count, most or self.count)
        if not self.end:
            return self.offset.to_bytes(self.width, "little" if self.order == "<" else "big")[:size]
        return self.file.read(self.base + self.offset, size)

    def values(self, most: int | None = None) -> list[tuple[float, ...]]:
        """A rational has two numbers, and any other value one."""
        layout, data = struct.Struct(self.order + _NUMBERS.get(self.type, "B")), self.data(most)
        return list(layout.iter_unpack(data[: len(data) - len(data) % layout.size]))

    def integers(self) -> list[int]:
        return [first for first, *_ in self.values() if isinstance(first, int)]

    def text(self) -> str:
        """Numbers come in XMP's form, such as "1/250", with blanks between."""
        if self.is_numeric:
            return " ".join("/".join(map(str, value)) for value in self.values(_MOST_NUMBERS))
        return self.data(_LONGEST_TEXT).partition(b"\0")[0].decode(errors="replace").strip()


class Directory(NamedTuple):
    """``end`` is where its table ends, and ``next`` where the following one is, or 0."""

    tags: list[tuple[int, Tag]]
    end: int
    next: int


def directory(file: FileBytes, at: int | None = None, base: int = 0) -> Directory:
    """The first one, unless ``at`` says where. The TIFF header is at ``base``."""
    head = file.read(base, 16)
    order, is_big = "<" if head.startswith(b"II") else ">", b"+" in head[2:4]
    (first,) = struct.unpack_from(order + ("8xQ" if is_big else "4xI"), head)
    start, width = base + (at or first), 8 if is_big else 4
    counter = struct.Struct(order + ("Q" if is_big else "H"))
    entry = struct.Struct(order + ("HHQQ" if is_big else "HHII"))
    (count,) = counter.unpack(file.read(start, counter.size))
    table = file.read(start + counter.size, count * entry.size + width)
    whole = min(count, len(table) // entry.size) * entry.size
    found = [
        (number, Tag(file, order, type_, length, offset, width, base))
        for number, type_, length, offset in entry.iter_unpack(table[:whole])
    ]
    following = int.from_bytes(table[whole:], "little" if order == "<" else "big")
    return Directory(found, start + counter.size + len(table), following)


class MakerNote(NamedTuple):
    """What older cameras write nowhere else."""

    lens: str = ""
    lens_range: str = ""
    iso: str = ""


def maker_note(note: Tag, make: str) -> MakerNote:
    """Raises ``struct.error`` if an editor has moved the note without mending its offsets."""
    file, at = note.file, note.offset
    head = file.read(at, len(_PANASONIC))
    if head.startswith(_NIKON):  # A whole TIFF follows.
        found = directory(file, base=at + 10)
        return MakerNote("", _text(found, _NIKON_RANGE), _text(found, _NIKON_ISO))
    if head == _PANASONIC:
        return MakerNote(_text(directory(file, at + len(head)), _PANASONIC_LENS))
    if make.startswith("Canon"):
        found = directory(file, at)
        return MakerNote(_text(found, _CANON_LENS), _canon_range(_text(found, _CANON_SETTINGS)))
    return MakerNote()


def _text(found: Directory, wanted: int) -> str:
    return next((tag.text() for number, tag in found.tags if number == wanted), "")


def _canon_range(settings: str) -> str:
    match settings.split()[23:26]:
        case [longest, shortest, units]:
            return f"{shortest}/{units} {longest}/{units}"
    return ""
