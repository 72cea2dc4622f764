"""The official files of CIFAR-10 and MNIST. Images come in file order: training, then test."""

import gzip
import math
import struct
import zlib
from pathlib import Path

import numpy as np

from imagehash_app.errors import InvalidRequest

CLASSES = 10
CIFAR_FILES = (*(f"data_batch_{number}.bin" for number in range(1, 6)), "test_batch.bin")
CIFAR_RECORD_BYTES = 1 + 3 * 32 * 32
MNIST_FILES = (
    "train-images-idx3-ubyte",
    "train-labels-idx1-ubyte",
    "t10k-images-idx3-ubyte",
    "t10k-labels-idx1-ubyte",
)
IDX_UNSIGNED_BYTES = 0x0800


class Malformed(InvalidRequest):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path} is damaged or in another format: {cause}.")


def find_file(folder: Path, name: str) -> Path | None:
    """Plain or gzipped. Some archivers unpack MNIST's ``-idx`` as ``.idx``."""
    spellings = (name, f"{name}.gz", name.replace("-idx", ".idx"))
    return next((folder / each for each in spellings if (folder / each).is_file()), None)


def read_cifar(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """Images of shape (n, 32, 32, 3), and labels."""
    records = np.concatenate([_cifar_records(path) for path in _paths(folder, CIFAR_FILES)])
    return records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1), records[:, 0]


def read_mnist(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """Images of shape (n, 28, 28), and labels."""
    paths = _paths(folder, MNIST_FILES)
    images, labels = zip(_mnist_part(*paths[:2]), _mnist_part(*paths[2:]), strict=True)
    return np.concatenate(images), np.concatenate(labels)


def _paths(folder: Path, names: tuple[str, ...]) -> list[Path]:
    found = {name: find_file(folder, name) for name in names}
    if missing := [name for name, path in found.items() if path is None]:
        raise InvalidRequest(f"{folder} lacks {', '.join(missing)}.")
    return [path for path in found.values() if path]


def _contents(path: Path) -> bytes:
    try:
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Malformed(path, "it is not a whole gzip file") from error


def _cifar_records(path: Path) -> np.ndarray:
    data = _contents(path)
    if not data or len(data) % CIFAR_RECORD_BYTES:
        raise Malformed(path, f"its {len(data):,} bytes are not records of {CIFAR_RECORD_BYTES:,}")
    records = np.frombuffer(data, np.uint8).reshape(-1, CIFAR_RECORD_BYTES)
    _check_labels(records[:, 0], path)
    return records


def _mnist_part(image_file: Path, label_file: Path) -> tuple[np.ndarray, np.ndarray]:
    images, labels = _read_idx(image_file, rank=3), _read_idx(label_file, rank=1)
    if images.shape[1:] != (28, 28):
        raise Malformed(image_file, "its images are not 28×28")
    if len(labels) != len(images):
        raise Malformed(label_file, f"it has {len(labels):,} labels for {len(images):,} images")
    _check_labels(labels, label_file)
    return images, labels


def _read_idx(path: Path, rank: int) -> np.ndarray:
    data, header = _contents(path), struct.Struct(f">{1 + rank}I")
    if len(data) < header.size or header.unpack_from(data)[0] != IDX_UNSIGNED_BYTES + rank:
        raise Malformed(path, "it lacks the IDX header that its name promises")
    shape = header.unpack_from(data)[1:]
    values = np.frombuffer(data, np.uint8)[header.size :]
    if values.size != math.prod(shape):
        raise Malformed(path, f"it holds {values.size:,} values, not {math.prod(shape):,}")
    return values.reshape(shape)


def _check_labels(labels: np.ndarray, path: Path) -> None:
    if (highest := labels.max(initial=0)) >= CLASSES:
        raise Malformed(path, f"it has a label of {highest}, and labels run from 0 to 9")
