"""Ranks a library by Hamming distance from an example, and orders the ties."""

import numpy as np

from imagehash_app.descriptors import DEFAULT_DESCRIPTOR, descriptor_named
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.models.encoder import Encoder
from imagehash_app.library.search.candidates import Candidates
from imagehash_app.library.search.snapshot import Snapshot
from imagehash_app.matching.hamming import HammingIndex
from imagehash_app.records import Example, Ranking
from imagehash_app.store import contents, models
from imagehash_app.store.connections import Connection

REFINED_ROWS = 500
"""How many of the best rows have their vectors read, to order their ties."""
SOUGHT_FOR_COPIES = 100
COPY_GAP = 0.1
"""How far resizing and compression move a look's vector, as a share of its length."""


class ExampleSearch:
    """One example, within one read transaction. A mask marks the snapshot's rows to consider."""

    def __init__(self, db: Connection, snapshot: Snapshot, example: Example) -> None:
        self._db = db
        self._snapshot = snapshot
        self._key = snapshot.model.recipe.descriptor_key
        self._example = example
        self.content_id = contents.id_of(db, example.digest) if example.digest else None
        self.vector = self._vector_of(example)
        self.code = self._code(snapshot.encoders[0])

    def rank(self, top: int, mask: np.ndarray | None, is_final: bool = False) -> Candidates:
        """If the ranking ``is_final``, ties beyond the ``top`` are left in any order."""
        snapshot = self._snapshot
        is_neural = descriptor_named(snapshot.model.recipe.descriptor).pretrained is not None
        rows, distances = self.nearest(max(top, REFINED_ROWS), mask)
        places = snapshot.leading(rows, REFINED_ROWS)
        if is_final and len(rows):
            seen = snapshot.leading(rows, max(top, SOUGHT_FOR_COPIES * is_neural))
            places = places[distances[places] <= distances[seen[-1]]]
        best = rows[places]
        gaps = snapshot.vectors(self._db, best).reshape(-1, len(self.vector)) - self.vector
        keys = (np.einsum("ij,ij->i", gaps, gaps), self._strangeness(best), distances[places])
        rows[places] = best[np.lexsort(keys)]
        if is_neural:
            order = self._copies_first(rows[:SOUGHT_FOR_COPIES])
            rows[: len(order)], distances[: len(order)] = rows[order], distances[order]
        ranking = Ranking(snapshot.image_ids[rows], distances, self.code, snapshot.model.bits)
        return Candidates(ranking, snapshot.content_ids[rows])

    def nearest(self, count: int, mask: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """The rows of ``count`` images and their distances, in order, with ties broken as far as
        the codes can."""
        rows, distances = self._snapshot.within(self.code, count, mask)
        precedence = 3 * distances.astype(np.int64) + self._strangeness(rows)
        order = np.argsort((precedence << 16) + self._tie_distances(rows), kind="stable")
        order = order[self._snapshot.leading(rows[order], count)]
        return rows[order], distances[order]

    def _copies_first(self, rows: np.ndarray) -> np.ndarray:
        """An order for these rows. To a model of subjects, another photo of the same thing may be
        nearer than a small copy, which the default descriptor still knows by its look."""
        look, ids = descriptor_named(DEFAULT_DESCRIPTOR), self._snapshot.content_ids[rows]
        known = np.isin(ids, contents.described_among(self._db, ids, look.key))
        gaps = np.full(len(rows), COPY_GAP)
        if known.any():
            own = look.describe(self._example.pixels)
            apart = np.linalg.norm(contents.vectors(self._db, ids[known], look.key) - own, axis=1)
            gaps[known] = np.minimum(apart / max(float(np.linalg.norm(own)), 1e-9), COPY_GAP)
        return np.lexsort((gaps, self._strangeness(rows)))

    def _vector_of(self, example: Example) -> np.ndarray:
        if self.content_id and contents.is_described(self._db, self.content_id, self._key):
            return contents.vectors(self._db, [self.content_id], self._key)[0]
        name = self._snapshot.model.recipe.descriptor
        if descriptor_named(name).key != self._key:
            raise InvalidRequest("Another version of the app made this index. Rescan to update it.")
        if (vector := example.vectors.get(self._key)) is None:
            vector = self._snapshot.describe(name, example.pixels)
        return vector.astype(contents.VECTOR_TYPE)

    def _code(self, encoder: Encoder) -> np.ndarray:
        stored = models.code(self._db, encoder.model, self.content_id or 0)
        return encoder.encode(self.vector[None])[0] if stored is None else stored

    def _strangeness(self, rows: np.ndarray) -> np.ndarray:
        """0 for the query's own file, 1 for another with its content, and 2 for the rest."""
        same_content = self._snapshot.content_ids[rows] == (self.content_id or 0)
        same_file = same_content & (self._snapshot.image_ids[rows] == (self._example.image_id or 0))
        return 2 - same_content - same_file

    def _tie_distances(self, rows: np.ndarray) -> np.ndarray | int:
        if self._snapshot.tie_codes is None or len(rows) <= REFINED_ROWS:
            return 0
        index = HammingIndex(self._snapshot.tie_codes[rows])
        return index.distances(self._code(self._snapshot.encoders[1]))
