"""Label Propagation Hashing (Yang, Bai, Liu and Zhou). Equation numbers are the paper's."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from imagehash_app.errors import InvalidRequest
from imagehash_app.hashing.base import Hasher
from imagehash_app.hashing.maths import distances_to_others, gaussian, row_blocks
from imagehash_app.progress import Progress, ProgressCallback

EPSILON_NEIGHBOUR = 50
MIN_EPSILON = 1e-3  # For samples of copies, whose neighbours are all at distance 0.
SMALL_SAMPLE = 200
STRONG_WEIGHT = 5e-3
SWEEPS_PER_WEAK_SUM = 8


@dataclass(eq=False, repr=False)
class LPH(Hasher):
    """Unsupervised hashing. For each bit, a random projection labels the samples at its two
    extremes, the labels spread to similar samples, and a linear function is fitted to them.

    Parameters
    ----------
    n_bits : Code length, from 8 to 1,024.
    seed_share : Share of the samples in the initial partial solution, the paper's set A.
    epsilon : The similarity's ε, as a share of the mean distance to the 50th neighbour.
    ridge : The regression's penalty, as a share of the mean diagonal of VᵀV.
    max_sweeps, tolerance : Propagation stops once a sweep changes z by less than this share.
    max_samples : Rows to train on. Memory grows with its square.
    random_state : Seed for the sample and the projections.
    """

    n_bits: int = 256
    _: KW_ONLY
    seed_share: float = 0.5
    epsilon: float = 0.2
    ridge: float = 0.1
    max_sweeps: int = 30
    tolerance: float = 1e-3
    max_samples: int = 3000
    random_state: int | None = None

    _learned = ("projection", "intercept")
    _counts = ("max_sweeps",)
    _positive = ("seed_share", "epsilon", "ridge")
    _non_negative = ("tolerance",)

    projection_: np.ndarray = field(init=False)
    intercept_: np.ndarray = field(init=False)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.seed_share > 1:
            raise InvalidRequest(f"seed_share must be at most 1, not {self.seed_share}.")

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


def _take_strong(weights: np.ndarray) -> sparse.csr_array:
    """The strong weights, which are set to zero where they were."""
    places = np.divmod(np.flatnonzero(weights >= STRONG_WEIGHT), weights.shape[1])
    strong = sparse.csr_array((weights[places], places), shape=weights.shape)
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
