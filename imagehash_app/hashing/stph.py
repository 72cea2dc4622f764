"""Supervised Topology Preserving Hashing (Zhang, Zhang, Li, Tan and He).

Equation numbers and letters are the paper's. It keeps samples in columns and we keep them in
rows, so X (n, anchors), Y (n, classes) and B (n, bits) are the transposes of its matrices.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import sparse

from imagehash_app.errors import InvalidRequest
from imagehash_app.hashing.base import KernelHasher
from imagehash_app.hashing.labels import draw_across_classes
from imagehash_app.hashing.maths import (
    kernel_features,
    neighbour_laplacian,
    row_blocks,
)
from imagehash_app.hashing.stph_start import class_centres, initial_codes
from imagehash_app.progress import Progress, ProgressCallback, ignore_progress

# The paper does not say how L is scaled. At full size, its α and γ let J₄ swamp the labels.
LAPLACIAN_SCALE = 1e-4
MAX_CODE_SWEEPS = 5
BITS_PER_BLOCK = 32


@dataclass(eq=False, repr=False)
class STPH(KernelHasher):
    """Supervised hashing. Minimises Eq. 1 over codes B, a classifier W and a projection P:

        ‖Y − BW‖² + α‖B − XP‖² + β‖W‖² + γ tr(PᵀXᵀLXP)

    ``fit`` takes one hashable label a row, or a 0/1 matrix of shape (n, classes), whose rows
    of zeros are left out.

    Parameters
    ----------
    n_bits : Code length, from 8 to 1,024.
    alpha, beta, gamma : Weights of quantisation error, classifier size and topology. The
        defaults are the paper's. With ``gamma=0``, no graph is built.
    n_anchors : Centres of the RBF features X.
    cluster_anchors : Place them by k-means within each class. ``False`` takes random samples,
        as the paper's experiments do.
    kernel_width : The kernel's σ, as a share of the mean squared distance to the anchors.
    n_neighbours : Neighbours of a sample in the graph whose normalised Laplacian is L.
    ridge : Added in the P-step, as a share of the mean diagonal of αXᵀX.
    n_iterations : Most rounds of the three steps; they stop once B no longer changes.
    max_samples : Rows to train on. Only the largest classes are thinned.
    random_state : Seed for the sample, the anchors and the first B.
    """

    n_bits: int = 64
    _: KW_ONLY
    alpha: float = 1e-3
    beta: float = 0.1
    gamma: float = 1.0
    n_anchors: int = 1000
    cluster_anchors: bool = True
    kernel_width: float = 0.5
    n_neighbours: int = 5
    ridge: float = 3e-4
    n_iterations: int = 5
    max_samples: int = 5000
    random_state: int | None = None

    _counts = ("n_anchors", "n_neighbours", "n_iterations")
    _positive = ("alpha", "beta", "kernel_width", "ridge")
    _non_negative = ("gamma",)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.cluster_anchors not in (True, False):
            raise InvalidRequest(
                f"cluster_anchors must be True or False, not {self.cluster_anchors!r}."
            )

    def _learn(
        self, sample: np.ndarray, labels: Any, rng: np.random.Generator, progress: ProgressCallback
    ) -> dict[str, np.ndarray]:
        L = self._laplacian(sample, progress)
        rows = draw_across_classes(labels, self.n_anchors, rng)
        clustered = self.cluster_anchors and len(rows) < len(sample)
        anchors = class_centres(sample, labels, rows, progress) if clustered else sample[rows]
        X, sigma = kernel_features(sample, anchors, self.kernel_width, progress)
        feature_mean = X.mean(axis=0, dtype=np.float64)
        X -= feature_mean
        inverse = _invert_projection_system(X, L, self.alpha, self.gamma, self.ridge, progress)
        B = initial_codes(labels, self.n_bits, rng)
        return {
            "anchors": anchors,
            "sigma": np.asarray(sigma),
            "feature_mean": feature_mean,
            "projection": self._alternate(X, labels, B, inverse, progress),
        }

    def _laplacian(self, sample: np.ndarray, progress: ProgressCallback) -> sparse.csr_array:
        if not self.gamma:  # Finding neighbours compares every pair of rows.
            return sparse.csr_array((len(sample), len(sample)), dtype=sample.dtype)
        return LAPLACIAN_SCALE * neighbour_laplacian(sample, self.n_neighbours, progress)

    def _alternate(
        self,
        X: np.ndarray,
        Y: sparse.csr_array,
        B: np.ndarray,
        inverse: np.ndarray,
        progress: ProgressCallback,
    ) -> np.ndarray:
        """Section 2.1: the three steps in turn. Returns the P that fits the last B."""
        for iteration in range(self.n_iterations):
            report = _repeating(progress, Progress("Learning codes", iteration, self.n_iterations))
            W = _solve_classifier(B, Y, self.beta)
            P = _solve_projection(X, B, inverse, self.alpha)
            previous, B = B, _solve_codes(B, Y, W, X @ P.astype(X.dtype), self.alpha, report)
            if np.array_equal(B, previous):
                return P
        return _solve_projection(X, B, inverse, self.alpha)


def _repeating(progress: ProgressCallback, position: Progress) -> ProgressCallback:
    """Lets an inner loop be cancelled without moving the outer loop's bar."""
    return lambda _: progress(position)


