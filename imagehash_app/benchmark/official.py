"""The papers' data sets: where they lie, where to get them, and how they become vectors."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from imagehash_app.benchmark import cache, formats, settings
from imagehash_app.benchmark.dataset import Dataset, Warn
from imagehash_app.benchmark.workers import worker_pool
from imagehash_app.descriptors import Gist
from imagehash_app.errors import InvalidRequest
from imagehash_app.progress import Progress, ProgressCallback

IMAGES_PER_TASK = 500


@dataclass(frozen=True)
class Source:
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


SOURCES: dict[str, Source] = {
    "cifar10": Source(
        name="cifar10",
        title="CIFAR-10",
        size=60_000,
        folder="cifar-10-batches-bin",
        files=formats.CIFAR_FILES,
        read=formats.read_cifar,
        gists=settings.CIFAR_GIST,
        instructions="Get CIFAR-10's binary version from "
        "https://www.cs.toronto.edu/~kriz/cifar.html and unpack it as cifar-10-batches-bin/.",
    ),
    "mnist": Source(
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
    return " ".join(SOURCES[name].instructions for name in names)


def describe(images: np.ndarray, gist: Gist, progress: ProgressCallback, warn: Warn) -> np.ndarray:
    """Vectors for images of shape (n, height, width, 3), from the cache if it has them."""
    starts = range(0, len(images), IMAGES_PER_TASK)
    batches = [images[start : start + IMAGES_PER_TASK] for start in starts]
    file = cache.cache_file(gist.key, (batch.tobytes() for batch in batches))
    if cached := cache.load(file):
        return cached["vectors"]
    pool, described = worker_pool(), []
    try:
        for start, vectors in zip(starts, pool.map(gist.transform, batches), strict=True):
            progress(Progress("Describing images", start, len(images)))
            described.append(vectors)
    finally:
        pool.shutdown(cancel_futures=True)
    vectors = np.concatenate(described)
    cache.save(file, warn, {"vectors": vectors})
    return vectors
