"""Supervised hashing with kernels (Liu, Wang, Ji, Jiang and Chang, 2012)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse

from imagehash_app.hashing.base import KernelHasher
from imagehash_app.hashing.labels import draw_across_classes
from imagehash_app.hashing.maths import (
    first_eigenvector,
    kernel_features,
    ridged_gram_matrix,
)
from imagehash_app.progress import Progress, ProgressCallback

MAX_HALVINGS = 20


@dataclass(eq=False, repr=False)
class KSH(KernelHasher):
    """Supervised. Minimises ‖HHᵀ − rS‖² over r-bit codes H = sign(KA), one bit after another.
    K holds centred RBF features, and S is 1 for pairs of the same class and −1 for others.

    Parameters
    ----------
    n_bits : Code length, from 8 to 1,024.
    n_anchors : Training samples that serve as centres of the RBF features.
    kernel_width : The kernel's σ, as a share of the mean squared distance to the anchors.
    ridge : Added to KᵀK, as a share of its mean diagonal.
    max_steps, tolerance : A bit's descent stops once a step gains less than this share.
    max_samples : Rows to train on. Only the largest classes are thinned.
    random_state : Seed for the sample and the anchors.
    """

    n_bits: int = 32
    _: KW_ONLY
    n_anchors: int = 1000
    kernel_width: float = 0.5
    ridge: float = 0.01
    max_steps: int = 500
    tolerance: float = 3e-4
    max_samples: int = 5000
    random_state: int | None = None

    _counts = ("n_anchors", "max_steps")
    _positive = ("kernel_width", "ridge")
    _non_negative = ("tolerance",)

    def _learn(
        self, sample: np.ndarray, labels: Any, rng: np.random.Generator, progress: ProgressCallback
    ) -> dict[str, np.ndarray]:
        anchors = sample[draw_across_classes(labels, self.n_anchors, rng)]
        K, sigma = kernel_features(sample, anchors, self.kernel_width, progress)
        feature_mean = K.mean(axis=0, dtype=np.float64)
        K -= feature_mean
        whitening = _whitening(K, self.ridge, progress)
        return {
            "anchors": anchors,
            "sigma": np.asarray(sigma),
            "feature_mean": feature_mean,
            "projection": whitening @ self._learn_bits(K @ whitening, labels, progress),
        }

    def _learn_bits(
        self, Z: np.ndarray, labels: sparse.csr_array, progress: ProgressCallback
    ) -> np.ndarray:
        residue = _Residue(Z, labels, self.n_bits)
        weights = np.empty((Z.shape[1], self.n_bits))
        for bit in range(self.n_bits):
            progress(Progress("Learning bits", bit, self.n_bits))
            start = residue.spectral_start()
            smoothed = _descend(Z, residue, start, self.max_steps, self.tolerance)
            best = max(smoothed, start, key=lambda w: residue.gain(np.sign(Z @ w)))
            residue.subtract(np.sign(Z @ best))
            weights[:, bit] = best
        return weights


def _whitening(K: np.ndarray, ridge: float, progress: ProgressCallback) -> np.ndarray:
    """T with Tᵀ(KᵀK + ρI)T = I. For Z = KT the paper's generalised eigenproblem is an ordinary
    one, and gradient descent needs far fewer steps."""
    gram = ridged_gram_matrix(K, ridge, progress)
    return linalg.solve_triangular(linalg.cholesky(gram), np.eye(len(gram))).astype(K.dtype)


class _Residue:
    """R = rS − HHᵀ for the bits H so far, kept as factors: S = 2YYᵀ − 11ᵀ.

    Y's rows have unit length, so that images with several labels stay within S's range.
    """

    def __init__(self, Z: np.ndarray, labels: sparse.csr_array, n_bits: int) -> None:
        self._Z, self._n_bits = Z, n_bits
        self._Y = sparse.csr_array(sparse.diags_array(labels.sum(axis=1) ** -0.5) @ labels)
        self._Yt = self._Y.T
        self._bits = np.empty((0, len(Z)), dtype=Z.dtype)
        class_sums = self._Yt @ Z
        self._reduced = 2 * n_bits * class_sums.T @ class_sums  # ZᵀRZ, as Z is centred.

    def times(self, h: np.ndarray) -> np.ndarray:
        similarity = 2 * (self._Y @ (self._Yt @ h)) - h.sum()
        return self._n_bits * similarity - (self._bits @ h) @ self._bits

    def gain(self, h: np.ndarray) -> float:
        """hᵀRh. The greater it is, the more the bit h lowers the objective."""
        return float(h @ self.times(h))

    def subtract(self, h: np.ndarray) -> None:
        self._bits = np.vstack([self._bits, h])
        reduced = h @ self._Z
        self._reduced -= np.outer(reduced, reduced)

    def spectral_start(self) -> np.ndarray:
        """The w that maximises the gain of Zw without its sign, scaled to mean square 1."""
        w = first_eigenvector(self._reduced)
        return w / (np.std(self._Z @ w) or 1)


def _surrogate(values: np.ndarray, residue: _Residue) -> tuple[float, np.ndarray]:
    """The gain with the sign smoothed to φ(x) = 2 / (1 + e⁻ˣ) − 1, and its gradient."""
    soft = np.tanh(values / 2)
    pull = residue.times(soft)
    return float(soft @ pull), pull * (1 - soft * soft)


def _descend(
    Z: np.ndarray, residue: _Residue, w: np.ndarray, max_steps: int, tolerance: float
) -> np.ndarray:
    """Nesterov's method with backtracking, on minus the surrogate gain.

    Zw is carried along with w, so that a step reads Z only twice.
    """
    values = Z @ w
    ahead, ahead_values = w, values
    gain, rate = _surrogate(values, residue)[0], 0.0
    for step in range(max_steps):
        ahead_gain, pull = _surrogate(ahead_values, residue)
        gradient = pull @ Z
        shift, slope = Z @ gradient, float(gradient @ gradient)
        if not slope:
            break
        rate = 1.5 * rate or (len(Z) / slope) ** 0.5
        for _ in range(MAX_HALVINGS):
            new_values = ahead_values + rate * shift
            new_gain = _surrogate(new_values, residue)[0]
            if new_gain >= ahead_gain + rate * slope / 2:
                break
            rate /= 2
        new, momentum = ahead + rate * gradient, step / (step + 3)
        if new_gain - gain <= tolerance * abs(gain):
            return new if new_gain > gain else w
        ahead = new + momentum * (new - w)
        ahead_values = new_values + momentum * (new_values - values)
        w, values, gain = new, new_values, new_gain
    return w
