"""Completes the end of a sentence with the library's people, places, labels and dates."""

import calendar
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest
from itertools import islice

import numpy as np

from imagehash_app.library.search.catalogue import Catalogue
from imagehash_app.library.search.conditions import Is
from imagehash_app.library.search.evaluation import mask_of
from imagehash_app.library.search.periods import period_from
from imagehash_app.library.search.sentences import tokens
from imagehash_app.library.search.sentences.vocabulary import FILLERS, Entry, Vocabulary

MOST_SUGGESTIONS = 7
_MOST_WEIGHED, _MOST_WORDS = 3000, 3
_PERIODS = (
    "today",
    "yesterday",
    "this month",
    "this year",
    "last week",
    "last month",
    "last year",
    "last summer",
)


@dataclass(frozen=True)
class Completion:
    """``sentence`` is the whole text once it is taken."""

    field: str
    words: str
    images: int
    sentence: str


def completions(catalogue: Catalogue, sentence: str) -> list[Completion]:
    """Those that complete more of its last words come first, and then those with most images."""
    text, found = tokens.normalised(sentence), dict[str, Completion]()
    for token in tokens.tokens_of(text)[-_MOST_WORDS:] if sentence == sentence.rstrip() else ():
        start = tokens.key_of(text[token.start :])
        if token.literal is not None or not start or (start in FILLERS and len(start) > 1):
            continue
        entries = [*_names(catalogue, start), *_dates(catalogue, start)]
        for entry in nlargest(MOST_SUGGESTIONS, entries, key=lambda each: each.images):
            whole = text[: token.start] + entry.words
            completion = Completion(entry.condition.field, entry.words, entry.images, whole)
            found.setdefault(tokens.key_of(entry.words), completion)
    return list(found.values())[:MOST_SUGGESTIONS]


def _names(catalogue: Catalogue, start: str) -> list[Entry]:
    """A town has dozens of foreign names. One is offered only where no usual name fits."""
    fitting = list(islice(Vocabulary.of(catalogue).starting(start), _MOST_WEIGHED))
    foreign = sorted(fitting, key=lambda each: (-each.images, len(each.words)))[: len(start) > 3]
    return [each for each in fitting if each.is_usual] or foreign


def _dates(catalogue: Catalogue, start: str) -> Iterator[Entry]:
    years = catalogue.kept_with_files("years", lambda: _years(catalogue))
    months = [
        month for month in calendar.month_name[1:] if start[:3] == month.lower()[: len(start[:3])]
    ]
    dated = (f"{month} {year}" for month in months for year in years if " " in start)
    fitting = (
        words
        for words in (*years, *months, *dated, *_PERIODS)
        if tokens.key_of(words).startswith(start)
    )
    for words in islice(fitting, 2 * MOST_SUGGESTIONS):
        condition = Is("date", period_from(words))
        if images := int(np.count_nonzero(mask_of(catalogue, condition))):  # type: ignore[arg-type]
            yield Entry(condition, words, images)


def _years(catalogue: Catalogue) -> list[str]:
    days = np.unique(catalogue.dates.days).astype("datetime64[D]")
    return [
        str(year)
        for year in np.unique(days.astype("datetime64[Y]"))[::-1]
        if 1800 <= year.astype(int) + 1970 < 2100
    ]
