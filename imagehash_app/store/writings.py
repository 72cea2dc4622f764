"""The text that was read in pictures, and its full-text index.

The index has two columns. ``words`` is the folded text, cut by ``pieces_of``. ``tails`` has every
ending of every code, so that a search for a prefix finds any part of one.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase, digits

import numpy as np

from imagehash_app.records import Line
from imagehash_app.store.connections import Connection, column, id_list, parsed
from imagehash_app.text import folded

LONG_WORD = range(7, 31)
"""The lengths at which one letter may have been misread."""
SHORTEST_PART, _LONGEST_CODE = 4, 40
_UNSPACED = "\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"
_PIECE = re.compile(rf"[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+")
_CODE = re.compile(r"[a-z0-9]+(?:(?:[-./:,]|(?<=\d) (?=\d))[a-z0-9]+)*")


def pieces_of(text: str) -> list[str]:
    """Runs of letters, runs of digits, and each character of Chinese or Japanese."""
    return _PIECE.findall(folded(text))


def codes_of(text: str) -> list[str]:
    """Numbers with the letters that cling to them, and without their signs: "ab201977"."""
    runs = (run for run in _CODE.findall(folded(text)) if re.search("[0-9]", run))
    return [re.sub(r"\W", "", run) for run in runs]


@dataclass(frozen=True)
class Sought:
    """A word, a number or a phrase. Unless it ``is_quoted``, it may also match loosely."""

    text: str
    is_quoted: bool = False

    @cached_property
    def phrase(self) -> str:
        return " ".join(pieces_of(self.text))

    @cached_property
    def part(self) -> str:
        """What may stand anywhere in a code, if anything."""
        whole = self.phrase.replace(" ", "")
        is_code = len(whole) >= SHORTEST_PART and codes_of(whole) == [whole]
        return whole if is_code and not self.is_quoted else ""

    @cached_property
    def misreadings(self) -> frozenset[str]:
        word = self.phrase
        if self.is_quoted or not word.isalpha() or len(word) not in LONG_WORD:
            return frozenset()
        return frozenset(
            word[:at] + wrong + word[at + 1 :]
            for at, letter in enumerate(word)
            for wrong in ("", "rn", 2 * letter, letter + "s", *ascii_lowercase, *digits)
        ) - {word}

    def query(self, loosely: bool) -> str:
        """In FTS5's syntax. Only letters, digits and spaces stand between the quotes."""
        others = [f'"{word}"' for word in self.misreadings] + [f'"{self.part}"*'] * bool(self.part)
        return "(" + " OR ".join([f'words:"{self.phrase}"', *(others if loosely else ())]) + ")"

    def rows_in(self, lines: Sequence[Line]) -> set[int]:
        """The numbers of the lines where it stands. A phrase may go on in the next."""
        spelled = [(row, piece) for row, line in enumerate(lines) for piece in pieces_of(line.text)]
        pieces, wanted = [piece for _, piece in spelled], self.phrase.split()
        starts = (at for at in range(len(pieces)) if pieces[at : at + len(wanted)] == wanted)
        exact = {row for at in starts for row, _ in spelled[at : at + len(wanted)]}
        return exact or {row for row, line in enumerate(lines) if self._is_loosely_in(line.text)}

    def _is_loosely_in(self, text: str) -> bool:
        if self.part:
            return any(self.part in code for code in codes_of(text))
        return not self.misreadings.isdisjoint([*pieces_of(text), *_tails_of(text)])


def _tails_of(text: str) -> list[str]:
    return [
        code[at : at + _LONGEST_CODE]
        for code in codes_of(text)
        for at in range(len(code) - SHORTEST_PART + 1)
    ]


def put(db: Connection, content_id: int, lines: Sequence[Line]) -> None:
    db.execute("DELETE FROM writings WHERE content_id = ?", (content_id,))
    if lines:
        text = "\n".join(" ".join(line.text.split()) for line in lines)
        corners = np.array([line.corners for line in lines], "<f4").tobytes()
        db.execute("INSERT INTO writings VALUES (?, ?, ?)", (content_id, text, corners))
        db.execute(
            "INSERT INTO written_words (rowid, words, tails) VALUES (?, ?, ?)",
            (content_id, " ".join(pieces_of(text)), " ".join(dict.fromkeys(_tails_of(text)))),
        )


def exist(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM writings").fetchone() is not None


def lines_of(db: Connection, content_id: int | None) -> list[Line]:
    row = db.execute("SELECT text, corners FROM writings WHERE content_id = ?", (content_id,))
    text, packed = row.fetchone() or ("", b"")
    corners = np.frombuffer(packed, "<f4").reshape(-1, 4, 2).tolist()
    return [Line(t, tuple(map(tuple, c))) for t, c in zip(text.split("\n"), corners, strict=False)]


def by_image(db: Connection) -> dict[int, str]:
    """Of a video, that of its poster."""
    return dict(db.execute("SELECT id, text FROM writings CROSS JOIN images USING (content_id)"))


def saying(db: Connection, sought: Iterable[Sought], loosely: bool) -> np.ndarray:
    """The ids of the contents that have them all."""
    query = " AND ".join(each.query(loosely) for each in sought)
    return column(db, "SELECT rowid FROM written_words WHERE written_words MATCH ?", (query,))


def holders(db: Connection, content_ids: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of an image's id and that of its content or frame, for these or for all with text."""
    wanted = "content_id FROM writings" if content_ids is None else "value FROM json_each(:ids)"
    image_ids, found = db.execute(
        f"""SELECT group_concat(id), group_concat(content_id) FROM (
            SELECT id, content_id FROM images WHERE content_id IN (SELECT {wanted}) UNION ALL
            SELECT id, content_id FROM moments WHERE content_id IN (SELECT {wanted}))""",
        {"ids": None if content_ids is None else id_list(content_ids)},
    ).fetchone()
    return parsed(image_ids), parsed(found)


def pngs(db: Connection) -> np.ndarray:
    return column(db, "SELECT id FROM contents WHERE format = 'PNG'")


def purge(db: Connection) -> None:
    """FTS5 keeps the words of a deleted row in its index, until that is built anew."""
    db.execute("INSERT INTO written_words (written_words) VALUES ('rebuild')")
