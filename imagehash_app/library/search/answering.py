"""Answers one search: it browses if conditions say it all, and otherwise ranks."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from imagehash_app.library import indexes
from imagehash_app.library.indexes import WORDS
from imagehash_app.library.search import by_text, grading
from imagehash_app.library.search.by_face import by_face
from imagehash_app.library.search.by_marks import MarkedSearch, ruled_out
from imagehash_app.library.search.by_picture import ExampleSearch
from imagehash_app.library.search.by_text import Question, TextMatches
from imagehash_app.library.search.by_words import NAMED_SCORE, Guides, WordsSearch
from imagehash_app.library.search.candidates import Candidates, joined
from imagehash_app.library.search.catalogue import Catalogue
from imagehash_app.library.search.conditions import ANYTHING, Condition, Is, Or, all_of
from imagehash_app.library.search.evaluation import mask_of
from imagehash_app.library.search.listing import listing
from imagehash_app.library.search.search import Results, Search
from imagehash_app.library.search.sentences.meanings import (
    Meaning,
    may_be_written,
    meanings,
    typed,
    unwanted_phrases,
    unwanted_text,
)
from imagehash_app.library.search.sentences.terms import Sentence, Term
from imagehash_app.library.search.sentences.vocabulary import SMALL_WORDS
from imagehash_app.library.search.snapshot import Snapshots
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import SUBJECT, Coverage, Ranking
from imagehash_app.store import images, writings

_TEXT_FIRST, _TEXT_STEP = NAMED_SCORE / 2, 0.0001
"""Matches by text that lead score above the model's, and below those by name."""


class _Written(NamedTuple):
    way: Meaning
    question: Question
    content_ids: np.ndarray
    """As in ``TextMatches``."""


