"""Inductive hashing on manifolds, with t-SNE (Shen, Shen, Shi, van den Hengel and Tang, 2013)."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import entr, softmax

from imagehash_app.hashing.base import Hasher
from imagehash_app.hashing.maths import distances_to_others, row_blocks, squared_distances
from imagehash_app.progress import Progress, ProgressCallback

K_MEANS_STEPS = 10
BISECTIONS = 20
EXAGGERATION = 4
STEPS_PER_REPORT = 25


@dataclass(eq=False, repr=False)
class IMH(Hasher):
    """Embeds k-means centres by t-SNE, in as many dimensions as there are bits. An image's code
    is the sign of a weighted mean of its nearest centres' places.

    Parameters
    ----------
    n_bits : Code length, from 8 to 1,024.
    n_anchors : Centres to embed.
    n_neighbours : Centres that place an image.
    kernel_width : The weights' σ, as a share of the mean squared distance to those centres.
    perplexity : How many neighbours t-SNE gives a centre, in effect; at most about a third of all.
    n_steps : Steps of t-SNE's gradient descent.
    max_samples : Rows to train on.
    random_state : Seed for the sample, the first centres and their first places.
    """

    n_bits: int = 64
    _: KW_ONLY
    n_anchors: int = 400
    n_neighbours: int = 5
    kernel_width: float = 0.5
    perplexity: float = 10.0
    n_steps: int = 200
    max_samples: int = 5000
    random_state: int | None = None

    _counts = ("n_anchors", "n_neighbours", "n_steps")
    _positive = ("kernel_width", "perplexity")
    _learned = ("anchors", "sigma", "embedding")

    anchors_: np.ndarray = field(init=False)
    sigma_: np.ndarray = field(init=False)
    embedding_: np.ndarray = field(init=False)

    def _learn(
        self, sample: np.ndarray, labels: Any, rng: np.random.Generator, progress: ProgressCallback
    ) -> dict[str, np.ndarray]:
        anchors = _k_means(sample, self.n_anchors, rng, progress).astype(np.float64)
        if len(anchors) == 1:  # It would give all later images one code.
            anchors = anchors + np.outer((1, -1), rng.standard_normal(anchors.size))
        affinities = _affinities(anchors, min(self.perplexity, 1 + len(anchors) / 3))
        embedding = _t_sne(affinities, self.n_bits, self.n_steps, rng, progress)
        nearest, squared = self._nearest(sample, anchors)
        sigma = self.kernel_width * float(squared.mean()) or 1.0
        # Centred on the images, not the centres, so that the bits are balanced.
        embedding -= _induce(embedding, nearest, squared / sigma).mean(axis=0)
        return {"anchors": anchors, "sigma": np.asarray(sigma), "embedding": embedding}

    def _project(self, vectors: np.ndarray) -> np.ndarray:
        nearest, squared = self._nearest(vectors, self.anchors_)
        return _induce(self.embedding_, nearest, squared / self.sigma_)

    def _nearest(self, vectors: np.ndarray, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        squared, count = squared_distances(vectors, anchors), min(self.n_neighbours, len(anchors))
        nearest = np.argpartition(squared, count - 1, axis=1)[:, :count]
        return nearest, np.take_along_axis(squared, nearest, axis=1)


def _induce(embedding: np.ndarray, nearest: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    weights = softmax(-exponents, axis=1)
    starts = np.arange(0, nearest.size + 1, nearest.shape[1])
    shape = (len(nearest), len(embedding))
    return sparse.csr_array((weights.ravel(), nearest.ravel(), starts), shape=shape) @ embedding


def _k_means(
    sample: np.ndarray, count: int, rng: np.random.Generator, progress: ProgressCallback
) -> np.ndarray:
    """Up to ``count`` distinct centres. Unlike scikit-learn's, it can be cancelled."""
    distinct = list({row.tobytes(): index for index, row in enumerate(sample)}.values())
    centres = sample[rng.permutation(distinct)[:count]]
    for step in range(K_MEANS_STEPS if len(distinct) > count else 0):
        progress(Progress("Clustering", step, K_MEANS_STEPS))
        closest = [squared_distances(sample[b], centres).argmin(1) for b in row_blocks(len(sample))]
        _, cluster, sizes = np.unique(np.hstack(closest), return_inverse=True, return_counts=True)
        shares = sparse.csr_array((1 / sizes[cluster], (cluster, np.arange(len(sample)))))
        centres = shares.astype(sample.dtype) @ sample
    return centres


def _affinities(points: np.ndarray, perplexity: float) -> np.ndarray:
    """t-SNE's joint probabilities, with each point's Gaussian as wide as the perplexity asks."""
    squared = distances_to_others(points, slice(None))
    low, high = np.full((2, len(points), 1), [[[-20.0]], [[20.0]]])
    for _ in range(BISECTIONS):
        log_sharpness = (low + high) / 2
        conditional = softmax(-np.exp(log_sharpness) * squared, axis=1)
        is_wide = entr(conditional).sum(axis=1, keepdims=True) > np.log(perplexity)
        low, high = np.where(is_wide, log_sharpness, low), np.where(is_wide, high, log_sharpness)
    return (conditional + conditional.T) / (2 * len(points))


def _t_sne(
    P: np.ndarray, size: int, n_steps: int, rng: np.random.Generator, progress: ProgressCallback
) -> np.ndarray:
    """Descent with momentum. P is exaggerated at first, so that clusters form."""
    places = 0.01 / np.sqrt(size) * rng.standard_normal((len(P), size))
    velocity = np.zeros_like(places)
    rate = len(P) / (4 * EXAGGERATION)  # Any faster, and the exaggerated pull overshoots.
    for step in range(n_steps):
        if step % STEPS_PER_REPORT == 0:
            progress(Progress("Embedding", step, n_steps))
        target = EXAGGERATION * P if step < n_steps // 8 else P
        velocity = 0.8 * velocity - rate * _gradient(target, places)
        places += velocity
    return places


def _gradient(P: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Of KL(P‖Q), where Q is in proportion to 1 / (1 + squared distance)."""
    kernel = 1 / (1 + distances_to_others(places, slice(None)))
    pull = (P - kernel / kernel.sum()) * kernel
    return 4 * (pull.sum(axis=1)[:, None] * places - pull @ places)
