"""A stored model as a function from vectors to codes."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from imagehash_app.hashing.signs import RotatedSigns
from imagehash_app.library.indexes import WORDS
from imagehash_app.library.models.hashers import new_hasher
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.records import LOOK
from imagehash_app.store import contents, models, settings
from imagehash_app.store.connections import Connection, Connections

if TYPE_CHECKING:
    from imagehash_app.hashing.base import Hasher

ROWS_PER_TRANSACTION = 2048


class Encoder:
    """Joins the bits of a model's hashers. They are rebuilt on first use, because they are slow
    to import, and a search by an indexed image needs only stored codes."""

    def __init__(self, db: Connection, model: models.Model) -> None:
        self.model = model
        self._parts, self._arrays = models.load(db, model)

    def encode(self, vectors: np.ndarray) -> np.ndarray:
        """Libraries of earlier versions hold models of two parts: STPH's bits, then LPH's."""
        bits = [np.unpackbits(h.transform(vectors), axis=1, count=h.n_bits) for h in self._hashers]
        return np.packbits(np.hstack(bits), axis=1)

    @cached_property
    def _hashers(self) -> list["Hasher"]:
        return [
            new_hasher(part["method"])
            .set_params(**part["parameters"])
            .restore(_without_prefix(self._arrays, f"{position}."))
            for position, part in enumerate(self._parts)
        ]


class WordsEncoder(Encoder):
    """Gives pictures the codes that words are compared with."""

    @cached_property
    def signs(self) -> RotatedSigns:
        return RotatedSigns(**self._arrays)

    def encode(self, vectors: np.ndarray) -> np.ndarray:
        return self.signs.transform(vectors)


def load_encoder(db: Connection, model: models.Model) -> Encoder:
    return (WordsEncoder if model.recipe.index == WORDS else Encoder)(db, model)


def storable(method: str, hasher: "Hasher") -> tuple[Any, dict[str, np.ndarray]]:
    """JSON parameters and plain arrays, for a model whose one part is this fitted hasher."""
    arrays = {f"0.{name}": array for name, array in hasher.fitted_arrays().items()}
    return [{"method": method, "parameters": hasher.get_params()}], arrays


class Encoders:
    """Stores one descriptor's new vectors, with their codes under the models that are published.
    It is used under the job lock, so that no model is being trained."""

    def __init__(self, key: str, indexes: Sequence[str] = (LOOK,)) -> None:
        self._key, self._indexes = key, indexes
        self._loaded: dict[models.Model, Encoder] = {}

    def store(self, db: Connection, vectors: Mapping[int, np.ndarray]) -> None:
        """``vectors`` are by content id."""
        if not vectors:
            return
        self._loaded = {
            model: self._loaded.get(model) or load_encoder(db, model)
            for index in self._indexes
            for model in models.published(db, index)
            if model.recipe.descriptor_key == self._key
        }
        rows = np.array(list(vectors.values()), contents.VECTOR_TYPE)
        for content_id, vector in zip(vectors, rows, strict=True):
            contents.add_vector(db, content_id, self._key, vector)
        for model, encoder in self._loaded.items():
            models.add_codes(db, model, vectors, encoder.encode(rows))


def encode_missing(store: Connections, model: models.Model, progress: ProgressCallback) -> None:
    """Give a model's codes to the contents that have only a vector. Under the job lock."""
    recipe = model.recipe
    with store.read() as db:
        waiting, encoder = models.unencoded(db, model), load_encoder(db, model)
        is_published = model in models.published(db, recipe.index)
    for first in range(0, len(waiting), ROWS_PER_TRANSACTION):
        progress(Progress("Making images searchable", first, len(waiting)))
        ids = waiting[first : first + ROWS_PER_TRANSACTION]
        with store.read() as db:
            codes = encoder.encode(contents.vectors(db, ids, recipe.descriptor_key))
        with store.write() as db:
            models.add_codes(db, model, ids, codes)
            if is_published:
                settings.note_new_codes(db, recipe.index)


def _without_prefix(arrays: Mapping[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    return {
        name.removeprefix(prefix): array
        for name, array in arrays.items()
        if name.startswith(prefix)
    }
