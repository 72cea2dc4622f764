"""The one place that turns a training sample into the hashers of a model."""

from typing import TYPE_CHECKING, Any

import numpy as np

from imagehash_app.hashing import DEFAULT_METHOD, MAX_BITS, method_named
from imagehash_app.progress import ProgressCallback, ignore_progress

if TYPE_CHECKING:
    from imagehash_app.hashing.base import Hasher

MAX_STRAYS, MAX_STRAY_SHARE = 5, 0.1
JOINED_PER_BIT = 4
MIN_JOINED_BITS = 64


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
    unlabelled = int(np.count_nonzero(np.diff(labels.indptr) == 0))
    if not unlabelled:
        return [(method, hasher.fit(vectors, labels, progress))]
    spread = spread_labels(vectors, labels, np.random.default_rng(seed), progress)
    is_covered = unlabelled <= min(MAX_STRAYS, MAX_STRAY_SHARE * len(vectors))
    looks = method_named(DEFAULT_METHOD).create(_joined_bits(bits, is_covered), seed)
    return [
        (method, hasher.fit(vectors, spread, progress)),
        (DEFAULT_METHOD, looks.fit(vectors, None, progress)),
    ]


def spreads_labels(method: str) -> bool:
    """The baselines stay as their papers describe them."""
    return method_named(method).supervised and not method_named(method).baseline


def _joined_bits(bits: int, is_covered: bool) -> int:
    """Spread labels are often wrong, so the bits that follow looks alone must be able to outvote
    them, unless real labels cover all but a few strays."""
    return min(max(bits, MIN_JOINED_BITS) * (1 if is_covered else JOINED_PER_BIT), MAX_BITS)
