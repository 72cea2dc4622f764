"""Cuts a sentence into words and signs, each of which knows its place in the text."""

import re
import unicodedata
from typing import NamedTuple

from imagehash_app.library.search.fields import FIELDS
from imagehash_app.text import folded

LONGEST_SENTENCE = 1000
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_FIELD = f"(?ai:{'|'.join(FIELDS)})"
_TOKEN = re.compile(
    rf"""(?:(?P<field>{_FIELD}):\ ?)?["“„«](?P<quoted>[^"“”«»]*)(?:["”“»]|$)
    | (?P<named>{_FIELD}):\ ?(?P<value>[^\s,"]+)
    | [{_UNSPACED}] | [^\W{_UNSPACED}]+ | \S""",
    re.VERBOSE,
)


class Token(NamedTuple):
    key: str
    """Folded. It is a quotation mark for what is quoted or follows a field's name."""
    start: int
    end: int
    literal: str | None = None
    field: str = ""


def normalised(sentence: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", sentence).replace("\0", " ").split())


def tokens_of(text: str) -> list[Token]:
    found = []
    for match in _TOKEN.finditer(text[:LONGEST_SENTENCE]):
        literal = match["value"] or match["quoted"]
        key = '"' if literal is not None else folded(match[0]).replace(" ", "") or "?"
        field = (match["named"] or match["field"] or "").lower()
        found.append(Token(key, *match.span(), literal and literal.strip(), field))
    return found


def key_of(name: str) -> str:
    """Equal for all the ways to type a name. Signs between its words do not count."""
    return " ".join(re.findall(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+", folded(name)))


def is_inside_a_word(text: str, at: int) -> bool:
    """Whether that place lies within something like "AB-2019-77", "2019.jpg" or "no-entry"."""
    return bool(
        _JOINED.fullmatch(text[max(at - 2, 0) : at + 1])
        or _JOINED.fullmatch(text[max(at - 1, 0) : at + 2])
    )


_JOINED = re.compile(rf"[^\W{_UNSPACED}][-./:@#][^\W{_UNSPACED}]")
