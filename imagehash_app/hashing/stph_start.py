"""STPH's start: anchors that are centres of its classes, and a code for each class, with the
classes far apart."""

import numpy as np
from scipy import sparse

from imagehash_app.hashing.maths import row_blocks, squared_distances
from imagehash_app.progress import ProgressCallback, ignore_progress

CENTRE_STEPS = 3

# Longer random codes are far apart anyway, and the search is quadratic in the classes.
MAX_SEARCHED_BITS = 64
MAX_SEARCHED_CLASSES = 256
PASSES = 3
REPULSION = 8  # Two classes repel by exp(−REPULSION × the share of bits in which they differ).


def class_centres(
    sample: np.ndarray,
    labels: sparse.csr_array,
    rows: np.ndarray,
    progress: ProgressCallback = ignore_progress,
) -> np.ndarray:
    """k-means within each class: start from ``sample[rows]``, and move each centre to the mean
    of the samples of its class that are nearest to it. One with several labels joins its first."""
    centres = sample[rows]
    classes = labels.indices[labels.indptr[:-1]]
    members = np.flatnonzero(np.isin(classes, classes[rows]))
    members = members[np.argsort(classes[members], kind="stable")]  # A block then has few classes.
    nearest = np.empty_like(members)
    for _ in range(CENTRE_STEPS):
        for block in row_blocks(len(members), progress, "Choosing anchors"):
            own = classes[members[block]]
            rivals = np.flatnonzero(np.isin(classes[rows], own))
            squared = squared_distances(sample[members[block]], centres[rivals])
            squared[own[:, None] != classes[rows[rivals]]] = np.inf
            nearest[block] = rivals[squared.argmin(axis=1)]
        sizes = np.bincount(nearest, minlength=len(rows))
        shares = sparse.csr_array(
            (1 / sizes[nearest], (nearest, members)), (len(rows), len(sample)), sample.dtype
        )
        centres = np.where(sizes[:, None] > 0, shares @ sample, centres)
    return centres


def initial_codes(Y: sparse.csr_array, n_bits: int, rng: np.random.Generator) -> np.ndarray:
    """±1, of shape (samples, n_bits). Every bit splits the classes in half.

    With a random code for each sample instead, W fits the labels to the noise once the bits are
    many or the samples few, and the B-step then has no reason to gather a class.
    """
    classes = Y.shape[1]
    # Ranks rather than signs, so that the labels of a sample with several seldom tie.
    ranks = np.arange(classes) - (classes - 1) / 2
    votes = rng.permuted(np.tile(ranks[:, None], n_bits), axis=0)
    if classes <= MAX_SEARCHED_CLASSES:
        _spread(votes[:, :MAX_SEARCHED_BITS])
    return _signs(Y @ votes).astype(np.float32)


def _signs(votes: np.ndarray) -> np.ndarray:
    return np.where(votes > 0, 1.0, -1.0)


def _spread(votes: np.ndarray) -> None:
    """Reorder each bit's votes in place, to part the classes that the other bits leave close."""
    n_bits = votes.shape[1]
    for bit in PASSES * list(range(n_bits)):
        others = np.delete(_signs(votes), bit, axis=1)
        differing = (n_bits - 1 - others @ others.T) / 2
        repulsion = np.exp(-REPULSION * differing / n_bits)
        np.fill_diagonal(repulsion, 0)
        _swap_sides(votes[:, bit], repulsion)


def _swap_sides(votes: np.ndarray, repulsion: np.ndarray) -> None:
    """Swap the best pair across one bit's split while that lowers the repulsion within sides."""
    while True:
        signs = _signs(votes)
        crowding = signs * (repulsion @ signs)
        high, low = np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)
        gains = crowding[high, None] + crowding[low] + 2 * repulsion[high][:, low]
        row, column = np.unravel_index(gains.argmax(), gains.shape)
        if gains[row, column] < 1e-9:
            return
        pair = [high[row], low[column]]
        votes[pair] = votes[pair[::-1]]
