"""Spectral hashing (Weiss, Torralba and Fergus, 2008)."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from imagehash_app.hashing.base import Hasher
from imagehash_app.hashing.maths import principal_axes
from imagehash_app.progress import Progress, ProgressCallback


@dataclass(eq=False, repr=False)
class SH(Hasher):
    """Takes the data to fill a box along its principal axes. The bits are the signs of the box's
    smoothest Laplacian eigenfunctions: cos(kπ(x − a) / (b − a)) along a side from a to b.

    Parameters
    ----------
    n_bits : Code length, from 8 to 1,024.
    max_samples : Rows to train on. Time and memory grow in proportion.
    random_state : Seed for the sample. The method itself makes no random choice.
    """

    n_bits: int = 64
    _: KW_ONLY
    max_samples: int = 5000
    random_state: int | None = None

    _learned = ("projection", "phase")

    projection_: np.ndarray = field(init=False)
    phase_: np.ndarray = field(init=False)

    def _learn(
        self, sample: np.ndarray, labels: Any, rng: np.random.Generator, progress: ProgressCallback
    ) -> dict[str, np.ndarray]:
        axes = principal_axes(sample, self.n_bits, progress)
        progress(Progress("Choosing eigenfunctions"))
        projected = sample @ axes
        starts, sides = projected.min(axis=0), np.ptp(projected, axis=0)
        axis, frequency = _lowest_modes(sides if sides.any() else np.ones_like(sides), self.n_bits)
        return {"projection": axes[:, axis] * frequency, "phase": starts[axis] * frequency}

    def _project(self, vectors: np.ndarray) -> np.ndarray:
        return np.cos(vectors @ self.projection_ - self.phase_)


def _lowest_modes(sides: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The axis and frequency kπ / side of each mode. Eigenvalues rise with the frequency."""
    half_waves = (sides[:, None] / np.arange(1, count + 1)).ravel()
    longest = np.argsort(-half_waves, kind="stable")[:count]
    return longest // count, np.pi / half_waves[longest]
