"""The papers' data sets: where they lie, where to get them, and how they become vectors."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from imagehash_app.benchmark import formats
from imagehash_app.benchmark.dataset import (
    Dataset,
    Warn,
    cache_file,
    load_cached,
    save_cached,
    worker_pool,
)
from imagehash_app.descriptors import Gist
from imagehash_app.errors import InvalidRequest
from imagehash_app.progress import Progress, ProgressCallback

IMAGES_PER_TASK = 500

CIFAR_GIST: dict[str, Gist] = {
    "stph": Gist(scales=4, size=32, normalise=False),
    "lph": Gist(scales=3, size=32, normalise=False),
}
"""The descriptor of CIFAR-10 in each protocol: raw filter energies, as in the papers. What
they leave open was chosen on images that are never reported as queries."""


@dataclass(frozen=True)
class PaperSet:
    """``gists`` holds each protocol's descriptor. Without one, the pixels are the vector."""

    name: str
    title: str
    size: int
    folder: str
    files: tuple[str, ...]
    read: Callable[[Path], tuple[np.ndarray, np.ndarray]]
    gists: dict[str, Gist]
    instructions: str

    def locate(self, data: Path) -> Path | None:
        """Its folder within ``data``, or ``data`` itself if the files lie there."""
        for folder in (data / self.folder, data):
            if any(formats.find_file(folder, name) for name in self.files):
                return folder
        return None

    def load(self, folder: Path, protocol: str, progress: ProgressCallback, warn: Warn) -> Dataset:
        progress(Progress(f"Reading {self.title}"))
        try:
            images, labels = self.read(folder)
        except InvalidRequest as problem:
            raise InvalidRequest(f"{problem} {self.instructions}") from problem
        if len(images) != self.size:
            warn(f"{folder} has {len(images):,} images, and {self.title} has {self.size:,}.")
        if protocol in self.gists:
            vectors = describe(images, self.gists[protocol], progress, warn)
        else:
            vectors = images.reshape(len(images), images.shape[1] * images.shape[2])
        return Dataset(self.name, vectors, labels, is_official=True)


PAPER_SETS: dict[str, PaperSet] = {
    "cifar10": PaperSet(
        name="cifar10",
        title="CIFAR-10",
        size=60_000,
        folder="cifar-10-batches-bin",
        files=formats.CIFAR_FILES,
        read=formats.read_cifar,
        gists=CIFAR_GIST,
        instructions="Get CIFAR-10's binary version from "
        "https://www.cs.toronto.edu/~kriz/cifar.html and unpack it as cifar-10-batches-bin/.",
    ),
    "mnist": PaperSet(
        name="mnist",
        title="MNIST",
        size=70_000,
        folder="mnist",
        files=formats.MNIST_FILES,
        read=formats.read_mnist,
        gists={},
        instructions="Get MNIST's four IDX files from http://yann.lecun.com/exdb/mnist/ "
        "or a mirror of it, and put them in mnist/, gzipped or not.",
    ),
}


def instructions(names: Iterable[str]) -> str:
    return " ".join(PAPER_SETS[name].instructions for name in names)


def describe(images: np.ndarray, gist: Gist, progress: ProgressCallback, warn: Warn) -> np.ndarray:
    """Vectors for images of shape (n, height, width, 3), from the cache if it has them."""
    starts = range(0, len(images), IMAGES_PER_TASK)
    batches = [images[start : start + IMAGES_PER_TASK] for start in starts]
    file = cache_file(gist.key, (batch.tobytes() for batch in batches))
    if cached := load_cached(file):
        return cached["vectors"]
    pool, described = worker_pool(), []
    try:
        for start, vectors in zip(starts, pool.map(gist.transform, batches), strict=True):
            progress(Progress("Describing images", start, len(images)))
            described.append(vectors)
    finally:
        pool.shutdown(cancel_futures=True)
    vectors = np.concatenate(described)
    save_cached(file, warn, {"vectors": vectors})
    return vectors
