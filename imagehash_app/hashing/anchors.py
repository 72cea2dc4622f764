"""Centres for kernel features, by k-means within each class."""

import numpy as np
from scipy import sparse

from imagehash_app.hashing.distances import row_blocks, squared_distances
from imagehash_app.progress import ProgressCallback, ignore_progress

STEPS = 3


def class_centres(
    sample: np.ndarray,
    labels: sparse.csr_array,
    rows: np.ndarray,
    progress: ProgressCallback = ignore_progress,
) -> np.ndarray:
    """Start from ``sample[rows]``, and move each centre to the mean of the samples of its own
    class that are nearest to it. A sample with several labels counts toward its first."""
    centres = sample[rows]
    classes = labels.indices[labels.indptr[:-1]]
    members = np.flatnonzero(np.isin(classes, classes[rows]))
    members = members[np.argsort(classes[members], kind="stable")]  # A block then has few classes.
    nearest = np.empty_like(members)
    for _ in range(STEPS):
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
