"""Reads a sentence as terms: conditions, and phrases for the model, each perhaps negated."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from imagehash_app.library.search.conditions import Is
from imagehash_app.library.search.fields import FIELDS
from imagehash_app.library.search.periods import NUMBERS, Calendar
from imagehash_app.library.search.selectors import KINDS
from imagehash_app.library.search.sentences import tokens
from imagehash_app.library.search.sentences.flaws import flaw_at
from imagehash_app.library.search.sentences.joining import join
from imagehash_app.library.search.sentences.terms import Sentence, Term
from imagehash_app.library.search.sentences.vocabulary import LONGEST_NAME, SMALL_WORDS, Vocabulary

_STARS = re.compile(
    r"(?:rated )?(?:at least |(?P<over>more than |over )|(?P<under>(?:less|fewer) than |under ))?"
    r"(?P<count>[1-5]|one|two|three|four|five)(?: \+| or more)?(?: -)? stars?"
    r"(?: (?:or|and) (?:more|better|higher|up|above|(?P<at_most>less|fewer|lower|below)))?(?= |$)"
)
_FIXED = {
    **{word + s: Is("kind", kind) for kind in KINDS for word in KINDS[kind] for s in ("", "s")},
    **dict.fromkeys(("starred", "rated", "unrated", "unstarred"), Is("min_rating", 1)),
    **{" ".join("★" * count): Is("min_rating", count) for count in range(1, 6)},
    **dict.fromkeys(("favourite", "favourites", "favorite", "favorites"), Is("favourite", True)),
    "hidden": Is("hidden", True),
}
_ALSO_THINGS = re.compile(
    r"(the )?(film|clips?|raw|stills?|movie|summer|winter|spring|fall|autumn|march|mars|mayo?)"
)
"""These are read as a kind or a date, and may describe a picture as well."""
_PHOTOS = r"(?:photo|picture|pic|image)s?"
_SMALL_PHRASES = re.compile(
    r"(?:(?P<not>(?:anything|everything|all) but|other than|(?:apart|aside) from|w / o"
    r"|(?:is|are|was|were|do|does|did)n ' t)"
    rf"|{_PHOTOS} (?:and|or|&) videos?|videos? (?:and|or|&) {_PHOTOS}"
    r"|nothing but|can be seen|(?:look|looking|searching) for|(?:i ' d|would) like"
    r"|(?:i|we|that|where|there|who) ' (?:m|s|re|ve))(?= |$)"
)
_CUES = {
    **dict.fromkeys(("in", "from"), ("date", "place", "album", "collection")),
    "during": ("date",),
    "near": ("place",),
    **dict.fromkeys(("labelled", "labeled", "tagged"), ("label",)),
}
"""A word before a name that says which fields are meant."""
_NOUN_CUES = {
    **dict.fromkeys(("label", "keyword", "tag"), ("label",)),
    "folder": ("album",),
    "album": ("album", "collection"),
    "collection": ("collection",),
    "camera": ("camera",),
    "outside": ("place",),
}
"""These say so beside a name of such a field, and are plain words anywhere else."""
_GOING_ON = (["or"], ["nor"], ["and"], [","], [",", "or"], [",", "and"])


class _Option(NamedTuple):
    length: int
    """In tokens."""
    reading: Is
    is_name: bool = False
    negated: bool = False


def parse(sentence: str, vocabulary: Vocabulary, calendar: Calendar) -> Sentence:
    text = tokens.normalised(sentence)
    is_short = len(text) <= tokens.LONGEST_SENTENCE
    terms = _Parser(text, vocabulary, calendar).terms() if is_short else []
    asks_for_all = is_short and re.search(rf"(?i)\b({_PHOTOS}|photographs|everything)\b", text)
    if text and not terms and not asks_for_all:
        terms = [Term(0, len(text), text, text)]
    return Sentence(text, tuple(terms))


class _Parser:
    def __init__(self, text: str, vocabulary: Vocabulary, calendar: Calendar) -> None:
        self._text, self._vocabulary, self._calendar = text, vocabulary, calendar
        self._tokens = tokens.tokens_of(text)
        self._keys = [token.key for token in self._tokens]
        self._spaced = " ".join(self._keys)
        self._offsets = list(accumulate((len(key) + 1 for key in self._keys), initial=0))
        self._found: list[Term] = []
        self._between: list[tokens.Token] = []
        """The small words since the last term."""
        self._cue = ""

    def terms(self) -> list[Term]:
        at = 0
        while at < len(self._tokens):
            token, options = self._tokens[at], self._options_at(at)
            key, length = self._small_words_at(at)
            if length > (options[0].length if options else 0):
                self._between.append(token._replace(key=key))
            elif options:
                length = self._add_condition(at, options)
            else:
                length = 1
                self._add_words(token)
            at += length
        return self._found

    def _add(self, term: Term) -> None:
        lead = self._between[0].start if self._between else term.start
        keys = {token.key for token in self._between}
        keys |= {"not"} if "outside" in keys else set()
        join(self._found, replace(term, lead=lead), keys, self._text)
        self._between = []

    def _small_words_at(self, at: int) -> tuple[str, int]:
        """What they amount to, and their length in tokens, which is 0 if there are none."""
        token, key = self._tokens[at], self._keys[at]
        if phrase := _SMALL_PHRASES.match(self._spaced, self._offsets[at]):
            return "not" if phrase["not"] else "the", len(phrase[0].split())
        if token.literal is not None or self._is_in_a_word(at, 1):
            return key, int(token.literal == "")
        last = self._found[-1] if self._found and not self._between else None
        if key == "-" and re.match(r" -[^\W\d]", f" {self._text}"[token.start :]):
            return "not", 1
        if key in _NOUN_CUES:
            following = self._options_at(at + 1) if at + 1 < len(self._keys) else []
            return key, any(each.reading.field in _NOUN_CUES[key] for each in following)
        if key in ("can", "show") and last and last.may_look:  # "tin can", "dog show"
            return key, 0
        if key in _CUES or key in "()[]" or key in SMALL_WORDS:
            return key, 1
        is_sign = key == "+" or unicodedata.category(key[0])[0] == "P"
        return key, is_sign and not self._touches_plain_word(at)

    def _touches_plain_word(self, at: int) -> bool:
        """Such a sign is text, as in "100%" or "#1"."""
        token, last = self._tokens[at], self._found[-1] if self._found else None
        if last and last.end == token.start:
            return not last.readings
        return self._text[token.end : token.end + 1].isalnum() and not self._options_at(at + 1)

    def _is_in_a_word(self, at: int, length: int) -> bool:
        start, end = self._tokens[at].start, self._tokens[at + length - 1].end
        return any(tokens.is_inside_a_word(self._text, each) for each in (start, end))

    def _add_words(self, token: tokens.Token) -> None:
        words = token.literal or ""
        if token.field and (reading := self._reading_as(token.field, words)):
            self._add(Term(token.start, token.end, words, words, (reading,), may_look=False))
        else:
            words = words if words and not token.field else self._text[token.start : token.end]
            self._add(Term(token.start, token.end, words, words))

    def _reading_as(self, name: str, words: str) -> Is | None:
        """As a sentence would read the words, as in "label:dogs", or else as the filter does."""
        inner, field = _Parser(words, self._vocabulary, self._calendar), FIELDS[name]
        for each in inner._options_at(0) if inner._tokens else ():
            is_meant = each.reading.field == ("album" if name == "folder" else name)
            if is_meant and each.length == len(inner._tokens) and not each.negated:
                return each.reading
        if field.select and name != "collection":  # One that does not exist is an error.
            with suppress(ValueError):
                return Is(name, field.kind.check(field.kind.parse(words)))
        return None

    def _add_condition(self, at: int, options: list[_Option]) -> int:
        """Gives the number of tokens that it took."""
        length, is_name = options[0].length, options[0].is_name
        run = " ".join(self._keys[at : at + length])
        if not is_name and any(map(str.isdigit, run)):
            options = options[:1]  # A folder named 2019 may hold photos of other years.
        start, end = self._tokens[at].start, self._tokens[at + length - 1].end
        words, readings = self._text[start:end], [each.reading for each in options]
        following = self._keys[at + length : at + length + 2]
        noun = following[0] if following and following[0] != "outside" else ""
        if cued := [each for each in readings if each.field in _NOUN_CUES.get(noun, ())]:
            length += 1
        else:
            cued, length = self._cued(readings), length + 2 * (following == ["'", "s"])
        may_look = not cued and bool(is_name or _ALSO_THINGS.fullmatch(run))
        end, negated = self._tokens[at + length - 1].end, options[0].negated
        self._add(Term(start, end, words, words, tuple(cued or readings), may_look, negated))
        return length

    def _cued(self, readings: list[Is]) -> list[Is]:
        """Those that the small words before them ask for. A cue holds for a whole list."""
        keys, cues = [token.key for token in self._between], _CUES | _NOUN_CUES
        goes_on = self._found and self._found[-1].readings and keys in _GOING_ON
        self._cue = next((key for key in keys[::-1] if key in cues), self._cue if goes_on else "")
        if self._cue == "in" and not any(each.field in ("date", "place") for each in readings):
            return []  # "dog in snow" is not only about a folder of that name.
        return [each for each in readings if each.field in cues.get(self._cue, ())]

    def _options_at(self, at: int) -> list[_Option]:
        """The readings of the longest run of words that has any."""
        names = self._names_at(at)
        options = [*self._patterns_at(at), *names, *self._flaws_at(at, names)]
        options = [each for each in options if not self._is_in_a_word(at, each.length)]
        length = max((each.length for each in options), default=0)
        return [each for each in options if each.length == length]

    def _patterns_at(self, at: int) -> list[_Option]:
        found, offset = [], self._offsets[at]
        if period := self._calendar.read(self._spaced, offset):
            length = len(self._spaced[offset : period[1]].split())
            found.append(_Option(length, Is("date", period[0])))
        if stars := _STARS.match(self._spaced, offset):
            least = NUMBERS.get(stars["count"]) or int(stars["count"])
            least = min(least + bool(stars["over"] or stars["at_most"]), 5)
            is_below = bool(stars["under"] or stars["at_most"])
            found.append(_Option(len(stars[0].split()), Is("min_rating", least), negated=is_below))
        for length in range(1, min(6, len(self._keys) - at + 1)):
            if (run := " ".join(self._keys[at : at + length])) in _FIXED:
                found.append(_Option(length, _FIXED[run], negated=run.startswith("un")))
        return found

    def _flaws_at(self, at: int, names: list[_Option]) -> list[_Option]:
        """A label or a folder called "Blank" keeps its name."""
        last = self._found[-1] if self._found and not self._between else None
        flaw = flaw_at(self._spaced, self._offsets[at], bool(last and not last.readings))
        if not flaw or any(each.length == flaw[1] for each in names):
            return []
        return [_Option(flaw[1], Is(flaw[0], True))]

    def _names_at(self, at: int) -> list[_Option]:
        found, start = [], self._tokens[at].start
        for length, last in enumerate(self._tokens[at : at + LONGEST_NAME], 1):
            if last.literal is not None or not tokens.key_of(self._keys[at]):
                break
            if tokens.key_of(last.key):
                readings = self._vocabulary.readings(tokens.key_of(self._text[start : last.end]))
                found += [_Option(length, each, is_name=True) for each in readings]
        return found
