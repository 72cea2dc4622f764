"""How coarsely a lossy WebP was compressed, by its frame header (RFC 6386, parts 7 and 19)."""

from io import SEEK_CUR
from typing import BinaryIO

import numpy as np

_FRAME_TAG_AND_SIZE = 10
_SEGMENTS = 4
_INDEXES, _STEPS = (0, 54, 83, 100, 127), (4, 58, 116, 167, 284)
"""Points on the format's table of steps, which is nearly straight between them."""


def coarsest_step(file: BinaryIO) -> float | None:
    """The largest quantisation step of any part of the picture. None for a lossless WebP."""
    file.seek(12)
    while len(head := file.read(8)) == 8:
        if head[:4] == b"VP8 ":
            header = file.read(_FRAME_TAG_AND_SIZE + 64)[_FRAME_TAG_AND_SIZE:]
            return float(np.interp(_highest_index(_Bits(header)), _INDEXES, _STEPS))
        size = int.from_bytes(head[4:], "little")
        file.seek(size + size % 2, SEEK_CUR)
    return None


def _highest_index(bits: "_Bits") -> int:
    bits.take(2)  # Colour space and clamping.
    is_absolute, of_segments = False, [0]
    if bits.take(1):
        has_map, has_values = bits.take(1), bits.take(1)
        if has_values:
            is_absolute = bool(bits.take(1))
            of_segments = [bits.optional(7) for _ in range(_SEGMENTS)]
            bits.skip_optional(_SEGMENTS, 7)  # Strengths of the loop filter.
        if has_map:
            bits.skip_optional(_SEGMENTS - 1, 8)
    bits.take(10)  # The loop filter's kind, level and sharpness.
    if bits.take(1) and bits.take(1):
        bits.skip_optional(8, 7)
    bits.take(2)  # The number of partitions.
    base = bits.take(7)
    return max(of_segments) + (0 if is_absolute else base)


class _Bits:
    """The format's arithmetic decoder, for bits that are as likely set as clear."""

    def __init__(self, data: bytes) -> None:
        self._value, self._range = int.from_bytes(data.ljust(64, b"\0")), 255
        self._unread = 8 * 63

    def take(self, count: int) -> int:
        number = 0
        for _ in range(count):
            split = (self._range + 1) // 2
            is_set = self._value >> self._unread >= split
            self._value -= (split << self._unread) * is_set
            self._range = self._range - split if is_set else split
            if self._range < 128:
                self._range, self._unread = 2 * self._range, self._unread - 1
            number = 2 * number + is_set
        return number

    def optional(self, count: int) -> int:
        """A flag, then a size and a sign if it is set."""
        return self.take(count) * (1 - 2 * self.take(1)) if self.take(1) else 0

    def skip_optional(self, fields: int, count: int) -> None:
        for _ in range(fields):
            self.take(count * self.take(1))
