"""Locality-sensitive hashing by random hyperplanes (Charikar, 2002)."""

from typing import Any

import numpy as np

from imagehash_app.hashing.base import LinearHasher
from imagehash_app.progress import Progress, ProgressCallback


class LSH(LinearHasher):
    """Two centred vectors at an angle θ differ in each bit with probability θ / π.

    Parameters
    ----------
    n_bits : Code length, from 8 to 1,024.
    max_samples : Rows whose mean is the centre. Nothing else is learned.
    random_state : Seed for the sample and the hyperplanes.
    """

    def __init__(
        self, n_bits: int = 256, *, max_samples: int = 5000, random_state: int | None = None
    ) -> None:
        self.n_bits = n_bits
        self.max_samples = max_samples
        self.random_state = random_state

    def _learn(
        self, sample: np.ndarray, labels: Any, rng: np.random.Generator, progress: ProgressCallback
    ) -> dict[str, np.ndarray]:
        progress(Progress("Drawing hyperplanes"))
        return {"projection": rng.standard_normal((sample.shape[1], self.n_bits))}
