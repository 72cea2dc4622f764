"""A bounded sample of a library, split into images to learn from and images to search with."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.labels.matrix import LabelMatrix
from imagehash_app.store import contents
from imagehash_app.store.connections import Connection

SAMPLE_SIZE = 2000
FEWEST_IMAGES = 50
FEWEST_OF_A_LABEL = 4
# Spread over more labels, a sample would not hold ten right answers to any query.
_ROOM_FOR_A_LABEL = 20


@dataclass(frozen=True, eq=False)
class Holdout:
    """``training``, ``queries`` and ``gallery`` are rows of ``vectors`` and ``labels``. Each row
    is a distinct content, so exact copies are never on both sides."""

    vectors: np.ndarray
    labels: Any
    """Sparse 0/1, or None if the library has too few labels to judge by."""
    training: np.ndarray
    queries: np.ndarray
    gallery: np.ndarray


def draw_holdout(db: Connection, descriptor_key: str, seed: int) -> Holdout:
    rng = np.random.default_rng(seed)
    ids = contents.described(db, descriptor_key)
    if len(ids) < FEWEST_IMAGES:
        raise InvalidRequest(
            f"Comparing methods takes at least {FEWEST_IMAGES} different images, "
            f"and this library has {len(ids)}."
        )
    every_label = LabelMatrix(db).rows(ids)
    labels = _informative_labels(every_label, rng)
    if labels is None:
        rows = rng.permutation(len(ids))[:SAMPLE_SIZE]
        queries, rest = np.split(np.arange(len(rows)), [len(rows) // 5])
        vectors = contents.vectors(db, ids[rows], descriptor_key)
        return Holdout(vectors, None, rest, queries, rest)
    is_labelled = np.diff(every_label.indptr) > 0
    rows = _mixed_rows(labels, ~is_labelled, rng)
    vectors = contents.vectors(db, ids[rows], descriptor_key)
    return _split(vectors, labels[rows], is_labelled.mean() >= 0.5, rng)


def _informative_labels(every: Any, rng: np.random.Generator) -> Any:
    """The columns to judge by, or None if they are too few."""
    counts = np.bincount(every.indices, minlength=every.shape[1])
    labelled = np.count_nonzero(np.diff(every.indptr))
    # A label that every image has would make every answer right.
    usable = np.flatnonzero((counts >= FEWEST_OF_A_LABEL) & (counts < labelled))
    if len(usable) < 2:
        return None
    # Whole labels are drawn, and not images, so that each keeps its right answers.
    usable = rng.permutation(usable)
    room = np.cumsum(np.minimum(counts[usable], _ROOM_FOR_A_LABEL))
    chosen = every[:, np.sort(usable[room <= SAMPLE_SIZE])]
    return chosen if np.count_nonzero(np.diff(chosen.indptr)) >= FEWEST_IMAGES else None


def _mixed_rows(labels: Any, is_unlabelled: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Unlabelled rows come in the library's proportion, but leave scarce labels their half."""
    from imagehash_app.hashing.labels import draw_across_classes  # Slow to import.

    room = round(SAMPLE_SIZE * max(0.5, 1 - is_unlabelled.mean()))
    labelled = draw_across_classes(labels, room, rng)
    others = rng.permutation(np.flatnonzero(is_unlabelled))[: SAMPLE_SIZE - len(labelled)]
    return np.sort(np.concatenate([labelled, others]))


def _split(
    vectors: np.ndarray, labels: Any, is_mostly_labelled: bool, rng: np.random.Generator
) -> Holdout:
    """Only labelled images can be judged as results. Where they are the exception, results that
    were learned from would flatter a supervised method, so the held-out search each other."""
    labelled = rng.permutation(np.flatnonzero(np.diff(labels.indptr)))
    first_label = labels.indices[labels.indptr[labelled]]
    by_label = labelled[np.argsort(first_label, kind="stable")]
    queries = np.sort(by_label[:: 5 if is_mostly_labelled else 2])
    training = np.setdiff1d(np.arange(len(vectors)), queries)
    gallery = np.setdiff1d(labelled, queries) if is_mostly_labelled else queries
    return Holdout(vectors, labels, training, queries, gallery)
