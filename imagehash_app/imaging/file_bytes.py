"""Reading that trusts no offset or length in a file, and the structures that formats share."""

import os
from collections.abc import Iterator
from typing import BinaryIO

MAX_BLOCK_BYTES = 16 << 20
MAX_PARTS = 50_000
"""How many segments, chunks or boxes are looked at."""
_PIECE_BYTES = 1 << 20


class FileBytes:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.size = file.seek(0, os.SEEK_END)

    def read(self, start: int, length: int) -> bytes:
        """Short at the end of the file, and empty if the request makes no sense."""
        if not (0 <= start < self.size and 0 <= length <= MAX_BLOCK_BYTES):
            return b""
        self._file.seek(start)
        return self._file.read(length)

    def number(self, start: int, length: int) -> int:
        """Big-endian."""
        return int.from_bytes(self.read(start, length))

    def between(self, start: int, end: int) -> bytes:
        return self.read(start, end - start)

    def pieces(self, start: int, end: int) -> Iterator[bytes]:
        """A stretch of any length."""
        for at in range(start, min(end, self.size), _PIECE_BYTES):
            yield self.read(at, min(end - at, _PIECE_BYTES))

    def boxes(self, at: int, end: int) -> Iterator[tuple[bytes, int, int]]:
        """Each ISO media box's name, and where its content starts and ends. HEIF, AVIF, CR3,
        JPEG XL and JPEG 2000 are made of them. One that is cut short ends at ``end``."""
        for _ in range(MAX_PARTS):
            size, header = self.number(at, 4) or end - at, 8  # A size of 0 means all the rest.
            if size == 1:  # The true size follows the name.
                size, header = self.number(at + 8, 8), 16
            if size < header or at + header > end:
                return
            yield self.read(at + 4, 4), at + header, min(at + size, end)
            at += size

    def boxes_by_name(self, at: int, end: int) -> dict[bytes, tuple[int, int]]:
        return {name: (first, last) for name, first, last in self.boxes(at, end)}


def photoshop_resources(section: bytes) -> Iterator[tuple[int, bytes]]:
    """Each one's id and data. PSD files have them, and so do the JPEGs and TIFFs of Photoshop.
    Whatever follows the last comes under the id 0."""
    at = 0
    while section.startswith(b"8BIM", at) and at + 12 <= len(section):
        key = int.from_bytes(section[at + 4 : at + 6])
        at += 6 + (section[at + 6] + 2) // 2 * 2  # Past a counted name, padded to be even.
        length = int.from_bytes(section[at : at + 4])
        yield key, section[at + 4 : at + 4 + length]
        at += 4 + length + length % 2
    if section[at:].strip(b"\0"):
        yield 0, section[at:]
