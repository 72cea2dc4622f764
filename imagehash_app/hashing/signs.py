"""Codes that words and pictures can share.

LPH and STPH learn where pictures lie, and words lie elsewhere. The signs of a random rotation
learn nothing, so they keep angles wherever a vector comes from.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

_SIGNS_OF_A_BYTE = 2 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1) - np.float32(
    1
)


@dataclass(frozen=True, eq=False)
class RotatedSigns:
    """A bit for each dimension. Pictures and words are each centred on their own mean."""

    centre: np.ndarray
    rotation: np.ndarray

    @classmethod
    def fit(cls, pictures: np.ndarray, seed: int = 0) -> Self:
        size = pictures.shape[1]
        rotation = np.linalg.qr(np.random.default_rng(seed).standard_normal((size, size))).Q
        return cls(pictures.mean(axis=0, dtype=np.float32), rotation.astype(np.float32))

    def transform(self, pictures: np.ndarray) -> np.ndarray:
        return np.packbits((pictures - self.centre) @ self.rotation > 0, axis=1)

    def project(self, centred_words: np.ndarray) -> np.ndarray:
        """The values whose signs are the words' code."""
        return centred_words @ self.rotation


def agreement(projection: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The product of a projection with each code's signs. It ranks better than the Hamming
    distance, which weighs a bit that was nearly the other way like any other."""
    by_byte = projection.reshape(-1, 8) @ _SIGNS_OF_A_BYTE.T
    total = np.zeros(len(codes), np.float32)
    for table, column in zip(by_byte, codes.T, strict=True):
        total += table.take(column)
    return total