class Answering:
    """Within one read transaction."""

    def __init__(
        self,
        workspace: Workspace,
        snapshots: Mapping[str, Snapshots],
        catalogue: Catalogue,
        search: Search,
        top: int,
    ) -> None:
        self._describe, self._snapshots = workspace.describe_words, snapshots
        self._catalogue, self._db, self._search, self._top = catalogue, catalogue.db, search, top
        self._within: np.ndarray | None = None
        self._has_model = bool(search.words) and indexes.has_words(self._db)

    def of(self, sentence: Sentence) -> Results:
        leaves = (
            *self._search.condition.leaves(),
            *(r for t in sentence.terms for r in t.readings),
        )
        said = [Question.of(each.wanted) for each in leaves if each.field == "says"]
        if not ((sentence.terms or said) and writings.exist(self._db)):
            return self._answer(sentence, [], ANYTHING)
        ways = meanings(sentence, partial(may_be_written, sentence))
        written = self._written(ways, unwanted_text(sentence, lambda _: False))
        # A sign that says "no cars" does not spoil "street without cars", nor does any text
        # spoil "without" a label or a folder.
        plain = " ".join(typed(sentence, term) for term in sentence.terms if not term.readings)
        is_for_text = bool(said) or Question.of(plain, SMALL_WORDS).is_for_text
        allowed = unwanted_text(
            sentence, lambda term: bool(term.readings) or (not is_for_text and self._may_look(term))
        )
        results = self._answer(sentence, written, allowed)
        has_good = results.ranking.good if results.ranking else len(results.ids)
        if not (has_good or said) and any(term.readings for term in sentence.terms):
            # "Seat 1987" may stand on a ticket, if no seat was pictured in that year.
            whole = '"' + " ".join(writings.pieces_of(sentence.text)) + '"'
            written = self._written([Meaning(ANYTHING, typed=whole)], ANYTHING)
            results = self._answer(sentence, written, ANYTHING) if written else results
        found = [(each.question, each.content_ids) for each in written]
        found += [(q, by_text.contents_saying(self._catalogue, q.words, True)) for q in said]
        if not found:
            return results
        words = tuple(dict.fromkeys(word for question, _ in found for word in question.words))
        content_ids = reduce(lambda a, b: np.where(a, a, b), (ids for _, ids in found))
        return replace(results, by_text=TextMatches(words, content_ids))

    def _answer(self, sentence: Sentence, written: list[_Written], allowed: Condition) -> Results:
        search = self._search
        ways = [
            replace(way, condition=all_of(way.condition, allowed))
            for way in meanings(sentence, self._may_look)
        ]
        unwanted = unwanted_phrases(sentence, self._may_look) if self._has_model else []
        as_typed = Is("words", sentence.text)  # A name or a caption may have them all.
        if sentence.terms and ways[0].telling != sentence.text:
            ways.append(Meaning(as_typed))
        is_guided = search.query or (search.words and search.marks)
        if not (is_guided or unwanted or written or any(way.phrase for way in ways)):
            mask = self._mask(Or(tuple(way.condition for way in ways)))
            found = listing(self._catalogue, mask, search.order, search.condition)
            return Results(found.ids, listing=found)
        candidates = (
            self._graded(ways, written)
            if search.words
            else self._by_pictures(self._mask(ways[0].condition))
        )
        wanted = next((way.phrase for way in ways if way.phrase), "")
        for phrase in unwanted:
            candidates = self._words_search(phrase, besides=wanted).without(candidates)
        if unwanted:  # "No entry sign.jpg" shows what its name seems to rule out.
            named = self._by_conditions(self._mask(as_typed))
            candidates = joined([candidates, named])
        ranking = candidates.results(self._db, self._top, search.condition.value("max_distance"))
        ranking = self._good_by_date(ranking) if search.words and search.by_date else ranking
        return Results(ranking.ids, ranking)

    def of_face(self, vector: np.ndarray, sentence: Sentence) -> Results:
        """With a sentence, it is answered among the images of that person."""
        if bad := self._search.bad:
            self._within = ~self._catalogue.mask(ruled_out(self._db, bad))
        liked = self._search.good[1:]
        found = by_face(self._catalogue, vector, liked, self._mask(ANYTHING), self._top)
        if not self._search.words:
            ranking = found.results(self._db, self._top, None)
            return Results(ranking.ids, ranking)
        self._within = self._catalogue.mask(found.ranking.ids[: found.ranking.good])
        self._search = replace(self._search, query=None, marks=())
        return self.of(sentence)

    def _may_look(self, term: Term) -> bool:
        """A label says what a picture shows. The name of a person or a town seldom does."""
        return self._has_model and grading.names_a_thing(self._describe(term.words))

    def _mask(self, condition: Condition) -> np.ndarray | None:
        mask = mask_of(self._catalogue, all_of(self._search.condition, condition))
        if self._within is None:
            return mask
        return self._within if mask is None else self._within & mask

    def _graded(self, ways: list[Meaning], written: list[_Written]) -> Candidates:
        filed = [way.condition for way in ways if not way.phrase]
        worded = [way for way in ways if way.phrase]
        most_guessed = max((way.guessed for way in worded), default=0)
        parts = []
        mask = self._mask(Or(tuple(filed)))
        if not worded or mask is None or mask.any():
            parts.append(_raised(self._by_conditions(mask), most_guessed))
        shown = [self._by_phrase(way) for way in worded]
        coverage = [*parts, *shown][-1].ranking.coverage
        for each in written:
            found, leads = self._by_text(each, shown)
            parts.append(_raised(found, max(most_guessed - each.way.guessed, 0) * leads))
            shown = shown if leads else [_without_signs(part, each) for part in shown]
        for way, found in zip(worded, shown, strict=True):
            parts.append(_raised(found, most_guessed - way.guessed))
        return joined(parts).amended(coverage=coverage)

    def _written(self, ways: list[Meaning], wanted: Condition) -> list[_Written]:
        """The meanings that the text in some picture meets."""
        found = []
        for way in (way for way in ways if way.typed):
            question = Question.of(way.typed, SMALL_WORDS)
            content_ids = by_text.contents_saying(self._catalogue, question.words, loosely=True)
            if content_ids.any():
                mask = self._mask(all_of(way.condition, wanted))
                found.append(_Written(way, question, content_ids * (1 if mask is None else mask)))
        return [each for each in found if each.content_ids.any()]

    def _by_text(self, written: _Written, shown: list[Candidates]) -> tuple[Candidates, bool]:
        """And whether they lead: the word on a shop's sign comes after pictures of the thing.
        Exact matches come first, and before them those on the right kind of paper."""
        way, question, content_ids = written
        found = self._by_conditions(content_ids > 0)
        ids = found.ranking.ids
        steps = 1 + (by_text.contents_saying(self._catalogue, question.words, False)[ids] > 0)
        if question.carriers:
            is_carried = by_text.contents_saying(self._catalogue, question.carriers, False) > 0
            for part in shown:
                is_carried[part.ranking.ids[: part.ranking.good]] = True
            steps += 2 * is_carried[ids]
        leads = question.is_for_text or not (
            self._has_model and grading.names_a_thing(self._describe(way.phrase))
        )
        weak = (each.ranking.scores[each.ranking.good :] for each in shown)  # type: ignore[index]
        floor = _TEXT_FIRST if leads else max((each.max(initial=0) for each in weak), default=0)
        scores = floor + _TEXT_STEP * steps
        return Candidates(replace(found.ranking, scores=scores), content_ids[ids]), leads

    def _by_phrase(self, way: Meaning) -> Candidates:
        search, mask = self._search, self._mask(way.condition)
        named = self._catalogue.named(way.telling, partial=not self._has_model)
        named = named if mask is None else named & mask
        if not self._has_model:
            return self._by_conditions(named).amended(coverage=Coverage(0, images.count(self._db)))
        guides = None
        if search.good or search.bad:
            compared = self._snapshots[search.by if search.query else SUBJECT].current(self._db)
            guides = Guides(compared, search.good, search.bad, bool(search.query))
        found = self._words_search(way.phrase).rank(self._top, mask, np.flatnonzero(named), guides)
        return found.amended(coverage=self._snapshots[WORDS].current(self._db).coverage(self._db))

    def _words_search(self, phrase: str, besides: str = "") -> WordsSearch:
        vectors = map(self._describe, filter(None, (phrase, besides)))
        return WordsSearch(self._db, self._snapshots[WORDS].current(self._db), *vectors)

    def _by_conditions(self, mask: np.ndarray | None) -> Candidates:
        """All are good. Any pictures order them, and otherwise the newest come first."""
        if self._search.good:
            found = self._by_pictures(mask)
            count = len(found.content_ids)
            return found.amended(scores=np.full(count, NAMED_SCORE), good=count)
        ids, total = self._catalogue.dates.ids, images.count(self._db)
        ids = ids if mask is None else ids[mask[ids]]
        return all_good(
            ids[~np.isin(ids, ruled_out(self._db, self._search.bad))], Coverage(total, total)
        )

    def _by_pictures(self, mask: np.ndarray | None) -> Candidates:
        search, db = self._search, self._db
        snapshot = self._snapshots[search.by].current(db)
        rows = None if mask is None else mask[snapshot.image_ids]
        if len(search.good) > 1 or search.bad:
            found = MarkedSearch(db, snapshot, search.good, search.bad).rank(self._top, rows)
        else:
            found = ExampleSearch(db, snapshot, search.good[0]).rank(
                self._top, rows, not search.words
            )
        return found.amended(coverage=snapshot.coverage(db))

    def _good_by_date(self, ranking: Ranking) -> Ranking:
        places = np.zeros(self._catalogue.size, np.int64)
        places[self._catalogue.dates.ids] = np.arange(len(self._catalogue.dates.ids))
        dated = np.argsort(places[ranking.ids[: ranking.good]])
        rows = np.append(dated, np.arange(ranking.good, len(ranking.ids)))
        return Candidates(ranking, ranking.ids).taken(rows).ranking


def all_good(ids: np.ndarray, coverage: Coverage) -> Candidates:
    distances, scores = np.zeros(len(ids), np.int32), np.full(len(ids), NAMED_SCORE)
    ranking = Ranking(ids, distances, np.empty(0, np.uint8), 0, coverage, scores, len(ids))
    return Candidates(ranking, np.zeros_like(ids))


def _without_signs(found: Candidates, written: _Written) -> Candidates:
    """The model reads too, and would put a sign with the word before the thing itself."""
    ranking = found.ranking
    assert ranking.scores is not None
    is_sign = (written.content_ids[ranking.ids] > 0) & (ranking.scores < NAMED_SCORE)
    return found.taken(np.flatnonzero(~is_sign))


def _raised(found: Candidates, steps: int) -> Candidates:
    """Puts its good matches before those of a meaning that guesses more."""
    ranking = found.ranking
    assert ranking.scores is not None
    bonus = steps * NAMED_SCORE * (np.arange(len(ranking.ids)) < ranking.good)
    return found.amended(scores=ranking.scores + bonus)
