"""Which contents are worth comparing by their pixels.

It reads the default descriptor's vectors and no model, so the active method makes no difference.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from imagehash_app.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS
from imagehash_app.library.duplicates.outside_files import OutsideFiles
from imagehash_app.matching.duplicates.bands import Allowed, close_pairs
from imagehash_app.matching.duplicates.likeness import same_shape
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store import contents, duplicates
from imagehash_app.store.connections import Connection

DESCRIPTOR_KEY = DESCRIPTORS[DEFAULT_DESCRIPTOR].key
COARSE_STRUCTURE, COLOUR_LAYOUT = range(384, 512), range(-27, 0)
SKETCH = [*COARSE_STRUCTURE, *COLOUR_LAYOUT]
ROWS_AT_ONCE = 4096
# Colour counts for little, since a lost profile shifts it, and an edit may take it all away.
DUPLICATE_RADIUS, DUPLICATE_COLOUR_WEIGHT = 0.08, 3.0
SIMILAR_RADIUS, SIMILAR_COLOUR_WEIGHT = 0.1, 1.5
FRAME_RADIUS = 0.12


class Shortlist:
    """It keeps the parts of each vector that resizing and compression hardly move: GIST's coarsest
    scale, and the mean colours of a grid. Its answers are pairs (n, 2) of content ids."""

    def __init__(self, db: Connection, outside: OutsideFiles, progress: ProgressCallback) -> None:
        stored = duplicates.dimensions(db, DESCRIPTOR_KEY)
        strangers = sorted(outside.vectors.keys() - set(stored[:, 0].tolist()))
        shown = {id_: outside.files[id_][0][0] for id_ in strangers}
        visiting = [(id_, info.width, info.height) for id_, info in shown.items()]
        table = np.r_[stored, np.array(visiting, np.int64).reshape(-1, 3)]
        self._ids, self._sizes = table[:, 0], table[:, 1:]
        self._progress = progress
        batches = chain(
            _stored_vectors(db, stored[:, 0], progress),
            (outside.vectors[id_][None] for id_ in strangers),
        )
        sketches = [vectors[:, SKETCH].astype(np.float32) for vectors in batches]
        self._sketches = np.concatenate([np.empty((0, len(SKETCH)), np.float32), *sketches])
        self._rows = {id_: row for row, id_ in enumerate(self._ids.tolist())}

    def look_alike(self, first: int, second: int) -> bool:
        """Whether two contents are as close as neighbouring frames are."""
        if first == second or not {first, second} <= self._rows.keys():
            return first == second
        one, other = self._sketches[[self._rows[first], self._rows[second]]]
        return bool(np.linalg.norm(one - other) <= FRAME_RADIUS)

    def possible_duplicates(self) -> np.ndarray:
        def have_one_shape(first: np.ndarray, second: np.ndarray) -> np.ndarray:
            return same_shape(self._sizes[first], self._sizes[second])

        return self._pairs("duplicates", DUPLICATE_RADIUS, DUPLICATE_COLOUR_WEIGHT, have_one_shape)

    def possibly_similar(self) -> np.ndarray:
        return self._pairs("similar shots", SIMILAR_RADIUS, SIMILAR_COLOUR_WEIGHT, None)

    def _pairs(
        self, wanted: str, radius: float, colour_weight: float, allowed: Allowed | None
    ) -> np.ndarray:
        if len(self._ids) < 2:
            return np.empty((0, 2), np.int64)
        sketches = self._sketches.copy()
        sketches[:, -len(COLOUR_LAYOUT) :] *= colour_weight

        def on_band(done: int, total: int) -> None:
            self._progress(Progress(f"Looking for {wanted}", done, total))

        return self._ids[close_pairs(sketches, radius, allowed, on_band)]


def _stored_vectors(
    db: Connection, ids: np.ndarray, progress: ProgressCallback
) -> Iterator[np.ndarray]:
    for first in range(0, len(ids), ROWS_AT_ONCE):
        progress(Progress("Reading the index", first, len(ids)))
        yield contents.vectors(db, ids[first : first + ROWS_AT_ONCE], DESCRIPTOR_KEY)
