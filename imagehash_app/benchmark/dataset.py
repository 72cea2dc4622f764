"""Labelled vectors, from whichever source."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from imagehash_app.errors import InvalidRequest

Warn = Callable[[str], None]
"""Told of problems that do not stop the run."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Vectors of shape (n, d), and class numbers of shape (n,).

    Only a paper's own data set, ``is_official``, gets the paper's split.
    """

    name: str
    vectors: np.ndarray
    labels: np.ndarray
    is_official: bool = False


def own_dataset(name: str, vectors: np.ndarray, classes: np.ndarray) -> Dataset:
    """The user's vectors, with a class name or number for each."""
    _, labels, sizes = np.unique(classes, return_inverse=True, return_counts=True)
    if (usable := np.count_nonzero(sizes >= 2)) < 2:
        raise InvalidRequest(
            f"A benchmark needs two or more classes of at least two images; “{name}” has {usable}."
        )
    return Dataset(name, vectors, labels)
