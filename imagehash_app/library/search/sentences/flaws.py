"""Tells where a word such as "dark" judges the picture, and where it describes a thing in it."""

import re

from imagehash_app.library.search.sentences.vocabulary import SMALL_WORDS

_SAYINGS = {
    "blurry": "blurry|blurred|unsharp|out (?:- )?of (?:- )?focus",
    "dark": "dark|under(?: - | )?exposed",
    "washed_out": "washed(?: - | |_)out|over(?: - | )?exposed",
    "blank": "blank",
    "outlier": "outliers?",
}
FLAW_FIELDS = frozenset(_SAYINGS)
_FLAW = re.compile(
    "(?:(?:too|very) )?(?:{})(?= |$)".format("|".join(f"(?P<{k}>{v})" for k, v in _SAYINGS.items()))
)
_ONLY_OF_PICTURES = re.compile(r"too |blurry|unsharp|focus|exposed|outlier")
_PICTURES = re.compile(
    r" (?:(?:photo|photograph|picture|pic|image|shot|screenshot|scan|still|panorama"
    r"|favou?rite)s?|\d{4})(?= |$)"
)
_EMPTY_NOUN = re.compile(r" (?:ones|files)(?= |$)")
_GROUND = re.compile(r" (?:background|foreground|backdrop|light|motion|reflection)s?(?= |$)")
_JOINER = re.compile(r"(?: (?:,|and|or|nor|&))+ ")
_OF_A_NOUN = frozenset({"the", "a", "an", "after", "before", "until", "at", "in"})
_OF_A_CONDITION = frozenset(
    """after before between during last near rated since starred tagged labelled labeled this today
    until yesterday other older newer outside""".split()
)


def flaw_at(spaced: str, offset: int, follows_plain_word: bool) -> tuple[str, int] | None:
    """The field that is said at this place in a sentence's keys, and its length in tokens."""
    if not (said := _FLAW.match(spaced, offset)) or _GROUND.match(spaced, said.end()):
        return None
    assert said.lastgroup
    found = said.lastgroup, len(said[0].split())
    if _EMPTY_NOUN.match(spaced, said.end()):
        return found[0], found[1] + 1
    if _ONLY_OF_PICTURES.search(said[0]):
        return found
    if noun := _PICTURES.match(spaced, said.end()):  # But not "blank picture frame".
        return None if _is_plain_word_at(spaced, noun.end()) else found
    before = spaced[:offset].split()[-1:]
    if follows_plain_word or _OF_A_NOUN.intersection(before):  # "point blank", "in the dark"
        return None
    if joiner := _JOINER.match(spaced, said.end()):  # "dark or blank", but not "dark and stormy"
        if _FLAW.match(spaced, joiner.end()):
            return found if flaw_at(spaced, joiner.end(), False) else None
        return None if _is_plain_word_at(spaced, joiner.end() - 1) else found
    return None if _is_plain_word_at(spaced, said.end()) else found


def _is_plain_word_at(spaced: str, space: int) -> bool:
    """Whether the word after this space may be, or lead up to, a thing."""
    word = spaced[space + 1 :].partition(" ")[0]
    if _FLAW.match(spaced, space + 1):
        return flaw_at(spaced, space + 1, False) is None
    return word.isalpha() and word not in SMALL_WORDS and word not in _OF_A_CONDITION
