"""Reads a sentence as terms: conditions, and phrases for the model, each perhaps negated."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate

from imagehash_app.library.search.conditions import Is
from imagehash_app.library.search.fields import FIELDS
from imagehash_app.library.search.periods import NUMBERS, Calendar
from imagehash_app.library.search.selectors import KINDS
from imagehash_app.library.search.sentences import tokens
from imagehash_app.library.search.sentences.vocabulary import (
    FILLERS,
    JOINTS,
    LONGEST_NAME,
    NEGATIONS,
    Vocabulary,
)

_STARS = re.compile(
    r"(?:rated )?(?:at least )?(?P<count>[1-5]|one|two|three|four|five)(?: \+| or more)?"
    r"(?: -)? stars?(?: (?:or|and) (?:more|better|higher|up|above))?(?= |$)"
)
_FIXED = {
    **{
        key: Is("kind", kind)
        for kind, words in KINDS.items()
        for word in words
        for key in (word, f"{word}s")
    },
    **dict.fromkeys(("starred", "rated"), Is("min_rating", 1)),
    **{" ".join("★" * count): Is("min_rating", count) for count in range(1, 6)},
    **dict.fromkeys(("favourite", "favourites", "favorite", "favorites"), Is("favourite", True)),
}
_ALSO_THINGS = {
    "film",
    "clip",
    "clips",
    "raw",
    "still",
    "stills",
    "movie",
    "summer",
    "winter",
    "spring",
    "fall",
    "autumn",
    "march",
    "mars",
    "may",
}
"""These are read as a kind or a date, and may describe a picture as well."""
_CUES = {
    "in": {"date", "place", "album", "collection"},
    "from": {"date", "place", "album", "collection"},
    "during": {"date"},
    "near": {"place"},
    "labelled": {"label"},
    "labeled": {"label"},
    "tagged": {"label"},
    "folder": {"album"},
    "collection": {"collection"},
}
"""A word before a name that says which fields are meant."""
_ONE_AT_A_TIME = {"date", "place", "kind", "camera", "album"}
"""No image has two of these, so "and" between two means "or"."""


@dataclass(frozen=True)
class Term:
    """A run of words. Any of its ``readings`` will do, or a picture that ``may_look`` so."""

    start: int
    end: int
    words: str
    readings: tuple[Is, ...] = ()
    may_look: bool = True
    negated: bool = False
    is_alternative: bool = False
    """It is joined to the term before by "or"."""
    lead: int = 0
    """Where the words begin that lead up to it, such as "without" or "in"."""


@dataclass(frozen=True)
class Sentence:
    text: str = ""
    terms: tuple[Term, ...] = ()

    def without(self, term: Term) -> str:
        """The text as it would be with that term taken out."""
        rest = self.text[term.end :]
        if term == self.terms[0] and len(self.terms) > 1:
            following = self.terms[1]
            rest = self.text[following.lead if following.negated else following.start :]
        text = self.text[: term.lead] + " " + rest
        return "" if len(self.terms) == 1 else " ".join(text.split()).strip(" ,").replace(" ,", ",")

    def reading_as(self, term: Term, field: str | None) -> str:
        """The text, with that term read in one way alone: as a field, or else literally."""
        words = term.words.replace('"', " ")
        spelled = f'"{words}"' if not field or " " in words else words
        spelled = f"{field}:{spelled}" if field else spelled
        return self.text[: term.start] + spelled + self.text[term.end :]


def parse(sentence: str, vocabulary: Vocabulary, calendar: Calendar) -> Sentence:
    text = tokens.normalised(sentence)
    terms = (
        _Parser(text, vocabulary, calendar).terms() if len(text) <= tokens.LONGEST_SENTENCE else []
    )
    if text and not terms and not re.search(r"(?i)\b(photo|pic|image)\w*$", text):
        terms = [Term(0, len(text), text)]
    return Sentence(text, tuple(terms))


class _Parser:
    def __init__(self, text: str, vocabulary: Vocabulary, calendar: Calendar) -> None:
        self._text, self._vocabulary, self._calendar = text, vocabulary, calendar
        self._tokens = tokens.tokens_of(text)
        self._keys = [token.key for token in self._tokens]
        self._spaced = " ".join(self._keys)
        self._offsets = list(accumulate((len(key) + 1 for key in self._keys), initial=0))

    def terms(self) -> list[Term]:
        found: list[Term] = []
        at, between = 0, list[tokens.Token]()
        while at < len(self._tokens):
            term, length = self._condition_at(at)
            if term is None and self._is_small_word(at):
                between.append(self._tokens[at])
            else:
                token = self._tokens[at]
                term = term or Term(token.start, token.end, self._text[token.start : token.end])
                _join(found, term, between, self._text)
                between = []
            at += length
        return found

    def _is_small_word(self, at: int) -> bool:
        if (key := self._keys[at]) in ("folder", "collection"):  # Each is also a thing.
            return at + 1 < len(self._keys) and any(
                each.field in _CUES[key] for _, each in self._names_at(at + 1)
            )
        return key in FILLERS or key in NEGATIONS or key in JOINTS or key in _CUES

    def _condition_at(self, at: int) -> tuple[Term | None, int]:
        token = self._tokens[at]
        if token.literal is not None:
            return self._literal(token), 1
        if tokens.is_inside_a_word(self._text, token.start):
            return None, 1
        options = [*self._patterns_at(at), *self._names_at(at)]
        options = [
            (n, each)
            for n, each in options
            if not tokens.is_inside_a_word(self._text, self._tokens[at + n - 1].end)
        ]
        if not options:
            return None, 1
        length = max(n for n, _ in options)
        readings = [each for n, each in options if n == length]
        before = [key for key in self._keys[max(0, at - 2) : at] if key not in ("the", "my")][-1:]
        cued = [each for each in readings if before and each.field in _CUES.get(before[0], ())]
        is_fixed = readings[0].field in ("date", "kind", "min_rating", "favourite")
        if is_fixed and any(
            map(str.isdigit, self._spaced[self._offsets[at] : self._offsets[at + length]])
        ):
            readings = readings[:1]  # A folder named 2019 may hold photos of other years.
        may_look = not cued and (not is_fixed or (length == 1 and token.key in _ALSO_THINGS))
        end = self._tokens[at + length - 1].end
        length += 2 * (self._keys[at + length : at + length + 2] == ["'", "s"])
        return Term(
            token.start, end, self._text[token.start : end], tuple(cued or readings), may_look
        ), length

    def _literal(self, token: tokens.Token) -> Term | None:
        words = token.literal or ""
        if field := FIELDS.get(token.field or ""):
            with suppress(ValueError):
                value = field.kind.check(field.kind.parse(words))
                if field.select and (
                    field.name != "collection"
                    or Is("collection", value) in self._vocabulary.readings(tokens.key_of(words))
                ):
                    return Term(token.start, token.end, words, (Is(field.name, value),), False)
        typed = self._text[token.start : token.end] if token.field else words
        return Term(token.start, token.end, typed) if typed.strip() else None

    def _patterns_at(self, at: int) -> list[tuple[int, Is]]:
        """Each with its length in tokens."""
        found, offset = [], self._offsets[at]
        if period := self._calendar.read(self._spaced, offset):
            found.append((len(self._spaced[offset : period[1]].split()), Is("date", period[0])))
        if stars := _STARS.match(self._spaced, offset):
            count = NUMBERS.get(stars["count"]) or int(stars["count"])
            found.append((len(stars[0].split()), Is("min_rating", count)))
        runs = (
            (n, " ".join(self._keys[at : at + n]))
            for n in range(1, min(6, len(self._keys) - at + 1))
        )
        return found + [(n, _FIXED[run]) for n, run in runs if run in _FIXED]

    def _names_at(self, at: int) -> list[tuple[int, Is]]:
        found, start = [], self._tokens[at].start
        for length, last in enumerate(self._tokens[at : at + LONGEST_NAME], 1):
            if last.literal is not None or not tokens.key_of(self._keys[at]):
                break
            if tokens.key_of(last.key):
                key = tokens.key_of(self._text[start : last.end])
                found += [(length, each) for each in self._vocabulary.readings(key)]
        return found


def _join(found: list[Term], term: Term, between: list[tokens.Token], text: str) -> None:
    """Add a term, as the small words before it say. Plain words run together into a phrase."""
    keys, last = {token.key for token in between}, found[-1] if found else None
    term = replace(term, lead=between[0].start if between else term.start)
    if last is None or keys & NEGATIONS:
        found.append(replace(term, negated=bool(keys & NEGATIONS)))
        return
    fields, last_fields = ({each.field for each in t.readings} for t in (term, last))
    is_listed = bool(keys & {"and", "&", ","}) and not keys - {"and", "&", ",", "the", "a", "in"}
    if keys & {"or", "nor"} or (
        last.negated
        and is_listed
        and (fields == last_fields or ("," not in keys and bool(fields & last_fields)))
    ):
        found.append(replace(term, negated=last.negated, is_alternative=not last.negated))
        _join_list(found, text)
    elif (
        is_listed
        and fields & last_fields & _ONE_AT_A_TIME
        and ("," not in keys or "place" not in fields)
    ):
        found.append(replace(term, is_alternative=True))
        _join_list(found, text)
    elif not (term.readings or last.readings) and not (last.negated and keys):
        words = last.words + text[last.end : term.start] + term.words
        found[-1] = replace(last, end=term.end, words=words)
    else:
        found.append(term)


def _join_list(found: list[Term], text: str) -> None:
    """In "Paris, Lyon or Kyoto", the commas mean "or" too."""
    fields = {each.field for each in found[-1].readings}
    for at in range(len(found) - 2, 0, -1):
        before, term = found[at - 1], found[at]
        shares = all(fields & {each.field for each in t.readings} for t in (before, term))
        if not shares or text[before.end : term.start].strip() != "," or term.negated:
            break
        found[at] = replace(term, is_alternative=True)
