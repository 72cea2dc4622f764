"""Further bits for a fitted STPH, which encode how likely each class is rather than one class.

An image that lies between two classes gets a code between theirs. So the images that are surest
of the query's class come first, and the doubtful guesses, which are most of the wrong ones, later.
"""

import numpy as np
from scipy import sparse

from imagehash_app.hashing.linear import gram_matrix
from imagehash_app.hashing.maths import gaussian, squared_distances
from imagehash_app.hashing.stph import STPH
from imagehash_app.progress import ProgressCallback


def add_belief_bits(
    stph: STPH,
    vectors: np.ndarray,
    beliefs: sparse.csr_array,
    count: int,
    rng: np.random.Generator,
    progress: ProgressCallback,
) -> None:
    """Lengthen the code in place. Each new bit is a random cut through the rows of ``beliefs``
    (n, classes), and is learned from STPH's own features, so encoding costs little more."""
    heights = beliefs @ rng.standard_normal((beliefs.shape[1], count))
    codes = np.where(heights > heights.mean(axis=0), 1.0, -1.0)
    squared = squared_distances((vectors - stph.mean_) / stph.scale_, stph.anchors_)
    features = gaussian(squared, float(stph.sigma_)) - stph.feature_mean_
    gram = gram_matrix(features, progress)
    gram[np.diag_indices_from(gram)] += stph.ridge * gram.diagonal().mean() or 1.0
    projection = np.linalg.solve(gram, features.T @ codes)
    stph.projection_ = np.hstack([stph.projection_, projection])
    stph.n_bits += count
