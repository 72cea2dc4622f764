"""Answers searches. Those by picture and by words use the models that were last published."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import lru_cache
from numbers import Integral

import numpy as np
from PIL import Image

from imagehash_app.descriptors import descriptor_named
from imagehash_app.errors import InvalidRequest, LibraryError, UnreadableImage
from imagehash_app.hashing import method_named
from imagehash_app.imaging.decode import WORKING_SIZE
from imagehash_app.imaging.flaws import FLAWS
from imagehash_app.library import indexes
from imagehash_app.library.indexes import WORDS
from imagehash_app.library.search import by_flaws, by_text
from imagehash_app.library.search.answering import Answering, all_good
from imagehash_app.library.search.by_face import require_people
from imagehash_app.library.search.by_marks import MAX_MARKS
from imagehash_app.library.search.catalogue import Catalogue, Memory
from imagehash_app.library.search.conditions import ANYTHING, Condition, Is, Or, all_of
from imagehash_app.library.search.evaluation import mask_of, without_hidden
from imagehash_app.library.search.periods import Calendar, period_from
from imagehash_app.library.search.search import Query, Results, Search
from imagehash_app.library.search.sentences.meanings import meanings, understood
from imagehash_app.library.search.sentences.parser import Sentence, Term, parse
from imagehash_app.library.search.sentences.suggestions import Completion, completions
from imagehash_app.library.search.sentences.tokens import key_of
from imagehash_app.library.search.sentences.vocabulary import Vocabulary
from imagehash_app.library.search.snapshot import Snapshots
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import ProgressCallback, ignore_progress
from imagehash_app.records import FACE, LOOK, SUBJECT, Coverage, Example, Hits, Origin
from imagehash_app.store import files, images, models, places
from imagehash_app.store.connections import is_writable


class Searcher:
    def __init__(
        self, workspace: Workspace, in_detail: Callable[[Example, Origin | None], Image.Image]
    ) -> None:
        self._in_detail, self._face_in = in_detail, lru_cache(2)(self._largest_face)
        self._workspace, self._store = workspace, workspace.store
        self._memory = Memory()
        self.progress: ProgressCallback = ignore_progress
        """Told of the work that ``answer`` has to do first."""
        self._snapshots = {
            index: Snapshots(index, workspace.describe) for index in (LOOK, SUBJECT, WORDS)
        }

    def answer(self, search: Search, top: int = 500) -> Results:
        """All that meets the conditions, or the ``top`` best. Words keep every good match."""
        while True:  # More images may be indexed during the check.
            try:
                results = self.answer_now(search, top)
            except by_flaws.NotChecked:
                self.check_flaws(self.progress)
                continue
            if results.warning:
                logging.getLogger(__name__).warning("%s", results.warning)
            return results

    def check_flaws(self, progress: ProgressCallback) -> None:
        """Find the blurry, dark, washed-out and blank among the images not yet checked."""
        from imagehash_app.library.passes.flaws import Flaws
        from imagehash_app.library.passes.runner import Runner

        if not is_writable(path := self._store.path):
            raise LibraryError(
                f"The pictures must first be checked for sharpness and light, and {path} is "
                "read-only, so that cannot be stored. Make it writable, or search a copy of it."
            )
        Runner(self._workspace, [Flaws(self._workspace)], progress).run()

    def answer_now(self, search: Search, top: int = 500) -> Results:
        """As ``answer``, but it raises ``NotChecked`` rather than start long work."""
        _check(search, top)
        with self._store.read() as db:
            catalogue = Catalogue(db, self._memory)
            sentence = _read(catalogue, search.words)
            said = (each for term in sentence.terms if not term.negated for each in term.readings)
            search = replace(search, condition=without_hidden(db, search.condition, said))
            answering = Answering(self._workspace, self._snapshots, catalogue, search, top)
            if search.query and search.by == FACE:
                require_people(db)
                results = answering.of_face(self._face_in(search.query), sentence)
            else:
                results = answering.of(sentence)
            culprit = None if len(results.ids) else _culprit(catalogue, search.condition, sentence)
            asked = (*search.condition.leaves(), *(r for t in sentence.terms for r in t.readings))
            warning = by_flaws.warning(catalogue) if any(e.field in FLAWS for e in asked) else ""
        return replace(results, sentence=sentence, culprit=culprit, warning=warning)

    def _largest_face(self, query: Query) -> np.ndarray:
        example = query.example
        pixels = example.pixels if query.cut_from else self._in_detail(example, query.source)
        for face in self._workspace.find_faces(pixels):
            return face.vector
        raise UnreadableImage(
            f"No face was found in {query.name or example.path or 'that picture'}."
        )

    def hits(self, search: Search, top: int) -> Hits:
        if not (search.query or search.words):
            raise InvalidRequest("There is nothing to search for. Give a picture, or some words.")
        results = self.answer(search, top)
        with self._store.read() as db:
            total = images.count(db)
            ranking = results.ranking or all_good(
                results.ids[:top], Coverage(total, total)
            ).results(db, top, None)
            rows = {id_: place for place, id_ in enumerate(ranking.ids[:top].tolist())}
            lines = results.by_text.lines(db, rows) if results.by_text else {}
            paths = images.paths(db, rows).items()
            found = (ranking.hit(rows[id_], path, lines.get(id_)) for id_, path in paths)
            return Hits(found, ranking.coverage, understood(results.sentence))

    def complete(self, sentence: str) -> list[Completion]:
        with self._store.read() as db:
            catalogue = Catalogue(db, self._memory)
            found = completions(catalogue, sentence)
            if (shown := without_hidden(db, ANYTHING)) != ANYTHING:
                found = [_recounted(catalogue, each, shown) for each in found]
        return [each for each in found if each.images]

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
            self._memory.names.load(db)
            Vocabulary.of(catalogue := Catalogue(db, self._memory))
            by_text.load(catalogue)
            if indexes.has_words(db) and indexes.subject_coverage(db).images:
                self._snapshots[WORDS].current(db)
                self._workspace.describe_words("a picture")


def _check(search: Search, top: int) -> None:
    if search.by != FACE:
        indexes.check_name(search.by)
    if not isinstance(top, Integral) or top < 1:
        raise InvalidRequest(f"The number of results must be at least 1 and whole, not {top}.")
    if len(search.marks) > MAX_MARKS:
        raise InvalidRequest(f"A search takes up to {MAX_MARKS} good and bad examples.")


def _read(catalogue: Catalogue, words: str) -> Sentence:
    if not words:
        return Sentence("")
    is_southern = catalogue.kept_with_files(
        "south", lambda: places.is_mostly_southern(catalogue.db)
    )
    return parse(words, Vocabulary.of(catalogue), Calendar(date.today(), is_southern))


def _recounted(catalogue: Catalogue, completion: Completion, shown: Condition) -> Completion:
    """The vocabulary counts hidden images too, since a sentence that asks for them needs their
    names."""
    field, words = completion.field, completion.words
    if field == "date":
        named = Is(field, period_from(words))
    else:
        readings = Vocabulary.of(catalogue).readings(key_of(words))
        named = next(each for each in readings if each.field == field)
    mask = mask_of(catalogue, all_of(named, shown))
    return completion if mask is None else replace(completion, images=int(np.count_nonzero(mask)))


def _culprit(
    catalogue: Catalogue, filters: Condition, sentence: Sentence
) -> Term | Condition | None:
    """The last term or filter without which something would match."""

    def finds(condition: Condition, terms: tuple[Term, ...]) -> bool:
        ways = meanings(replace(sentence, terms=terms), lambda _: False)
        with_names = (
            all_of(w.condition, Or((Is("words", w.telling), Is("says", w.typed))))
            if w.telling and not has_model
            else w.condition
            for w in ways
        )
        mask = mask_of(catalogue, all_of(condition, Or(tuple(with_names))))
        return mask is None or bool(mask.any())

    has_model = indexes.has_words(catalogue.db)
    if finds(filters, sentence.terms):
        return None
    for term in reversed(sentence.terms):
        if finds(filters, tuple(each for each in sentence.terms if each != term)):
            return term
    lesser = (
        (part, all_of(*(p for p in filters.required if p != part)))
        for part in filters.required
        if part != Is("hidden", False)
    )
    return next((part for part, rest in lesser if finds(rest, sentence.terms)), None)
