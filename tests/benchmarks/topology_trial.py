"""One split of the topology benchmark, how codes are scored on it, and the variant of STPH that
only the benchmark has."""

import numpy as np
from scipy import sparse

from imagehash_app.hashing.maths import kernel_features, neighbour_laplacian, squared_distances
from imagehash_app.hashing.stph import LAPLACIAN_SCALE, STPH
from imagehash_app.hashing.stph_start import initial_codes
from imagehash_app.library.search.by_picture import REFINED_ROWS
from imagehash_app.matching.metrics import count_by_radius
from imagehash_app.progress import ignore_progress

MAX_QUERIES, MAX_GALLERY = 400, 2000
TOP = 10


def bits_of(hasher, vectors):
    return np.unpackbits(hasher.transform(vectors), axis=1, count=hasher.n_bits)


class Trial:
    """``vectors``, and the bits that are scored, hold the gallery and then the queries."""

    def __init__(self, dataset, seed, is_tuning=False):
        self.seed = seed
        self._rng = np.random.default_rng([seed, is_tuning, 1])
        everything = np.arange(len(dataset.labels))
        # Whatever the seed, tuning and reporting draw their queries from different halves.
        half = np.random.default_rng(0).permutation(everything)[int(is_tuning) :: 2]
        queries = self._rng.permutation(half)[: min(MAX_QUERIES, len(everything) // 5)]
        gallery = self._rng.permutation(np.setdiff1d(everything, queries))[:MAX_GALLERY]
        self.vectors = dataset.vectors[np.append(gallery, queries)].astype(np.float32)
        self.gallery, self.classes = self.vectors[: len(gallery)], dataset.labels[gallery]
        self._same_class = dataset.labels[queries, None] == self.classes
        self._gaps = squared_distances(self.vectors[len(gallery) :], self.gallery)
        self._neighbours = self._first_in_class(self._gaps)

    def some_labels(self, count):
        """A 0/1 matrix that labels ``count`` random images of each class."""
        labels = np.eye(self.classes.max() + 1, dtype=np.float32)[self.classes]
        return labels * (labels.cumsum(axis=0) <= count)

    def score(self, bits, tie_bits):
        """In percent, but for the count of codes. A query's true neighbours are the ten of its
        class that are nearest by descriptor."""
        distances = self._hamming(bits)
        by_codes = self._first_in_class(distances + self._rng.random(distances.shape))
        shown = self._first_in_app(distances, self._hamming(tie_bits))
        gallery, queries = np.split(np.packbits(bits, axis=1), [len(self.gallery)])
        relevant = [np.flatnonzero(row) for row in self._same_class]
        codes = {(name, code.tobytes()) for name, code in zip(self.classes, gallery, strict=True)}
        return {
            "Codes a class": len(codes) / len(set(self.classes)),
            "Neighbours by code": 100 * by_codes[self._neighbours].mean(),
            "mAP": 100 * count_by_radius(queries, gallery, relevant).mean_average_precision(),
            "Neighbours in the app": 100 * shown[self._neighbours].mean(),
            "Precision@10 in the app": 100 * self._same_class[shown].mean(),
        }

    def _hamming(self, bits):
        gallery, queries = np.split(bits.astype(np.float32), [len(self.gallery)])
        return squared_distances(queries, gallery)

    def _first_in_class(self, distances):
        within = np.where(self._same_class, distances, np.inf)
        return self._marked(np.argpartition(within, TOP)[:, :TOP]) & self._same_class

    def _first_in_app(self, distances, tie_distances):
        """As ``Search.rank`` does it: LPH bits order the ties, and then descriptors the best."""
        count = min(REFINED_ROWS, len(self.gallery))
        best = np.argpartition(1024 * distances + tie_distances, count - 1)[:, :count]
        keys = [np.take_along_axis(each, best, axis=1) for each in (self._gaps, distances)]
        return self._marked(np.take_along_axis(best, np.lexsort(keys)[:, :TOP], axis=1))

    def _marked(self, columns):
        marks = np.zeros_like(self._same_class)
        np.put_along_axis(marks, columns, True, axis=1)
        return marks


def graph_spanning_bits(trial, labels, n_bits, gammas):
    """Pairs of γ and the bits of an STPH whose graph spans the whole gallery, while the other
    terms of its cost see only the labelled rows. Those are the first anchors, and others follow."""
    stph, rng, count = STPH(n_bits), np.random.default_rng(trial.seed), len(trial.gallery)
    is_known = labels.sum(axis=1) > 0
    anchors = trial.gallery[np.argsort(~is_known, kind="stable")[: stph.n_anchors]]
    features, _ = kernel_features(trial.vectors, anchors, stph.kernel_width, ignore_progress)
    features -= features[:count].mean(axis=0)
    laplacian = LAPLACIAN_SCALE * neighbour_laplacian(trial.gallery, stph.n_neighbours)
    topology = features[:count].T @ (laplacian @ features[:count])
    known = np.flatnonzero(is_known)
    X, Y = features[known], sparse.csr_array(labels[known])
    fit = stph.alpha * (X.T.astype(np.float64) @ X)
    fit[np.diag_indices_from(fit)] += stph.ridge * fit.diagonal().mean()
    start = initial_codes(Y, n_bits, rng)
    for gamma in gammas:
        inverse = np.linalg.inv(fit + gamma * topology)
        projection = stph._alternate(X, Y, start, inverse, ignore_progress)
        yield gamma, (features @ projection > 0).astype(np.uint8)
