"""Iterative quantisation of principal components (Gong and Lazebnik, 2011)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from imagehash_app.hashing.base import LinearHasher
from imagehash_app.hashing.maths import nearest_orthonormal, principal_axes
from imagehash_app.progress import Progress, ProgressCallback


@dataclass(eq=False, repr=False)
class PCAITQ(LinearHasher):
    """Rotates the principal components until they lie close to the corners of the binary cube.

    Parameters
    ----------
    n_bits : Code length, from 8 to 1,024.
    n_iterations : Most rounds of quantising and rotating; they stop once the codes are stable.
    max_samples : Rows to train on.
    random_state : Seed for the sample and the first rotation.
    """

    n_bits: int = 256
    _: KW_ONLY
    n_iterations: int = 50
    max_samples: int = 5000
    random_state: int | None = None

    _counts = ("n_iterations",)

    def _learn(
        self, sample: np.ndarray, labels: Any, rng: np.random.Generator, progress: ProgressCallback
    ) -> dict[str, np.ndarray]:
        axes = principal_axes(sample, self.n_bits, progress)
        rotation = itq_rotation(sample @ axes, self.n_bits, self.n_iterations, rng, progress)
        return {"projection": axes @ rotation}


def itq_rotation(
    V: np.ndarray,
    n_bits: int,
    n_iterations: int,
    rng: np.random.Generator,
    progress: ProgressCallback,
) -> np.ndarray:
    """Minimises ‖B − VR‖² over signs B and R with orthonormal rows, in turn.

    R is wider than tall when there are more bits than V has columns.
    """
    R = nearest_orthonormal(rng.standard_normal((V.shape[1], n_bits), dtype=V.dtype))
    previous = np.empty(0)
    for iteration in range(n_iterations):
        progress(Progress("Rotating", iteration, n_iterations))
        B = np.sign(V @ R)
        if not B.any() or np.array_equal(B, previous):
            break
        R, previous = nearest_orthonormal(V.T @ B), B
    return R
