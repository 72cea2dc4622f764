"""The record of all that a file holds besides its pixels, whether it is understood or not."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO

from imagehash_app.imaging.file_bytes import FileBytes, photoshop_resources
from imagehash_app.imaging.metadata import iptc, tags, xmp

MAIN, GPS, INTEROP, PREVIEW = "EXIF", "GPS", "Interop", "preview"
"""The directories of tags. A TIFF's first one and its EXIF one count as one."""

_CHILDREN = {34665: MAIN, 34853: GPS, 40965: INTEROP, 330: PREVIEW}
_STRIPS, _TILES, _THUMBNAIL = (273, 279), (324, 325), (513, 514)  # Offsets and lengths.
_TIFF_XMP, _TIFF_IPTC, _TIFF_PHOTOSHOP = 700, 33723, 34377
_MOST_DIRECTORIES, _MOST_PACKETS = 64, 64
_JPEG_EXIF = b"Exif\0\0"


@dataclass(frozen=True, slots=True)
class Block:
    """A segment, chunk or box that is not taken apart. Its bytes are read only when asked for."""

    name: str
    file: FileBytes
    start: int
    end: int

    @classmethod
    def of(cls, name: str, data: bytes) -> "Block":
        return cls(name, FileBytes(BytesIO(data)), 0, len(data))

    def pieces(self) -> Iterator[bytes]:
        return self.file.pieces(self.start, self.end)


class Record:
    """Values are read from the file on demand, so it must stay open.

    ``is_thorough`` asks also for what takes long to find and says nothing to a search, such as data
    after the picture. ``is_complete`` turns false if some part of the file could not be listed."""

    def __init__(self, is_thorough: bool = False) -> None:
        self.is_thorough = is_thorough
        self.is_complete = True
        self.tags: dict[tuple[str, int], list[tags.Tag]] = defaultdict(list)
        self.properties: list[xmp.Property] = []
        self.data_sets: list[iptc.DataSet] = []
        self.texts: list[tuple[str, str]] = []
        """Comments and PNG's texts, each under its key."""
        self.blocks: list[Block] = []
        self._packets_left = _MOST_PACKETS

    def __bool__(self) -> bool:
        """Whether it says anything that is understood."""
        return bool(self.tags or self.properties or self.data_sets or self.texts)

    def tagged(self, *numbers: int, directory: str = MAIN) -> list[tags.Tag]:
        return [tag for number in numbers for tag in self.tags.get((directory, number), ())]

    def tag_texts(self, *numbers: int) -> list[str]:
        return [tag.text() for tag in self.tagged(*numbers)]

    def add_exif(self, block: bytes, directory: str = MAIN) -> None:
        """A damaged one does not hide the blocks that follow it."""
        block = block.removeprefix(_JPEG_EXIF)
        try:
            if self._admits(block):
                self.add_tiff(FileBytes(BytesIO(block)), directory)
        except struct.error:
            self.add_data("damaged EXIF", block)

    def add_tiff(self, file: FileBytes, directory: str = MAIN) -> None:
        """Raises ``struct.error`` at a directory that lies outside the file."""
        waiting: list[tuple[str, int | None]] = [(directory, None)]
        seen, end = set[int | None](), 0
        for name, at in waiting:
            if at in seen or (name in (INTEROP, PREVIEW) and not self.is_thorough):
                continue
            if len(seen) == _MOST_DIRECTORIES:
                self.is_complete = False
                return
            seen.add(at)
            found = tags.directory(file, at)
            for number, tag in found.tags:
                if number in _CHILDREN:
                    waiting += [(_CHILDREN[number], each) for each in tag.integers() if each]
                else:
                    self._add_tag(name, number, tag)
            if self.is_thorough:
                end = max(end, _extent(found))
                for start, length in (
                    _pieces(dict(found.tags), _THUMBNAIL) if name == PREVIEW else ()
                ):
                    self.add_block("preview", file, start, start + length)
                is_page = found.next and (at is None or name == PREVIEW)
                waiting += [(PREVIEW, found.next)] if is_page else []
        self.add_rest("data after the tags", file, end)

    def _add_tag(self, directory: str, number: int, tag: tags.Tag) -> None:
        readers = self._READERS if directory == MAIN else {}
        if number in readers and (data := tag.data()):
            readers[number](self, data)
        else:
            self.tags[directory, number].append(tag)

    def add_xmp(self, packet: bytes) -> None:
        if self._admits(packet):
            properties, is_whole = xmp.properties(packet)
            self.properties += properties
            if not is_whole:
                self.add_data("damaged XMP", packet)

    def add_iptc(self, block: bytes) -> None:
        data_sets, rest = iptc.data_sets(block)
        self.data_sets += data_sets
        if rest.strip(b"\0"):
            self.add_data("damaged IPTC", rest)

    def add_photoshop(self, section: bytes) -> None:
        readers = {0x0404: self.add_iptc, 0x0422: self.add_exif, 0x0424: self.add_xmp}
        for key, data in photoshop_resources(section):
            if key in readers:
                readers[key](data)
            else:
                self.add_data(f"Photoshop {key}", data)

    def add_data(self, name: str, data: bytes) -> None:
        if self.is_thorough:
            self.blocks.append(Block.of(name, data))

    def add_block(self, name: str, file: FileBytes, start: int, end: int) -> None:
        self.blocks.append(Block(name, file, start, end))

    def add_rest(self, name: str, file: FileBytes, start: int, end: int | None = None) -> None:
        """Bytes that the format gives no meaning, unless they are only padding."""
        if self.is_thorough:
            rest = Block(name, file, start, file.size if end is None else end)
            if not all(re.fullmatch(rb"[\0\xff]*", piece) for piece in rest.pieces()):
                self.blocks.append(rest)

    def _admits(self, packet: bytes) -> bool:
        """Packets can hold packets, without end."""
        self._packets_left -= bool(packet)
        self.is_complete &= self._packets_left >= 0
        return bool(packet) and self._packets_left >= 0

    _READERS = {_TIFF_XMP: add_xmp, _TIFF_IPTC: add_iptc, _TIFF_PHOTOSHOP: add_photoshop}  # noqa: RUF012


def _extent(directory: tags.Directory) -> int:
    """Where the last byte ends that the directory accounts for."""
    by_number = dict(directory.tags)
    pieces = (each for kind in (_STRIPS, _TILES, _THUMBNAIL) for each in _pieces(by_number, kind))
    return max(directory.end, *(tag.end for tag in by_number.values()), *map(sum, pieces), 0)


def _pieces(by_number: dict[int, tags.Tag], kind: tuple[int, int]) -> Iterator[tuple[int, int]]:
    offsets, lengths = (by_number[each].integers() if each in by_number else [] for each in kind)
    return zip(offsets, lengths, strict=False)
