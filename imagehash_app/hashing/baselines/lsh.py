"""Locality-sensitive hashing by random hyperplanes (Charikar, 2002)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from imagehash_app.hashing.base import LinearHasher
from imagehash_app.progress import Progress, ProgressCallback


@dataclass(eq=False, repr=False)
class LSH(LinearHasher):
    """Two centred vectors at an angle θ differ in each bit with probability θ / π.

    Parameters
    ----------
    n_bits : Code length, from 8 to 1,024.
    max_samples : Rows whose mean is the centre. Nothing else is learned.
    random_state : Seed for the sample and the hyperplanes.
    """

    n_bits: int = 256
    _: KW_ONLY
    max_samples: int = 5000
    random_state: int | None = None

    def _learn(
        self, sample: np.ndarray, labels: Any, rng: np.random.Generator, progress: ProgressCallback
    ) -> dict[str, np.ndarray]:
        progress(Progress("Drawing hyperplanes"))
        return {"projection": rng.standard_normal((sample.shape[1], self.n_bits))}
