"""Which contents are worth comparing by their pixels.

It reads the default descriptor's vectors and no model, so the active method makes no difference.
"""

from collections.abc import Iterator

import numpy as np

from imagehash_app.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS
from imagehash_app.library.duplicates.visitors import Visitors
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.search.duplicates.bands import close_pairs
from imagehash_app.search.duplicates.sameness import same_shape
from imagehash_app.store import contents, duplicates
from imagehash_app.store.connections import Connection

DESCRIPTOR_KEY = DESCRIPTORS[DEFAULT_DESCRIPTOR].key
COARSE_STRUCTURE = slice(384, 512)
COLOUR_LAYOUT = slice(-27, None)
LAYOUT_WEIGHT = 20
RADIUS = 0.1
ROWS_AT_ONCE = 4096


def shortlist(db: Connection, visitors: Visitors, progress: ProgressCallback) -> np.ndarray:
    """Pairs (n, 2) of content ids."""
    stored = duplicates.dimensions(db, DESCRIPTOR_KEY)
    strangers = sorted(visitors.files.keys() - set(stored[:, 0].tolist()))
    visiting = [(id_, *visitors.files[id_][0].dimensions) for id_ in strangers]
    table = np.r_[stored, np.array(visiting, np.int64).reshape(-1, 3)]
    ids, sizes = table[:, 0], table[:, 1:]
    if len(ids) < 2:
        return np.empty((0, 2), np.int64)
    sketches = [sketch(vectors) for vectors in _stored_vectors(db, stored[:, 0], progress)]
    sketches += [sketch(visitors.vectors[id_][None]) for id_ in strangers]
    rows = close_pairs(
        np.concatenate(sketches),
        RADIUS,
        allowed=lambda first, second: same_shape(sizes[first], sizes[second]),
        on_band=lambda done, total: progress(Progress("Looking for duplicates", done, total)),
    )
    return ids[rows]


def sketch(vectors: np.ndarray) -> np.ndarray:
    """The parts that resizing and compression hardly move: GIST's coarsest scale, and the mean
    colours of a grid."""
    parts = vectors[:, COARSE_STRUCTURE], LAYOUT_WEIGHT * vectors[:, COLOUR_LAYOUT]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def _stored_vectors(
    db: Connection, ids: np.ndarray, progress: ProgressCallback
) -> Iterator[np.ndarray]:
    for first in range(0, len(ids), ROWS_AT_ONCE):
        progress(Progress("Reading descriptors", first, len(ids)))
        yield contents.vectors(db, ids[first : first + ROWS_AT_ONCE], DESCRIPTOR_KEY)
