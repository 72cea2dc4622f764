"""Blocks of metadata, and reading that trusts no offset or length in a file."""

import os
from enum import Enum
from typing import BinaryIO

MAX_BLOCK_BYTES = 16 << 20
MAX_PARTS = 50_000
"""How many segments, chunks or boxes are looked at."""

Kind = Enum("Kind", "XMP IPTC")
Block = tuple[Kind, bytes]


class Source:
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
