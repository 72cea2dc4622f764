"""Finds a word in very many short texts, whatever their letter case and accents.

The texts are kept as folded UTF-8, with a bit for each byte that tells whether a word may start or
end there. Nothing is put between the words, so "tahoe" and "laketahoe" both find "LakeTahoe".
"""

import unicodedata
from functools import cache

import numpy as np

from imagehash_app.text import unaccented

END = "\0"

# Korean has spaces, but joins particles and compounds to its words.
_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYAN")

_APART, _DIGIT, _CAPITAL, _LETTER = range(4)


class Lines:
    """Texts numbered from 0 in the order of adding."""

    def __init__(self, joined: bytes = b"") -> None:
        self._blocks: list[_Block] = []
        self._count = 0
        self.add(joined)

    def add(self, joined: bytes) -> None:
        """UTF-8 texts, each followed by ``END``."""
        if joined:
            self._blocks.append(_Block(joined, self._count))
            self._count += joined.count(END.encode())

    def holding(self, word: str, may_go_on: bool) -> np.ndarray:
        """Line numbers, perhaps repeated. ``word`` is folded, and with ``may_go_on`` it need only
        be the start of one."""
        wanted = np.frombuffer(word.encode(errors="replace"), np.uint8)
        found = [block.holding(wanted, may_go_on) for block in self._blocks]
        return np.concatenate([np.empty(0, np.int64), *found])


class _Block:
    def __init__(self, joined: bytes, first_line: int) -> None:
        text = unaccented(joined.decode(errors="replace"))
        self._first_line = first_line
        self._bytes = np.frombuffer(text.casefold().encode(), np.uint8)
        self._counts = np.bincount(self._bytes, minlength=256)
        self._ends = np.flatnonzero(self._bytes == ord(END)).astype(np.int32)
        edges = np.zeros(len(self._bytes), bool)
        edges[self._bytes >> 6 != 0b10] = _word_edges(text)  # At each character's first byte.
        self._edges = np.packbits(edges)

    def holding(self, word: np.ndarray, may_go_on: bool) -> np.ndarray:
        rarest, *others = np.argsort(self._counts[word]).tolist()
        if not self._counts[word[rarest]] or len(word) >= len(self._bytes):
            return np.empty(0, np.int64)
        starts = np.flatnonzero(self._bytes[rarest : rarest - len(word)] == word[rarest])
        for offset in others:
            starts = starts[self._bytes[offset:].take(starts) == word[offset]]
        if not len(starts):
            return starts
        edges = np.unpackbits(self._edges).view(bool)
        starts = starts[edges.take(starts)]
        if not may_go_on:
            starts = starts[edges[len(word) :].take(starts)]
        return self._lines_at(starts.astype(np.int32)) + self._first_line

    def _lines_at(self, starts: np.ndarray) -> np.ndarray:
        if len(starts) < len(self._ends) / 4:
            return np.searchsorted(self._ends, starts)
        lengths = np.diff(self._ends, prepend=-1)  # For so many, a table is quicker.
        return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths).take(starts)


def _word_edges(text: str) -> np.ndarray:
    """For each character, whether a word may start with it, or end before it."""
    points = np.frombuffer(f"{END}{text}{END}".encode("utf-32-le"), "<u4")
    present = np.flatnonzero(np.bincount(points))
    table = np.zeros(present[-1] + 1, np.uint8)
    table[present] = [_kind(chr(point)) for point in present]
    kinds = table.take(points)
    before, here, after = kinds[:-2], kinds[1:-1], kinds[2:]
    is_change = (before != here) & ~((before == _CAPITAL) & (here == _LETTER))
    is_edge = is_change | (here == _APART) | ((here == _CAPITAL) & (after == _LETTER))  # NYC|Lake
    is_zero = points[1:-1] == ord("0")
    leading = np.flatnonzero(is_edge & is_zero)
    while len(leading := leading[after[leading] == _DIGIT] + 1):  # DSC|0|4821
        is_edge[leading] = True
        leading = leading[is_zero[leading]]
    return is_edge


@cache
def _kind(character: str) -> int:
    """Signs stand apart from their neighbours, and so do the letters of scripts without spaces."""
    category = unicodedata.category(character)
    if category[0] not in "LMN" or unicodedata.name(character, "").startswith(_UNSPACED):
        return _APART
    return _DIGIT if category[0] == "N" else _CAPITAL if category == "Lu" else _LETTER
