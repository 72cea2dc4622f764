"""Made-up data in the official formats."""

import gzip
import struct

import numpy as np

from imagehash_app.benchmark.formats import CIFAR_FILES


def write_cifar(data, per_file=2):
    folder = data / "cifar-10-batches-bin"
    folder.mkdir(parents=True)
    records = np.random.default_rng(0).integers(0, 256, (6, per_file, 3073), np.uint8)
    records[:, :, 0] %= 10
    for name, batch in zip(CIFAR_FILES, records, strict=True):
        batch.tofile(folder / name)
    return records.reshape(-1, 3073)


def idx(array):
    return struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape) + array.tobytes()


def write_mnist(data, count=12):
    """The training part is plain, and the test part is gzipped."""
    folder = data / "mnist"
    folder.mkdir(parents=True)
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 10, count, np.uint8)
    images = rng.integers(0, 128, (10, 28, 28), np.uint8)[labels]
    images += rng.integers(0, 128, images.shape, np.uint8)
    for kind, array in (("images-idx3", images), ("labels-idx1", labels)):
        (folder / f"train-{kind}-ubyte").write_bytes(idx(array[:-4]))
        (folder / f"t10k-{kind}-ubyte.gz").write_bytes(gzip.compress(idx(array[-4:])))
    return images, labels
