"""Makes a model active: reuses a stored one where it still fits, and trains one otherwise."""

import math
from collections.abc import Callable
from dataclasses import asdict, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from imagehash_app.descriptors import descriptor_named
from imagehash_app.errors import InvalidRequest, NotEnoughLabels
from imagehash_app.hashing import DEFAULT_METHOD, METHODS, check_bits, method_named
from imagehash_app.hashing.signs import RotatedSigns
from imagehash_app.library import indexes
from imagehash_app.library.labels.matrix import LabelMatrix
from imagehash_app.library.models.encoder import encode_missing, storable
from imagehash_app.library.models.hashers import fit_model, new_hasher, spreads_labels
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.records import LOOK
from imagehash_app.store import contents, models
from imagehash_app.store.models import Model, Recipe

if TYPE_CHECKING:
    from imagehash_app.hashing.base import Hasher

MODELS_KEPT = 12
MAX_SEED = 2**32 - 1
CENTRING_SAMPLES = 5000


class NothingToLearn(InvalidRequest):
    """No image could be described."""


def recipe_for(
    method: str, bits: int | None, descriptor: str, seed: int = 0, index: str = LOOK
) -> Recipe:
    bits = method_named(method).default_bits if bits is None else bits
    check_bits(bits)
    if not isinstance(seed, Integral) or not 0 <= seed <= MAX_SEED:
        raise InvalidRequest(f"The seed must be a whole number from 0 to {MAX_SEED:,}, not {seed}.")
    key = descriptor_named(descriptor).key
    return Recipe(method_named(method).name, int(bits), descriptor, key, int(seed), index)


def is_outgrown(model: Model, library_size: int, sketch: str) -> bool:
    limit = model.library_size + 1 if model.provisional else 2 * model.library_size
    return library_size >= limit or is_mostly_new(model, sketch)


def is_mostly_new(model: Model, sketch: str) -> bool:
    """Whether most of today's images came after the model was trained."""
    if not (model.sketch and sketch):
        return False
    then, now = set(model.sketch.split(",")), sketch.split(",")
    if len(then) == contents.SKETCH_SIZE:  # It tells nothing of the digests beyond its last.
        last = max(then)
        now = [digest for digest in now if digest <= last]
    # With none to compare, the library is a small part of its former size, and quick to learn.
    return not now or 2 * len(then.intersection(now)) < len(now)


