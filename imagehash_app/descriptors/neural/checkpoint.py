"""Reads a publisher's weights one tensor at a time, and turns them into layers for ``Graph``."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from imagehash_app.descriptors.neural.graph import Weights

WEIGHTS = "model.safetensors"

# Without VNNI, x86 adds two uint8 × int8 products in 16 bits and clips the sum. 2 × 255 × 64
# fits, so every processor computes the same integers, with its fastest kernel.
_WEIGHT_LIMIT = 64
_BLOCK_ROWS = 8192


class Checkpoint:
    """The file is mapped anew for each read, so that only one tensor's pages are resident."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with self._open() as file:
            self._shapes = {name: file.get_slice(name).get_shape() for name in file.keys()}  # noqa: SIM118

    def __getitem__(self, name: str) -> np.ndarray:
        with self._open() as file:
            return file.get_tensor(name)

    def shape(self, name: str) -> tuple[int, ...]:
        return tuple(self._shapes[name])

    def count(self, suffix: str, prefix: str = "") -> int:
        return sum(name.startswith(prefix) and name.endswith(suffix) for name in self._shapes)

    def blocks(self, name: str) -> Iterator[np.ndarray]:
        rows = self._shapes[name][0]
        for start in range(0, rows, _BLOCK_ROWS):
            with self._open() as file:
                yield file.get_slice(name)[start : min(start + _BLOCK_ROWS, rows)]

    def fingerprint(self) -> str:
        """A digest of the tensors alone: the same for a copy saved by ``save_pretrained``."""
        digests = []
        for name in self._shapes:
            digest = hashlib.sha256()
            for block in self.blocks(name):
                digest.update(block.data)
            digests.append(digest.digest())
        return hashlib.sha256(b"".join(sorted(digests))).hexdigest()

    def layer(self, *names: str) -> tuple[np.ndarray, np.ndarray]:
        """The weight and bias of a layer, or of several that read the same input, stacked."""
        return (
            np.concatenate([self[f"{name}.weight"] for name in names]),
            np.concatenate([self[f"{name}.bias"] for name in names]),
        )

    def _open(self) -> Any:
        from safetensors import safe_open

        return safe_open(self.folder / WEIGHTS, framework="numpy")


def norm_layer(name: str, gain: np.ndarray, bias: np.ndarray) -> Weights:
    return {f"{name}.weight": gain, f"{name}.bias": bias}


def float_layer(name: str, weight: np.ndarray, bias: np.ndarray) -> Weights:
    matrix = weight.reshape(len(weight), -1).T
    return {f"{name}.weight": matrix.astype(np.float16, order="C"), f"{name}.bias": bias}


def integer_layer(name: str, weight: np.ndarray, bias: np.ndarray) -> Weights:
    integers, scales = quantise_rows(weight, _WEIGHT_LIMIT)
    return {f"{name}.weight": integers.T.copy(), f"{name}.scale": scales, f"{name}.bias": bias}


def quantise_rows(matrix: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Integers within ±``limit``, and for each row the scale that restores it."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / limit
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def save_weights(weights: Weights, path: Path) -> None:
    from safetensors.numpy import save

    path.write_bytes(save(weights))  # Unlike ``save_file``, it reports a full disk as an OSError.


def load_weights(path: Path) -> Weights:
    from safetensors.numpy import load_file

    return load_file(path)
