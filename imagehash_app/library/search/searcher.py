"""Searches by picture and by words, each on the models that were last published."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from PIL import Image

from imagehash_app.descriptors import descriptor_named
from imagehash_app.errors import InvalidRequest
from imagehash_app.hashing import method_named
from imagehash_app.imaging.decode import WORKING_SIZE
from imagehash_app.library import indexes
from imagehash_app.library.images.filters import allowed_ids
from imagehash_app.library.indexes import WORDS
from imagehash_app.library.search.by_marks import MAX_MARKS, MarkedSearch, ruled_out
from imagehash_app.library.search.by_picture import PictureQuery
from imagehash_app.library.search.by_words import NAMED_SCORE, Guides, WordsSearch
from imagehash_app.library.search.candidates import Candidates
from imagehash_app.library.search.names import Names
from imagehash_app.library.search.snapshot import Snapshots
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import LOOK, SUBJECT, Coverage, Example, Filters, Ranking
from imagehash_app.store import files, images, models
from imagehash_app.store.connections import Connection


@dataclass(frozen=True)
class Question:
    """A picture, words or both, with marks. ``by`` names the index that compares pictures."""

    example: Example | None
    words: str = ""
    liked: Sequence[Example] = ()
    unliked: Sequence[Example] = ()
    by: str = LOOK

    @property
    def good(self) -> list[Example]:
        return [self.example, *self.liked] if self.example else list(self.liked)


class Similar:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._names = Names(workspace)
        self._snapshots = {
            index: Snapshots(index, workspace.describe) for index in (LOOK, SUBJECT, WORDS)
        }

    def rank(self, question: Question, top: int, filters: Filters) -> Ranking:
        """With words, every good match is kept, even past ``top``."""
        _check(question, top)
        with self._store.read() as db:
            allowed = allowed_ids(db, filters)
            if not question.words:
                found = self._by_pictures(db, question, top, allowed)
            elif indexes.has_words(db):
                found = self._by_words(db, question, top, allowed)
            else:
                found = self._by_names(db, question, top, allowed)
            return found.results(db, top, filters.max_distance)

    def code(self, image_id: int, by: str, time: float | None) -> np.ndarray | None:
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
        self, db: Connection, question: Question, top: int, allowed: np.ndarray | None
    ) -> Candidates:
        snapshot, good = self._snapshots[question.by].current(db), question.good
        if len(good) > 1 or question.unliked:
            search = MarkedSearch(db, snapshot, good, question.unliked)
            found = search.rank(top, snapshot.mask(allowed))
        else:
            found = PictureQuery(db, snapshot, good[0]).rank(top, snapshot.mask(allowed))
        return found.amended(coverage=snapshot.coverage(db))

    def _by_words(
        self, db: Connection, question: Question, top: int, allowed: np.ndarray | None
    ) -> Candidates:
        vector = self._workspace.describe_words(question.words)
        snapshot, guides = self._snapshots[WORDS].current(db), None
        if question.good or question.unliked:
            compared = self._snapshots[question.by if question.example else SUBJECT].current(db)
            guides = Guides(compared, question.good, question.unliked, bool(question.example))
        named = self._named(db, question.words, allowed, partial=False)
        found = WordsSearch(db, snapshot, vector).rank(top, allowed, named, guides)
        return found.amended(coverage=snapshot.coverage(db))

    def _by_names(
        self, db: Connection, question: Question, top: int, allowed: np.ndarray | None
    ) -> Candidates:
        """All that words can do without the model. Any pictures order what they find."""
        named = self._named(db, question.words, allowed, partial=True)
        if question.good:
            found = self._by_pictures(db, question, top, named)
        else:
            named = np.setdiff1d(named, ruled_out(db, question.unliked))
            ranking = Ranking(named, np.zeros(len(named), np.int32), np.empty(0, np.uint8), 0)
            found = Candidates(ranking, np.zeros_like(named))
        count, coverage = len(found.content_ids), Coverage(0, images.count(db))
        return found.amended(coverage=coverage, scores=np.full(count, NAMED_SCORE), good=count)

    def _named(
        self, db: Connection, words: str, allowed: np.ndarray | None, partial: bool
    ) -> np.ndarray:
        named = self._names.matching(db, words, partial)
        return named if allowed is None else named[np.isin(named, allowed)]


def _check(question: Question, top: int) -> None:
    indexes.check_name(question.by)
    if not (question.example or question.words):
        raise InvalidRequest("There is nothing to search for. Give a picture, or some words.")
    if not isinstance(top, Integral) or top < 1:
        raise InvalidRequest(f"The number of results must be at least 1 and whole, not {top}.")
    if len(question.liked) + len(question.unliked) > MAX_MARKS:
        raise InvalidRequest(f"A search takes up to {MAX_MARKS} good and bad examples.")
