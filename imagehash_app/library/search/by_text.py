"""Finds images by the text that was read in them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from imagehash_app.library.search.catalogue import Catalogue
from imagehash_app.records import Line
from imagehash_app.store import writings
from imagehash_app.store.connections import Connection
from imagehash_app.store.writings import Sought

CARRIERS = re.compile(
    "(receipt|invoice|bill|ticket|sign|menu|letter|document|page|note|poster|whiteboard|slide"
    "|message|text)s?"
)
"""What text stands on. A receipt need not say "receipt"."""
_ANNOUNCING = frozenset({"says", "saying", "mentions", "mentioning"})
"""As the first word, these stand for a carrier: "screenshot that says" leaves no other."""
_SAYING = _ANNOUNCING | {"say", "reads", "reading"}
_WORD = re.compile(r"""["“„«]([^"“”«»]*)(?:["”“»]|$)|[^\s"“„«]+""")
_WORD_START = re.compile(r"(?<!\S)\S|[\u3040-\u9fff]")
_MOST_WORDS, _SHORT_LINE = 16, 32
_FEW = 3000
"""The images of so many contents are looked up sooner than those of all with text."""


@dataclass(frozen=True)
class Question:
    """What a text must have. ``carriers`` are further words, which only bring it forward."""

    words: tuple[Sought, ...]
    carriers: tuple[Sought, ...] = ()

    @classmethod
    def of(cls, typed: str, small_words: frozenset[str] = frozenset()) -> "Question":
        found = [
            Sought(m[0]) if m[1] is None else Sought(m[1], True) for m in _WORD.finditer(typed)
        ]
        found = [each for each in found if each.phrase]
        found = [
            each for each in found if each.is_quoted or each.phrase not in small_words
        ] or found
        carriers = [e for e in found if not e.is_quoted and CARRIERS.fullmatch(e.phrase)]
        carriers += [e for e in found[:1] if not e.is_quoted and e.phrase in _ANNOUNCING]
        rest = [e for e in found if e not in carriers and (e.is_quoted or e.phrase not in _SAYING)]
        if not (small_words and carriers and rest):
            carriers, rest = [], found
        return cls(tuple(rest[:_MOST_WORDS]), tuple(carriers[:1]))

    @property
    def is_for_text(self) -> bool:
        """Rather than perhaps for a picture of the thing."""
        is_literal = (each.is_quoted or re.search(r"\d{3}", each.text) for each in self.words)
        return bool(self.carriers) or any(is_literal)


@dataclass(frozen=True, eq=False)
class TextMatches:
    """What a search found by text, from which the lines are read when they are wanted."""

    words: tuple[Sought, ...]
    content_ids: np.ndarray
    """By image id: the content or the frame whose text matched, or 0."""

    def content_of(self, image_id: int) -> int:
        return int(self.content_ids[image_id]) if image_id < len(self.content_ids) else 0

    def among(self, lines: Sequence[Line]) -> list[Line]:
        """Those that match, the one with most of the words first."""
        rows = [row for each in self.words for row in each.rows_in(lines)]
        return [lines[row] for row in sorted(set(rows), key=lambda row: (-rows.count(row), row))]

    def excerpt(self, text: str) -> str:
        """For little room: a long line from its first match on."""

        def matches(start: int) -> int:
            return sum(bool(each.rows_in([Line(text[start:], ())])) for each in self.words)

        if len(text) <= _SHORT_LINE or not (most := matches(0)):
            return text
        starts = (each.start() for each in _WORD_START.finditer(text))
        start = max(takewhile(lambda start: matches(start) == most, starts), default=0)
        return "…" * bool(start) + text[start:]

    def lines(self, db: Connection, image_ids: Iterable[int]) -> dict[int, str]:
        """The best one of each image that has any."""
        return {
            id_: line.text
            for id_ in image_ids
            for line in self.among(writings.lines_of(db, self.content_of(id_)))[:1]
        }


def contents_saying(catalogue: Catalogue, words: Sequence[Sought], loosely: bool) -> np.ndarray:
    """As ``TextMatches.content_ids``."""
    by_image = np.zeros(catalogue.size, np.int32)
    if words and len(found := writings.saying(catalogue.db, words, loosely)):
        is_few = len(found) <= _FEW
        image_ids, content_ids = (
            writings.holders(catalogue.db, found) if is_few else load(catalogue)
        )
        rows = np.flatnonzero(np.isin(content_ids, found))[::-1]  # A video's first frame wins.
        by_image[image_ids[rows]] = content_ids[rows]
    return by_image


def load(catalogue: Catalogue) -> tuple[np.ndarray, np.ndarray]:
    """Every image with text, and its content."""
    return catalogue.kept_with_results("with text", lambda: writings.holders(catalogue.db))


def that_say(catalogue: Catalogue, typed: str) -> np.ndarray:
    return contents_saying(catalogue, Question.of(typed).words, loosely=True) > 0
