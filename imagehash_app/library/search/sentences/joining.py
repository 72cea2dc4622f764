"""Decides what the small words between two terms say: and, or, without, or nothing."""

import re
from dataclasses import replace

from imagehash_app.library.search.conditions import Is
from imagehash_app.library.search.periods import Period
from imagehash_app.library.search.sentences.flaws import FLAW_FIELDS
from imagehash_app.library.search.sentences.terms import Term
from imagehash_app.library.search.sentences.vocabulary import NEGATIONS

_ONE_AT_A_TIME = {"date", "place", "kind", "camera", "album"}
"""No image has two of these, so "and" between two means "or"."""
_LISTING = {"and", "&", ","}
_WITHIN_A_LIST = _LISTING | {"the", "a", "an", "any", "my", "our", "in", "from"}


def join(found: list[Term], term: Term, keys: set[str], text: str) -> None:
    """Add a term. ``keys`` are the small words before it."""
    is_denied = bool(keys & NEGATIONS)
    if not found:
        found.append(replace(term, negated=term.negated != is_denied))
    elif is_denied or term.negated:
        opens = "or" in keys and not found[-1].negated
        found.append(replace(term, negated=term.negated != is_denied, opens_clause=opens))
    elif _opens_clause(found, term, keys):
        found.append(replace(term, is_alternative=True, opens_clause=True))
    elif _is_alternative(found[-1], term, keys):
        found.append(replace(term, negated=found[-1].negated, is_alternative=True))
        _join_list(found, text)
    elif _is_one_phrase(last := found[-1], term, keys):
        gap = text[last.end : term.start]
        words, telling = last.words + gap + term.words, " " if keys else gap
        telling = last.telling + telling + term.telling
        found[-1] = replace(last, end=term.end, words=words, telling=telling, readings=())
    else:
        found.append(term)


def _fields(term: Term) -> set[str]:
    """Plain words and labels both say what a picture shows. All flaws count as one field."""
    fields = {"flaw" if each.field in FLAW_FIELDS else each.field for each in term.readings}
    return fields or {"label"}


def _is_listed(keys: set[str]) -> bool:
    return bool(keys & _LISTING) and keys <= _WITHIN_A_LIST


def _opens_clause(found: list[Term], term: Term, keys: set[str]) -> bool:
    """In "Porto in 2019 or Faro in 2020", Faro answers to Porto and not to its neighbour."""
    if "or" in keys and keys & {"(", ")"}:
        return True
    if found[-1].negated or _fields(term) & _fields(found[-1]):
        return False
    echoed = _fields(term) & {field for t in found if not t.negated for field in _fields(t)}
    return bool(echoed if "or" in keys else "and" in keys and echoed & {"date", "place"})


def _is_alternative(last: Term, term: Term, keys: set[str]) -> bool:
    shared = _fields(last) & _fields(term)
    if keys & {"or", "nor"}:
        return True
    if last.negated:
        are_shown = all(_fields(each) & {"label", "person"} for each in (last, term))
        return _is_listed(keys) and bool(shared or (are_shown and "," not in keys))
    periods = [each.wanted for t in (last, term) for each in t.readings if each.field == "date"]
    if len(periods) == 2 and keys <= _WITHIN_A_LIST:
        return _are_either(periods[0], periods[1], _is_listed(keys))
    is_address = "place" in shared and not keys & {"and", "&"}  # "Paris, France"
    return _is_listed(keys) and bool(shared & _ONE_AT_A_TIME) and not is_address


def _are_either(first: Period, second: Period, is_listed: bool) -> bool:
    """As in "2018 2019", but not in "after 2018 and before 2021" or "2019, summer"."""
    if first.yearly != second.yearly:
        return is_listed and first.yearly and not second.is_open
    are_apart = first.last < second.first or second.last < first.first
    return are_apart or (is_listed and not (first.is_open or second.is_open))


def _is_one_phrase(last: Term, term: Term, keys: set[str]) -> bool:
    """Plain words run together. So does a label in "without big dogs", lest dogs be asked for."""
    if not last.negated:
        return not (last.readings or term.readings or "," in keys)
    are_shown = all("label" in _fields(each) and each.may_look for each in (last, term))
    goes_on = not last.readings or (not term.readings and term.words.isalpha())
    return are_shown and goes_on and not keys


def _join_list(found: list[Term], text: str) -> None:
    """What the end of a list says holds for all of it: "May, June or July 2019"."""
    last = found[-1]
    year = "date" in _fields(last) and re.search(r"[^\W\d].* (\d{4})$", last.words)
    for at in range(len(found) - 1, 0, -1):
        before, term = found[at - 1], found[at]
        if not term.is_alternative:
            shares = _fields(last) & _fields(before) & _fields(term)
            if not shares or text[before.end : term.start].strip() != "," or term.negated:
                break
            found[at] = replace(term, is_alternative=True)
        if year and not term.opens_clause:
            found[at - 1] = _in_year(before, int(year[1]))


def _in_year(term: Term, year: int) -> Term:
    for each in term.readings:
        if each.field == "date" and each.wanted.yearly:
            return replace(term, readings=(Is("date", each.wanted.in_year(year)),), may_look=False)
    return term
