"""Answers searches. Those by picture and by words use the models that were last published."""

from dataclasses import replace
from numbers import Integral
from typing import cast

import numpy as np
from PIL import Image

from imagehash_app.descriptors import descriptor_named
from imagehash_app.errors import InvalidRequest
from imagehash_app.hashing import method_named
from imagehash_app.imaging.decode import WORKING_SIZE
from imagehash_app.library import indexes
from imagehash_app.library.indexes import WORDS
from imagehash_app.library.search.by_marks import MAX_MARKS, MarkedSearch, ruled_out
from imagehash_app.library.search.by_picture import ExampleSearch
from imagehash_app.library.search.by_words import NAMED_SCORE, Guides, WordsSearch
from imagehash_app.library.search.candidates import Candidates
from imagehash_app.library.search.evaluation import allowed_ids, matching
from imagehash_app.library.search.fields import FIELDS
from imagehash_app.library.search.listing import listing
from imagehash_app.library.search.names import Names
from imagehash_app.library.search.search import Results, Search
from imagehash_app.library.search.snapshot import Snapshots
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import LOOK, SUBJECT, Coverage, Hits, Ranking
from imagehash_app.store import files, images, models, selection
from imagehash_app.store.connections import Connection


class Searcher:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._names = Names(workspace)
        self._snapshots = {
            index: Snapshots(index, workspace.describe) for index in (LOOK, SUBJECT, WORDS)
        }

    def answer(self, search: Search, top: int = 500) -> Results:
        """All that meets the condition, or the ``top`` best. Words keep every good match."""
        _check(search, top)
        with self._store.read() as db:
            if search.query or search.words:
                ranking = self._ranking(db, search, top)
                return Results(ranking.ids, ranking)
            if search.condition.value("collection") is not None:  # It has an order of its own.
                return Results(matching(db, search.condition))
            found = listing(db, search.condition, search.order)
        return Results(found.ids, listing=found)

    def matches(self, search: Search) -> np.ndarray:
        """The ids of an answer, without any weak matches."""
        results = self.answer(search)
        return results.ids[: results.ranking.good] if results.ranking else results.ids

    def hits(self, search: Search, top: int) -> Hits:
        if not (search.query or search.words):
            raise InvalidRequest("There is nothing to search for. Give a picture, or some words.")
        ranking = cast(Ranking, self.answer(search, top).ranking)
        places = {id_: place for place, id_ in enumerate(ranking.ids[:top].tolist())}
        with self._store.read() as db:
            if search.words and not (places or ranking.coverage.images):
                indexes.require_subjects(db)  # Only names were searched, so "none" would mislead.
            found = (ranking.hit(places[info.id], info.path) for info in images.info(db, places))
            return Hits(found, ranking.coverage)

    def offers(self) -> dict[str, list[str]]:
        """For the fields that have few values, those in this library."""
        with self._store.read() as db:
            return {name: field.offers(db) for name, field in FIELDS.items() if field.offers}

    def _ranking(self, db: Connection, search: Search, top: int) -> Ranking:
        allowed = allowed_ids(db, search.condition)
        if not search.words:
            found = self._by_pictures(db, search, top, allowed)
        elif indexes.has_words(db):
            found = self._by_words(db, search, top, allowed)
        else:
            found = self._by_names(db, search, top, allowed)
        ranking = found.results(db, top, search.condition.value("max_distance"))
        return _good_by_date(db, ranking) if search.words and search.by_date else ranking

    def code(self, image_id: int, by: str = LOOK, time: float | None = None) -> np.ndarray | None:
        """An image's packed code under an index's active model, or that of a stored frame."""
        with self._store.read() as db:
            published, content_id = models.published(db, by), files.content_of(db, int(image_id))
            if time is not None:
                content_id = images.frame_at(db, int(image_id), time)
            return models.code(db, published[0], content_id) if published and content_id else None

    def load_codes(self) -> None:
        """Do now the reading that the next search would wait for."""
        with self._store.read() as db:
            if models.published(db):
                self._snapshots[LOOK].current(db)

    def load_model(self) -> None:
        """Do now the imports and tables that the first picture from outside would wait for."""
        with self._store.read() as db:
            recipes = [model.recipe for model in models.published(db)]
        for recipe in recipes:
            method_named(recipe.method).create()
            if not (descriptor := descriptor_named(recipe.descriptor)).pretrained:
                descriptor.describe(Image.new("RGB", (WORKING_SIZE, WORKING_SIZE)))

    def load_words(self) -> None:
        """Do now the loading that the first words would wait for."""
        with self._store.read() as db:
            self._names.load(db)
            if indexes.has_words(db) and indexes.subject_coverage(db).images:
                self._snapshots[WORDS].current(db)
                self._workspace.describe_words("a picture")

    def _by_pictures(
        self, db: Connection, search: Search, top: int, allowed: np.ndarray | None
    ) -> Candidates:
        snapshot, good = self._snapshots[search.by].current(db), search.good
        if len(good) > 1 or search.bad:
            found = MarkedSearch(db, snapshot, good, search.bad).rank(top, snapshot.mask(allowed))
        else:
            found = ExampleSearch(db, snapshot, good[0]).rank(top, snapshot.mask(allowed))
        return found.amended(coverage=snapshot.coverage(db))

    def _by_words(
        self, db: Connection, search: Search, top: int, allowed: np.ndarray | None
    ) -> Candidates:
        vector = self._workspace.describe_words(search.words)
        snapshot, guides = self._snapshots[WORDS].current(db), None
        if search.good or search.bad:
            compared = self._snapshots[search.by if search.query else SUBJECT].current(db)
            guides = Guides(compared, search.good, search.bad, bool(search.query))
        named = self._named(db, search.words, allowed, partial=False)
        found = WordsSearch(db, snapshot, vector).rank(top, allowed, named, guides)
        return found.amended(coverage=snapshot.coverage(db))

    def _by_names(
        self, db: Connection, search: Search, top: int, allowed: np.ndarray | None
    ) -> Candidates:
        """All that words can do without the model. Any pictures order what they find."""
        named = self._named(db, search.words, allowed, partial=True)
        if search.good:
            found = self._by_pictures(db, search, top, named)
        else:
            named = np.setdiff1d(named, ruled_out(db, search.bad))
            ranking = Ranking(named, np.zeros(len(named), np.int32), np.empty(0, np.uint8), 0)
            found = Candidates(ranking, np.zeros_like(named))
        count, coverage = len(found.content_ids), Coverage(0, images.count(db))
        return found.amended(coverage=coverage, scores=np.full(count, NAMED_SCORE), good=count)

    def _named(
        self, db: Connection, words: str, allowed: np.ndarray | None, partial: bool
    ) -> np.ndarray:
        named = self._names.matching(db, words, partial)
        return named if allowed is None else named[np.isin(named, allowed)]


def _check(search: Search, top: int) -> None:
    indexes.check_name(search.by)
    if not isinstance(top, Integral) or top < 1:
        raise InvalidRequest(f"The number of results must be at least 1 and whole, not {top}.")
    if len(search.marks) > MAX_MARKS:
        raise InvalidRequest(f"A search takes up to {MAX_MARKS} good and bad examples.")


def _good_by_date(db: Connection, ranking: Ranking) -> Ranking:
    good = ranking.ids[: ranking.good]
    by_id = np.argsort(good)
    dated = by_id[np.searchsorted(good, selection.newest_first(db, good), sorter=by_id)]
    rows = np.append(dated, np.arange(len(good), len(ranking.ids)))
    scores = None if ranking.scores is None else ranking.scores[rows]
    ids, distances = ranking.ids[rows], ranking.distances[rows]
    return replace(ranking, ids=ids, distances=distances, scores=scores, good=len(dated))
