"""Ranks a library by Hamming distance from an example, and orders the ties."""

import numpy as np

from imagehash_app.descriptors import descriptor_named
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.encoder import Encoder
from imagehash_app.library.images import matching
from imagehash_app.library.snapshot import Snapshot
from imagehash_app.records import NO_FILTERS, Example, Filters, Ranking
from imagehash_app.search.hamming import HammingIndex
from imagehash_app.store import contents, models
from imagehash_app.store.connections import Connection

REFINED_ROWS = 500
"""How many of the best rows have their vectors read, to order their ties."""


class Search:
    """One query, within one read transaction."""

    def __init__(self, db: Connection, snapshot: Snapshot, example: Example) -> None:
        self._db = db
        self._snapshot = snapshot
        self._model = snapshot.encoders[0].model
        self._key = self._model.recipe.descriptor_key
        self._image_id = example.image_id
        self._content_id = contents.id_of(db, example.digest) if example.digest else None
        self._vector = self._vector_of(example)

    def rank(self, top: int, filters: Filters) -> Ranking:
        snapshot = self._snapshot
        mask = None
        if filters != NO_FILTERS:
            mask = np.isin(snapshot.image_ids, matching(self._db, filters))
        code = self._code(snapshot.encoders[0])
        rows, distances = snapshot.index.within(code, top, mask)
        precedence = 3 * distances.astype(np.int64) + self._strangeness(rows)
        order = np.argsort((precedence << 16) + self._tie_distances(rows), kind="stable")
        best = order[:REFINED_ROWS]
        gaps = self._vector_distances(rows[best])
        order[:REFINED_ROWS] = best[np.lexsort((gaps, precedence[best]))]
        order = order[:top]
        return Ranking(snapshot.image_ids[rows[order]], distances[order], code, self._model.bits)

    def _vector_of(self, example: Example) -> np.ndarray:
        if self._content_id and contents.is_described(self._db, self._content_id, self._key):
            return contents.vectors(self._db, [self._content_id], self._key)[0]
        descriptor = descriptor_named(self._model.recipe.descriptor)
        if descriptor.key != self._key:
            raise InvalidRequest("Another version of the app made this index. Rescan to update it.")
        return descriptor.describe(example.pixels).astype(contents.VECTOR_TYPE)

    def _code(self, encoder: Encoder) -> np.ndarray:
        stored = models.code(self._db, encoder.model, self._content_id or 0)
        return encoder.encode(self._vector[None])[0] if stored is None else stored

    def _strangeness(self, rows: np.ndarray) -> np.ndarray:
        """0 for the query's own file, 1 for another with its content, and 2 for the rest."""
        same_content = self._snapshot.content_ids[rows] == self._content_id
        same_file = same_content & (self._snapshot.image_ids[rows] == self._image_id)
        return 2 - same_content - same_file

    def _tie_distances(self, rows: np.ndarray) -> np.ndarray | int:
        if self._snapshot.tie_codes is None or len(rows) <= REFINED_ROWS:
            return 0
        index = HammingIndex(self._snapshot.tie_codes[rows])
        return index.distances(self._code(self._snapshot.encoders[1]))

    def _vector_distances(self, rows: np.ndarray) -> np.ndarray:
        vectors = contents.vectors(self._db, self._snapshot.content_ids[rows], self._key)
        gaps = vectors.reshape(-1, len(self._vector)).astype(np.float32) - self._vector
        return np.einsum("ij,ij->i", gaps, gaps)
