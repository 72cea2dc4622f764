"""The images that lie much further from the middle of a label than the rest of it do."""

import numpy as np

from imagehash_app.library import indexes
from imagehash_app.library.labels.matrix import LabelMatrix
from imagehash_app.library.search.catalogue import Catalogue
from imagehash_app.store import contents, selection
from imagehash_app.store.connections import Connection, id_list

FEWEST_IMAGES = 8
_DEVIATIONS = 3.0
_DEVIATIONS_PER_MAD = 1.4826
_LEAST_SPREAD = 0.05
"""Of the usual distance. Otherwise, among images that are all equally apart, a hair would do."""
_BLOCK = 4096


def unlike_their_label(catalogue: Catalogue, _: bool) -> np.ndarray:
    db, matrix = catalogue.db, LabelMatrix(catalogue.db)
    pairs = matrix.pairs[np.argsort(matrix.pairs[:, 1], kind="stable")]
    labels = np.split(pairs[:, 0], np.flatnonzero(np.diff(pairs[:, 1])) + 1)
    found = [_outliers(db, members) for members in labels if len(members) >= FEWEST_IMAGES]
    ids = id_list(id_ for each in found for id_ in each.tolist())
    return catalogue.mask(
        selection.with_contents(db, "id IN (SELECT value FROM json_each(?))", ids)
    )


def _outliers(db: Connection, members: np.ndarray) -> np.ndarray:
    """The few that have no subject vector yet are judged by look."""
    found, unjudged = [np.empty(0, np.int64)], members
    for key in indexes.keys_for_labels(db):
        described = contents.described_among(db, members.tolist(), key)
        if len(unjudged) and len(described) >= FEWEST_IMAGES:
            found.append(np.intersect1d(described[_are_far(db, described, key)], unjudged))
            unjudged = np.setdiff1d(unjudged, described)
    return np.concatenate(found)


def _are_far(db: Connection, ids: np.ndarray, key: str) -> np.ndarray:
    """A large label is read in blocks, and its middle is that of an even sample."""

    def vectors(some: np.ndarray) -> np.ndarray:
        return contents.vectors(db, some.tolist(), key).astype(np.float32)

    count = -(-len(ids) // _BLOCK)
    middle = vectors(ids[::count]).mean(axis=0)
    distances = np.concatenate(
        [np.linalg.norm(vectors(some) - middle, axis=1) for some in np.array_split(ids, count)]
    )
    usual = np.median(distances)
    spread = _DEVIATIONS_PER_MAD * np.median(np.abs(distances - usual))
    return distances > usual + _DEVIATIONS * max(spread, _LEAST_SPREAD * usual)