class Trainer:
    """Runs under the job lock. Searches keep the former model until the last step."""

    def __init__(
        self,
        workspace: Workspace,
        progress: ProgressCallback,
        provisional: bool = False,
        index: str = LOOK,
    ) -> None:
        self._store = workspace.store
        self._progress = progress
        self._provisional = provisional
        with self._store.read() as db:
            self._contents = contents.count(db)
            self._sketch = contents.sketch(db)
            # The subject index learns from what has been filled so far.
            key = None if index == LOOK else indexes.require_subjects(db)
            self._size = contents.training_size(db, key)

    def activate(
        self, recipe: Recipe, retrain: bool = False, describe: Callable[[], object] = lambda: None
    ) -> Model:
        """``describe`` makes any vectors that are missing, once the recipe is known to work."""
        if not self._size:
            raise InvalidRequest("The library has no images to learn from. Index a folder first.")
        labelled = self._labels(recipe)
        describe()
        self._require_vectors(recipe)
        chosen = [self._prepare(recipe, labelled, retrain)]
        tie_breaker = recipe_for(DEFAULT_METHOD, None, recipe.descriptor, index=recipe.index)
        if recipe.method != tie_breaker.method or recipe.bits < tie_breaker.bits:
            chosen.append(self._prepare(tie_breaker, None, retrain=False))
        self._progress(Progress("Finishing"))
        self._publish(chosen)
        return chosen[0]

    def activate_words(self) -> None:
        """Publish the codes that words are compared with."""
        name = indexes.SUBJECT_DESCRIPTOR
        descriptor = descriptor_named(name)
        recipe = Recipe("signs", descriptor.dimensions, name, descriptor.key, 0, indexes.WORDS)
        if (model := self._reusable(recipe, "")) is None:
            with self._store.read() as db:
                sample = contents.training_sample(db, descriptor.key, CENTRING_SAMPLES)
                signs = RotatedSigns.fit(contents.vectors(db, sample, descriptor.key))
            model = self._add(recipe, recipe.bits, "", [], asdict(signs))
        self._publish([self._encoded(model)])

    def _require_vectors(self, recipe: Recipe) -> None:
        with self._store.read() as db:
            if not contents.coverage(db, recipe.descriptor_key):
                raise NothingToLearn(
                    "No image can be read now, and none has a thumbnail. Connect their drive."
                )

    def _labels(self, recipe: Recipe) -> LabelMatrix | None:
        if not METHODS[recipe.method].supervised:
            return None
        with self._store.read() as db:
            labelled = LabelMatrix(db)
        labelled.require_two_labels(METHODS[recipe.method].acronym)
        return labelled

    def _prepare(self, recipe: Recipe, labelled: LabelMatrix | None, retrain: bool) -> Model:
        labels_digest = self._digest(labelled) if labelled else ""
        model = None if retrain else self._reusable(recipe, labels_digest)
        if model is None:
            hasher = self._fit(recipe, labelled)
            model = self._add(
                recipe, hasher.n_bits, labels_digest, *storable(recipe.method, hasher)
            )
        return self._encoded(model)

    def _add(
        self, recipe: Recipe, bits: int, digest: str, parameters: Any, arrays: dict[str, np.ndarray]
    ) -> Model:
        draft = Model(0, recipe, bits, self._size, digest, self._provisional, self._sketch)
        with self._store.write() as db:
            return models.add(db, draft, parameters, arrays)

    def _encoded(self, model: Model) -> Model:
        encode_missing(self._store, model, self._progress)
        return model

    def _reusable(self, recipe: Recipe, labels_digest: str) -> Model | None:
        with self._store.read() as db:
            stored = models.stored(db, recipe.index)
        for model in stored:
            is_same = (model.recipe, model.labels_digest) == (recipe, labels_digest)
            if is_same and not is_outgrown(model, self._size, self._sketch):
                return model
        return None

    def _digest(self, labelled: LabelMatrix) -> str:
        """Changes with the labels, and with each tenth of the library that has none."""
        tenths = math.ceil(10 * (self._contents - labelled.count()) / self._contents)
        return labelled.digest() + (f"+{tenths}" if tenths else "")

    def _fit(self, recipe: Recipe, labelled: LabelMatrix | None) -> "Hasher":
        self._progress(Progress("Preparing to learn"))
        size = new_hasher(recipe.method, recipe.bits).max_samples
        key, targets = recipe.descriptor_key, None
        with self._store.read() as db:
            if labelled is None:
                ids = contents.training_sample(db, key, size)
            else:
                draw = labelled.mixed_sample if spreads_labels(recipe.method) else labelled.sample
                rng = np.random.default_rng(recipe.seed)
                described = contents.described(db, key)
                _require_two_described_labels(labelled, described)
                ids, targets = draw(described, size, rng)
            vectors = contents.vectors(db, ids, key)
        return fit_model(recipe.method, recipe.bits, recipe.seed, vectors, targets, self._progress)

    def _publish(self, chosen: list[Model]) -> None:
        index = chosen[0].recipe.index
        with self._store.write() as db:
            if models.published(db, index) != chosen:
                models.publish(db, chosen)
            stored = models.stored(db, index)
        kept: set[Recipe] = set()
        for model in stored:
            if model.recipe in kept or len(kept) == MODELS_KEPT:
                with self._store.write() as db:
                    models.remove(db, model)
            else:
                kept.add(model.recipe)


def _require_two_described_labels(labelled: LabelMatrix, described: np.ndarray) -> None:
    if np.count_nonzero(labelled.rows(described).sum(axis=0)) < 2:
        raise NotEnoughLabels(
            "This index does not yet cover images of two labels. Let it fill further."
        )


def renewed(recipe: Recipe) -> Recipe:
    """The same recipe, with the descriptor as this version of the app computes it."""
    return replace(recipe, descriptor_key=descriptor_named(recipe.descriptor).key)