def _solve_classifier(B: np.ndarray, Y: sparse.csr_array, beta: float) -> np.ndarray:
    """The W-step, Eq. 2. Sums of ±1 are exact in float32; the solve needs float64."""
    gram = B.T @ B + beta * np.eye(B.shape[1])
    return np.linalg.solve(gram, (Y.T @ B).T)


def _invert_projection_system(
    X: np.ndarray,
    L: sparse.csr_array,
    alpha: float,
    gamma: float,
    ridge: float,
    progress: ProgressCallback = ignore_progress,
) -> np.ndarray:
    """The inverse in Eq. 4, which is the same in every iteration. Its factors of 2 cancel."""
    weights = sparse.csr_array(alpha * sparse.eye_array(len(X)) + gamma * (L + L.T) / 2)
    weights = weights.astype(X.dtype)
    system = np.zeros((X.shape[1], X.shape[1]))
    for block in row_blocks(len(X), progress, "Measuring covariance"):
        system += X[block].T @ (weights[block] @ X)
    mean_diagonal = alpha * float(np.einsum("ij,ij->j", X, X).mean())
    system[np.diag_indices_from(system)] += ridge * mean_diagonal or 1.0
    return np.linalg.inv(system)


def _solve_projection(
    X: np.ndarray, B: np.ndarray, inverse: np.ndarray, alpha: float
) -> np.ndarray:
    """The P-step, Eq. 4."""
    return inverse @ (alpha * (X.T @ B))


def _solve_codes(
    B: np.ndarray,
    Y: sparse.csr_array,
    W: np.ndarray,
    projected: np.ndarray,
    alpha: float,
    progress: ProgressCallback = ignore_progress,
) -> np.ndarray:
    """The B-step: Eq. 9 for one bit after another, until B is stable. ``projected`` is XP."""
    Q = np.ascontiguousarray((Y @ W.T.astype(B.dtype) + alpha * projected).T)
    coupling = (W @ W.T).astype(B.dtype)
    np.fill_diagonal(coupling, 0)  # Leaves out the bit itself, as B′ and W′ do.
    bits = B.T.copy()
    for _ in range(MAX_CODE_SWEEPS):
        before = bits.copy()
        for start in range(0, len(bits), BITS_PER_BLOCK):
            progress(Progress("Learning codes", start, len(bits)))
            _update_bits(bits, slice(start, start + BITS_PER_BLOCK), Q, coupling)
        if np.array_equal(bits, before):
            break
    return bits.T


def _update_bits(bits: np.ndarray, block: slice, Q: np.ndarray, coupling: np.ndarray) -> None:
    """Eq. 9 for a block of bits. The bits outside it are fixed meanwhile, so their share of
    B′W′w is one matrix product, which keeps long codes quick."""
    own, inner = bits[block], coupling[block, block]
    outer = coupling[block].copy()
    outer[:, block] = 0
    targets = Q[block] - outer @ bits
    for bit, target in enumerate(targets):
        own[bit] = np.where(target > inner[bit] @ own, 1, -1)
