"""The one place that turns a training sample into the hashers of a model."""

from typing import TYPE_CHECKING, Any

import numpy as np

from imagehash_app.hashing import DEFAULT_METHOD, method_named
from imagehash_app.progress import ProgressCallback, ignore_progress

if TYPE_CHECKING:
    from imagehash_app.hashing.base import Hasher


def fit_model(
    method: str,
    bits: int,
    seed: int,
    vectors: np.ndarray,
    labels: Any,
    progress: ProgressCallback = ignore_progress,
) -> list[tuple[str, "Hasher"]]:
    """Fitted hashers with their methods' names, for ``encoder.joined_codes``.

    ``labels`` is None, or a sparse 0/1 matrix (n, classes) whose empty rows are unlabelled.
    """
    from imagehash_app.hashing.labels import label_matrix  # These are slow to import.
    from imagehash_app.hashing.spreading import spread_labels

    hasher = method_named(method).create(bits, seed)
    if not spreads_labels(method):
        return [(method, hasher.fit(vectors, labels, progress))]
    labels = label_matrix(labels, len(vectors))
    if np.diff(labels.indptr).all():
        return [(method, hasher.fit(vectors, labels, progress))]
    hasher.fit(vectors, spread_labels(vectors, labels, progress), progress)
    looks = method_named(DEFAULT_METHOD).create(None, seed).fit(vectors, None, progress)
    return [(method, hasher), (DEFAULT_METHOD, looks)]


def spreads_labels(method: str) -> bool:
    """The baselines stay as their papers describe them."""
    return method_named(method).supervised and not method_named(method).baseline
