"""Applies filters to a library, and to a ranking."""

from dataclasses import replace

import numpy as np

from imagehash_app.library.labels.names import Spelling
from imagehash_app.library.paths import ids_under
from imagehash_app.records import NO_FILTERS, Filters, Ranking
from imagehash_app.store import selection
from imagehash_app.store.connections import Connection


def matching(db: Connection, filters: Filters) -> np.ndarray:
    """Image ids, by folder and name."""
    ids = selection.select(db, filters, ids_under(db, filters.folder) if filters.folder else ())
    if filters.label and not len(ids):
        label = Spelling(db).of(filters.label)
        if label != filters.label:
            return matching(db, replace(filters, label=label))
    return ids


def allowed_ids(db: Connection, filters: Filters) -> np.ndarray | None:
    """As ``matching``, but None where every image would match."""
    return None if replace(filters, max_distance=None) == NO_FILTERS else matching(db, filters)


def cut_off(ranking: Ranking, top: int, max_distance: int | None) -> Ranking:
    """The first ``top`` results that are near enough. With marks, those may rank anywhere."""
    near = slice(None) if max_distance is None else ranking.distances <= max_distance
    return replace(ranking, ids=ranking.ids[near][:top], distances=ranking.distances[near][:top])
