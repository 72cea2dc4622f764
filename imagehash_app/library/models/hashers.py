"""The one place that turns a training sample into the hasher of a model."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from imagehash_app.hashing import DEFAULT_METHOD, method_named
from imagehash_app.progress import ProgressCallback, ignore_progress

if TYPE_CHECKING:
    from imagehash_app.hashing.base import Hasher
    from imagehash_app.hashing.stph import STPH


def new_hasher(method: str, bits: int | None = None, seed: int = 0) -> "Hasher":
    """The default method comes without scikit-learn, and with only what a library asks of it."""
    if method != DEFAULT_METHOD:
        return method_named(method).create(bits, seed)
    from imagehash_app.hashing.propagation import BareLPH  # SciPy is slow to import.

    return cast("Hasher", BareLPH(bits or method_named(method).default_bits, random_state=seed))


def fit_model(
    method: str,
    bits: int,
    seed: int,
    vectors: np.ndarray,
    labels: Any,
    progress: ProgressCallback = ignore_progress,
) -> "Hasher":
    """``labels`` is None, or a sparse 0/1 matrix (n, classes) whose empty rows are unlabelled."""
    hasher = new_hasher(method, bits, seed)
    progress = _led_by(learning_stage(method), progress)
    if not spreads_labels(method):
        return hasher.fit(vectors, labels, progress)

    from imagehash_app.hashing.few_labels import fit_with_few_labels  # These are slow to import.
    from imagehash_app.hashing.labels import label_matrix

    # The topology term takes time and finds nothing more: see docs/topology.md.
    hasher.set_params(gamma=0.0)
    labels = label_matrix(labels, len(vectors))
    if np.diff(labels.indptr).all():
        return hasher.fit(vectors, labels, progress)
    return fit_with_few_labels(cast("STPH", hasher), vectors, labels, progress)


def learning_stage(method: str) -> str:
    return f"Learning from your {'labels' if method_named(method).supervised else 'pictures'}"


def _led_by(stage: str, progress: ProgressCallback) -> ProgressCallback:
    """A method names its steps as its paper does, so they go behind plain words."""
    return lambda step: progress(replace(step, stage=f"{stage} ({step.stage.lower()})"))


def spreads_labels(method: str) -> bool:
    """The baselines stay as their papers describe them."""
    return method_named(method).supervised and not method_named(method).baseline
