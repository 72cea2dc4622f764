"""Label Propagation Hashing (Yang, Bai, Liu and Zhou). Equation numbers are the paper's."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, Self

import numpy as np
import scipy  # Its parts load at their first use, and encoding needs none.

from imagehash_app.errors import InvalidRequest
from imagehash_app.hashing.maths import (
    distances_to_others,
    finite_float64,
    gaussian,
    packed_signs,
    row_blocks,
    standardise,
)
from imagehash_app.progress import Progress, ProgressCallback, ignore_progress

EPSILON_NEIGHBOUR = 50
MIN_EPSILON = 1e-3  # For samples of copies, whose neighbours are all at distance 0.
SMALL_SAMPLE = 200
STRONG_WEIGHT = 5e-3
SWEEPS_PER_WEAK_SUM = 8


@dataclass(eq=False, repr=False)
class Propagation:
    """The parameters that ``LPH`` describes, and its mathematics."""

    n_bits: int = 256
    _: KW_ONLY
    seed_share: float = 0.5
    epsilon: float = 0.2
    ridge: float = 0.1
    max_sweeps: int = 30
    tolerance: float = 1e-3
    max_samples: int = 3000
    random_state: int | None = None

    projection_: np.ndarray = field(init=False)
    intercept_: np.ndarray = field(init=False)

    def _learn(
        self, sample: np.ndarray, labels: Any, rng: np.random.Generator, progress: ProgressCallback
    ) -> dict[str, np.ndarray]:
        directions = _draw_directions(sample.shape[1], self.n_bits, rng)
        transitions = _transition_matrix(sample, self.epsilon, progress)
        z, is_seed = _initial_partial_solution(sample @ directions, self.seed_share)
        _propagate(z, is_seed, transitions, self.max_sweeps, self.tolerance, progress)
        progress(Progress("Fitting hash functions"))
        # A few samples span few directions, and the regression would be blind to all the others.
        # There it falls back on the random projections, which suit any data.
        prior = directions * max(0.0, 1 - len(sample) / SMALL_SAMPLE)
        projection, intercept = _linear_regression(sample, z, self.ridge, prior)
        return {"projection": projection, "intercept": intercept}

    def _project(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.projection_ + self.intercept_


class BareLPH(Propagation):
    """Gives the codes of ``LPH`` for a library's own vectors, which need none of its checks.
    Indexing thus never loads scikit-learn, which takes as long as reading 500 small photos."""

    def fit(
        self, vectors: np.ndarray, labels: Any = None, progress: ProgressCallback = ignore_progress
    ) -> Self:
        rng, count = np.random.default_rng(self.random_state), len(vectors)
        rows = np.sort(rng.choice(count, min(count, self.max_samples), replace=False))
        sample, mean, scale = standardise(finite_float64(vectors[rows]))
        learned = self._learn(sample, None, rng, progress)
        return self.restore({"mean": mean, "scale": scale, **learned})

    def transform(self, vectors: np.ndarray) -> np.ndarray:
        mean, scale = self._arrays["mean"], self._arrays["scale"]
        return packed_signs(vectors, mean, scale, self._project, self.n_bits)

    def get_params(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.init}

    def set_params(self, **parameters: Any) -> Self:
        vars(self).update(parameters)
        return self

    def fitted_arrays(self) -> dict[str, np.ndarray]:
        return self._arrays

    def restore(self, arrays: Mapping[str, np.ndarray]) -> Self:
        names = "mean", "scale", "projection", "intercept"
        if missing := [name for name in names if name not in arrays]:
            raise InvalidRequest(f"The saved model lacks its {', '.join(missing)}.")
        self._arrays = {name: np.asarray(arrays[name], np.float64, order="C") for name in names}
        self.projection_, self.intercept_ = self._arrays["projection"], self._arrays["intercept"]
        return self


def _draw_directions(dimensions: int, n_bits: int, rng: np.random.Generator) -> np.ndarray:
    """Section 2.2: a 2-stable (Gaussian) vector w for each bit, as columns."""
    return rng.standard_normal((dimensions, n_bits), dtype=np.float32)


def _transition_matrix(
    sample: np.ndarray, epsilon: float, progress: ProgressCallback
) -> np.ndarray:
    """The weights of Eq. 6: W = exp(−‖vᵢ − vⱼ‖² / ε²) off the diagonal, over its row sums."""
    count = len(sample)
    weights = np.zeros((count, count), dtype=sample.dtype)
    if count == 1:
        return weights
    rank = min(EPSILON_NEIGHBOUR, count - 1) - 1
    reach = np.empty(count)
    for block in row_blocks(count, progress, "Finding neighbours"):
        weights[block] = distances_to_others(sample, block)
        reach[block] = np.sqrt(np.partition(weights[block], rank)[:, rank])
    width = max(epsilon * float(reach.mean()), MIN_EPSILON) ** 2
    for block in row_blocks(count):
        rows = weights[block]
        rows -= rows.min(axis=1, keepdims=True)  # Cancels out, and saves an outlier from 0 / 0.
        gaussian(rows, width)
        rows /= rows.sum(axis=1, keepdims=True)
    return weights


def _initial_partial_solution(
    projections: np.ndarray, seed_share: float
) -> tuple[np.ndarray, np.ndarray]:
    """Section 2.3: z, and the set A of each bit's smallest and largest projections, as a mask.

    The paper starts z at 0 outside A. A burst of near-copies hears almost only from itself, so
    it would stay at 0 and get bits that are noise. Each sample's own projection is a start that
    leads to the same fixed point.
    """
    count = len(projections)
    per_end = max(1, round(seed_share * count / 2))
    ordered = np.sort(projections, axis=0)
    is_seed = (projections <= ordered[per_end - 1]) | (projections >= ordered[-per_end])
    return projections, is_seed


def _propagate(
    z: np.ndarray,
    is_seed: np.ndarray,
    transitions: np.ndarray,
    max_sweeps: int,
    tolerance: float,
    progress: ProgressCallback,
) -> None:
    """Eq. 6, in place, for all bits and a block of samples at once.

    The fixed point is that of Algorithm 1, which updates one sample of one bit at a time. A
    sample has a few strong neighbours. The sum over all its weak ones is dear and changes slowly,
    so it is kept for several sweeps. Overwrites ``transitions``.
    """
    settled = tolerance * np.linalg.norm(z)
    strong = [(block, _take_strong(transitions[block])) for block in row_blocks(len(z))]
    weak_sums = np.empty_like(z)
    for sweep in range(max_sweeps):
        is_whole = sweep % SWEEPS_PER_WEAK_SUM == 0
        before = z.copy()
        for block, weights in strong:
            progress(Progress("Propagating labels", sweep, max_sweeps))
            if is_whole:
                weak_sums[block] = transitions[block] @ z
            z[block] = np.where(is_seed[block], z[block], weights @ z + weak_sums[block])
        if is_whole and np.linalg.norm(z - before) <= settled:
            return


def _take_strong(weights: np.ndarray) -> "scipy.sparse.csr_array":
    """The strong weights, which are set to zero where they were."""
    places = np.divmod(np.flatnonzero(weights >= STRONG_WEIGHT), weights.shape[1])
    strong = scipy.sparse.csr_array((weights[places], places), shape=weights.shape)
    weights[places] = 0
    return strong


def _linear_regression(
    sample: np.ndarray, z: np.ndarray, ridge: float, prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Section 2.5: a and b that minimise ‖z − Va − b‖² + λ‖a − prior‖², for centred V."""
    gram = (sample.T @ sample).astype(np.float64)
    penalty = ridge * gram.diagonal().mean() or 1.0
    gram[np.diag_indices_from(gram)] += penalty
    return np.linalg.solve(gram, sample.T @ z + penalty * prior), z.mean(axis=0)
