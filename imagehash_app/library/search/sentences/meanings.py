"""Spells out the ways to meet a sentence, and says what was understood of it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, product

from imagehash_app.library.search.conditions import ANYTHING, Condition, Is, Not, Or, all_of
from imagehash_app.library.search.sentences.terms import Sentence, Term
from imagehash_app.records import Understood

MOST_MEANINGS = 6


@dataclass(frozen=True)
class Meaning:
    """A condition, and a ``phrase`` that the picture must show, unless its name has the ``telling``
    words. ``guessed`` counts the terms that it takes for words, though they have other readings."""

    condition: Condition
    phrase: str = ""
    telling: str = ""
    guessed: int = 0
    typed: str = ""
    """The phrase with its quotes, for the text in pictures."""


def meanings(sentence: Sentence, may_look: Callable[[Term], bool]) -> list[Meaning]:
    """What was filed comes first. ``may_look`` says whether a name may also describe a picture."""
    clauses = _runs(sentence.terms, lambda term: not term.opens_clause) or [[]]
    found = [each for terms in clauses for each in _of_clause(sentence, terms, may_look)]
    worded = sorted((each for each in found if each.phrase), key=lambda each: each.guessed)
    del worded[MOST_MEANINGS - 1 : -1]  # Each costs a search.
    return [*(each for each in found if not each.phrase), *worded]


def _runs(terms: Iterable[Term], goes_on: Callable[[Term], bool]) -> list[list[Term]]:
    runs: list[list[Term]] = []
    for term in terms:
        runs += [] if runs and goes_on(term) else [[]]
        runs[-1].append(term)
    return runs


def _of_clause(
    sentence: Sentence, terms: list[Term], may_look: Callable[[Term], bool]
) -> Iterator[Meaning]:
    groups = _runs((term for term in terms if not term.negated), lambda term: term.is_alternative)
    unwanted = tuple(each for term in terms if term.negated for each in _readings(term))
    for ways in islice(product(*(_ways(group, may_look) for group in groups)), 64):
        conditions = [way for way in ways if isinstance(way, Condition)]
        worded = [way for way in ways if isinstance(way, Term)]
        yield Meaning(
            all_of(*conditions, *([Not(unwanted)] if unwanted else [])),
            _phrase(sentence, worded),
            " ".join(term.telling for term in worded),
            guessed=sum(bool(term.readings) for term in worded),
            typed=" ".join(typed(sentence, term) for term in worded),
        )


def typed(sentence: Sentence, term: Term) -> str:
    return sentence.text[term.start : term.end]


def _ways(group: list[Term], may_look: Callable[[Term], bool]) -> Iterator[Condition | Term]:
    if readings := tuple(each for term in group if term.readings for each in _readings(term)):
        yield Or(readings) if len(readings) > 1 else readings[0]
    yield from (term for term in group if not term.readings or (term.may_look and may_look(term)))


def _readings(term: Term) -> tuple[Is, ...]:
    """Whatever may describe a picture may also stand in its name."""
    return (*term.readings, Is("words", term.telling)) if term.may_look else term.readings


def _phrase(sentence: Sentence, terms: list[Term]) -> str:
    """Neighbours keep the small words between them, as in "dog on the beach"."""
    phrase = ""
    for before, term in zip([None, *terms], terms, strict=False):
        follows = before and sentence.terms.index(term) == sentence.terms.index(before) + 1
        phrase += sentence.text[before.end : term.start] if before and follows else " "
        phrase += term.words
    return phrase.strip()


def unwanted_phrases(sentence: Sentence, may_look: Callable[[Term], bool]) -> list[str]:
    negated = (term for term in sentence.terms if term.negated and term.may_look)
    return [term.words for term in negated if not term.readings or may_look(term)][:MOST_MEANINGS]


def unwanted_text(sentence: Sentence, is_spared: Callable[[Term], bool]) -> Condition:
    """Met by pictures that say none of the negated words, but for those that are spared."""
    negated = (term for term in sentence.terms if term.negated and term.may_look)
    written = (term for term in negated if may_be_written(sentence, term) and not is_spared(term))
    unwanted = tuple(Is("says", typed(sentence, term)) for term in written)
    return Not(unwanted) if unwanted else ANYTHING


def may_be_written(sentence: Sentence, term: Term) -> bool:
    """A name of a person or a place asks for the photos of them, not for chats about them. So does
    "May", unless it goes with plain words."""
    fields = {each.field for each in term.readings}
    is_alone = all(each.readings for each in sentence.terms)
    return not (fields & {"person", "place", "camera", "kind"} or ("date" in fields and is_alone))


def understood(sentence: Sentence) -> Iterator[Understood]:
    """The first reading of each term. Words that are left for the model have the field "words"."""
    for term in sentence.terms:
        field, value = next(
            ((each.field, each.wanted) for each in term.readings), ("words", term.words)
        )
        yield Understood(
            field, value if isinstance(value, int) else str(value), term.words, term.negated
        )
