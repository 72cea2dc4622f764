"""STPH for a sample of which only some images have labels.

Its own bits learn from the given labels alone. They say little of the other images, so more bits
follow, which are learned from the same kernel features and so cost little more to encode.
"""

import numpy as np
from scipy import sparse

from imagehash_app.hashing import MAX_BITS
from imagehash_app.hashing.maths import ridged_gram_matrix
from imagehash_app.hashing.propagation import BareLPH
from imagehash_app.hashing.spreading import spread_labels
from imagehash_app.hashing.stph import STPH
from imagehash_app.progress import ProgressCallback

ADDED_PER_BIT = 6
MIN_ADDED_BITS = 384
MIN_UNLABELLED_ANCHORS = 250
GUESS_WEIGHT = 0.3  # Against 1 for a given label.
# More labels make for better guesses, so fewer of the added bits need to follow looks.
LABELLED_SHARES, LOOKS_SHARES = (0.0, 0.12), (0.8, 0.5)


def fit_with_few_labels(
    stph: STPH, vectors: np.ndarray, labels: sparse.csr_array, progress: ProgressCallback
) -> STPH:
    """Fit and lengthen ``stph``. The empty rows of ``labels`` (n, classes) are unlabelled."""
    rng = np.random.default_rng(stph.random_state)
    is_known = np.diff(labels.indptr) > 0
    # The kernel must reach across the whole sample, however alike the labelled images are.
    whole, known = (each.var(axis=0, dtype=float).sum() for each in (vectors, vectors[is_known]))
    stph.set_params(kernel_width=float(whole / known) if known else 1.0)
    stph.fit(vectors, labels, progress)
    room = max(stph.n_anchors - len(stph.anchors_), MIN_UNLABELLED_ANCHORS)
    anchors = vectors[rng.permutation(np.flatnonzero(~is_known))[:room]]
    count = int(np.clip(ADDED_PER_BIT * stph.n_bits, MIN_ADDED_BITS, MAX_BITS))
    beliefs = spread_labels(vectors, labels, rng, progress)
    codes = _wanted_codes(vectors, is_known, beliefs, count, rng, progress)
    # Kinds that have no label keep their full weight, as no labelled image speaks for them.
    guessed = ~is_known * beliefs[:, : labels.shape[1]].sum(axis=1)
    _lengthen(stph, vectors, codes, 1 - (1 - GUESS_WEIGHT) * guessed, anchors, progress)
    return stph


def _wanted_codes(
    vectors: np.ndarray,
    is_known: np.ndarray,
    beliefs: sparse.csr_array,
    count: int,
    rng: np.random.Generator,
    progress: ProgressCallback,
) -> np.ndarray:
    """Booleans (n, count). Each bit is a random cut through the images' beliefs, so an image that
    lies between two classes gets a code between theirs, and the surest images come first.

    Guesses are often wrong, so in some bits the unlabelled images follow their looks instead.
    The labelled ones never do: their looks would outvote what is known of them.
    """
    heights = beliefs @ rng.standard_normal((beliefs.shape[1], count))
    codes = heights > heights.mean(axis=0)
    looks = round(count * float(np.interp(is_known.mean(), LABELLED_SHARES, LOOKS_SHARES)))
    lph = BareLPH(looks, random_state=int(rng.integers(2**32))).fit(vectors, None, progress)
    codes[~is_known, :looks] = np.unpackbits(lph.transform(vectors[~is_known]), axis=1, count=looks)
    return codes


def _lengthen(
    stph: STPH,
    vectors: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    anchors: np.ndarray,
    progress: ProgressCallback,
) -> None:
    """Add anchors, and bits that are fitted to the vectors' ``codes`` by weighted least squares.
    The former bits give the new anchors no weight, and all are centred on these vectors."""
    stph.anchors_ = np.vstack([stph.anchors_, (anchors - stph.mean_) / stph.scale_])
    stph.feature_mean_ = np.pad(stph.feature_mean_, (0, len(anchors)))
    features = stph._features((vectors - stph.mean_) / stph.scale_)
    shift = features.mean(axis=0)
    features -= shift
    roots = np.sqrt(weights)[:, None]
    features *= roots
    gram = ridged_gram_matrix(features, stph.ridge, progress)
    added = np.linalg.solve(gram, features.T @ np.where(codes, roots, -roots))
    stph.feature_mean_ += shift
    stph.projection_ = np.hstack([np.pad(stph.projection_, ((0, len(anchors)), (0, 0))), added])
    stph.n_bits += codes.shape[1]
