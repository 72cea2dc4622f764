"""Iterative quantisation of canonical correlations with labels (Gong and Lazebnik, 2011)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from imagehash_app.hashing.base import LinearHasher
from imagehash_app.hashing.baselines.pca_itq import itq_rotation
from imagehash_app.hashing.maths import eigenpairs, ridged_gram_matrix
from imagehash_app.progress import Progress, ProgressCallback

LABEL_RIDGE = 1e-4  # Two labels that always go together would make YᵀY singular.


@dataclass(eq=False, repr=False)
class CCAITQ(LinearHasher):
    """Supervised. Rotates the directions that correlate best with the labels, each weighted by
    its correlation, until they lie close to the corners of the binary cube.

    Parameters
    ----------
    n_bits : Code length, from 8 to 1,024.
    ridge : Added to XᵀX, as a share of its mean diagonal.
    n_iterations : Most rounds of quantising and rotating; they stop once the codes are stable.
    max_samples : Rows to train on. Only the largest classes are thinned.
    random_state : Seed for the sample and the first rotation.
    """

    n_bits: int = 64
    _: KW_ONLY
    ridge: float = 0.03
    n_iterations: int = 50
    max_samples: int = 5000
    random_state: int | None = None

    _counts = ("n_iterations",)
    _positive = ("ridge",)

    def _needs_labels(self) -> bool:
        return True

    def _learn(
        self, sample: np.ndarray, labels: Any, rng: np.random.Generator, progress: ProgressCallback
    ) -> dict[str, np.ndarray]:
        axes = _canonical_axes(sample, labels, self.ridge, progress)[:, : self.n_bits]
        rotation = itq_rotation(sample @ axes, self.n_bits, self.n_iterations, rng, progress)
        return {"projection": axes @ rotation}


def _canonical_axes(
    X: np.ndarray, Y: sparse.csr_array, ridge: float, progress: ProgressCallback
) -> np.ndarray:
    """The columns λw, best first, where XᵀY (YᵀY)⁻¹ YᵀX w = λ² (XᵀX + ρI) w."""
    gram = ridged_gram_matrix(X, ridge, progress)
    progress(Progress("Correlating with labels"))
    cross = (Y.T @ X).astype(np.float64)
    label_gram = sparse.csc_array(Y.T @ Y + LABEL_RIDGE * sparse.eye_array(Y.shape[1]))
    squares, axes = eigenpairs(cross.T @ splu(label_gram).solve(cross), gram)
    weighted = axes * np.sqrt(np.maximum(squares, 0))
    return weighted[:, ::-1][:, : Y.shape[1]].astype(X.dtype)
