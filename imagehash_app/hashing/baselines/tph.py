"""Semi-supervised topology preserving hashing (Zhang, Zhang, Gu, Tang and Tian, 2014)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy import sparse

from imagehash_app.hashing.base import SemiSupervisedHasher
from imagehash_app.hashing.baselines.pca_itq import itq_rotation
from imagehash_app.hashing.maths import distances_to_others, eigenpairs, gram_matrix, row_blocks
from imagehash_app.progress import Progress, ProgressCallback


@dataclass(eq=False, repr=False)
class TPH(SemiSupervisedHasher):
    """Finds the directions w with the greatest wᵀ(T + αC)w / wᵀ(N + ρI)w, and rotates them as
    ITQ does. T rewards keeping the order of each image's neighbours, C is the covariance, and N
    measures how far neighbours are pulled apart. Labels overrule the distance of two neighbours.

    Parameters
    ----------
    n_bits : Code length, from 8 to 1,024.
    n_neighbours : Neighbours of each image whose order is kept.
    alpha : Weight of the variance.
    ridge : ρ, as a share of the mean diagonal of N.
    n_iterations : Most rounds of quantising and rotating.
    max_samples : Rows to train on, the labelled ones first.
    random_state : Seed for the sample and the first rotation.
    """

    n_bits: int = 64
    _: KW_ONLY
    n_neighbours: int = 20
    alpha: float = 0.1
    ridge: float = 1.0
    n_iterations: int = 50
    max_samples: int = 5000
    random_state: int | None = None

    _counts = ("n_neighbours", "n_iterations")
    _positive = ("alpha", "ridge")

    def _learn(
        self, sample: np.ndarray, labels: Any, rng: np.random.Generator, progress: ProgressCallback
    ) -> dict[str, np.ndarray]:
        nearest, distances = _neighbours(sample, self.n_neighbours, progress)
        order, closeness = _pair_weights(distances, _label_agreement(labels, nearest))
        covariance = gram_matrix(sample, progress) / len(sample)
        gain = _scatter(sample, nearest, order) + self.alpha * covariance
        cost = _scatter(sample, nearest, closeness)
        cost[np.diag_indices_from(cost)] += self.ridge * cost.diagonal().mean() or 1.0
        progress(Progress("Finding directions"))
        axes = eigenpairs(gain, cost)[1][:, ::-1][:, : self.n_bits].astype(sample.dtype)
        rotation = itq_rotation(sample @ axes, self.n_bits, self.n_iterations, rng, progress)
        return {"projection": axes @ rotation}


def _neighbours(
    sample: np.ndarray, count: int, progress: ProgressCallback
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest others in no order, and their distances."""
    count = min(count, len(sample) - 1)
    nearest = np.empty((len(sample), count), dtype=np.intp)
    distances = np.empty(nearest.shape)
    for block in row_blocks(len(sample), progress, "Finding neighbours"):
        squared = distances_to_others(sample, block)
        nearest[block] = np.argpartition(squared, count - 1, axis=1)[:, :count]
        distances[block] = np.sqrt(np.take_along_axis(squared, nearest[block], axis=1))
    return nearest, distances


def _label_agreement(labels: sparse.csr_array, nearest: np.ndarray) -> np.ndarray:
    """1 for a neighbour that shares a label, −1 for one that does not, 0 if either has none."""
    shared = np.column_stack([(labels * labels[column]).sum(axis=1) for column in nearest.T])
    is_labelled = np.diff(labels.indptr) > 0
    return np.where(shared > 0, 1, -1) * (is_labelled[:, None] & is_labelled[nearest])


def _pair_weights(distances: np.ndarray, agreement: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights of T and of N.

    Over an image's pairs of neighbours, Σ (dⱼ − dₖ)(hⱼ − hₖ) grows as code distances h keep the
    order of distances d. That is a multiple of Σ (dⱼ − mean d) hⱼ: one weight a neighbour.
    """
    beyond_nearest = distances - distances.min(axis=1, keepdims=True)
    span = beyond_nearest.max(axis=1, keepdims=True)
    remoteness = beyond_nearest / np.where(span > 0, span, 1)
    closeness = np.exp(-np.square(distances / (distances.mean() or 1)))
    known = agreement != 0
    remoteness[known], closeness[known] = agreement[known] < 0, agreement[known] > 0
    return remoteness - remoteness.mean(axis=1, keepdims=True), closeness


def _scatter(sample: np.ndarray, nearest: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean of weight × (xᵢ − xⱼ)(xᵢ − xⱼ)ᵀ over the neighbours, by the graph's Laplacian."""
    count = len(sample)
    edges = (np.repeat(np.arange(count), nearest.shape[1]), nearest.ravel())
    directed = sparse.csr_array((weights.ravel() / weights.size, edges), shape=(count, count))
    graph = directed + directed.T
    # In float32, a Laplacian's cancellation could leave N with negative eigenvalues.
    rows = sample.astype(np.float64)
    return rows.T @ ((sparse.diags_array(graph.sum(axis=1)) - graph) @ rows)
