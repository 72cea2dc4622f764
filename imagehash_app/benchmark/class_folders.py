"""A folder with a sub-folder for each class, read as a library reads it."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from imagehash_app.benchmark.dataset import (
    Dataset,
    Warn,
    cache_file,
    load_cached,
    own_dataset,
    save_cached,
    worker_pool,
)
from imagehash_app.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS
from imagehash_app.imaging.walk import Walk
from imagehash_app.library import locations
from imagehash_app.library.workers.pictures import reason_for
from imagehash_app.library.workers.reader import Reader
from imagehash_app.library.workers.tasks import Failed, Task
from imagehash_app.progress import Progress, ProgressCallback


@dataclass(frozen=True, order=True)
class ClassFile:
    path: bytes
    label: bytes
    stamp: tuple[int, int | None]


def find_files(folder: Path, progress: ProgressCallback, warn: Warn) -> list[ClassFile]:
    """An image's class is the first folder on its way down from ``folder``."""
    root = os.fsencode(folder)
    files: list[ClassFile] = []
    for listing in Walk([root], locations.own_folders()).listings(root):
        progress(Progress("Finding images", len(files)))
        path = os.path.join(root, listing.relative)
        if listing.error:
            warn(f"Skipped {os.fsdecode(path)}: {reason_for(listing.error)}")
        elif label := listing.relative.partition(b"/")[0]:
            files += [ClassFile(path + name, label, stamp) for name, stamp in listing.files.items()]
        elif listing.files:
            warn(f"Images directly in {folder} have no class: {len(listing.files):,} left out.")
    return sorted(files)


def load(name: str, files: list[ClassFile], progress: ProgressCallback, warn: Warn) -> Dataset:
    key = DESCRIPTORS[DEFAULT_DESCRIPTOR].key
    cache = cache_file(key, (repr(file).encode() for file in files))
    if (arrays := load_cached(cache)) is None:
        vectors, failures = _describe(files, progress)
        reasons = [""] * len(files)
        for row, failure in failures.items():
            reasons[row] = failure.reason or "The file changed while it was read."
        arrays = {"vectors": vectors, "reasons": np.array(reasons)}
        if not any(failure.try_again for failure in failures.values()):
            save_cached(cache, warn, arrays)
    readable = arrays["reasons"] == ""
    for row in np.flatnonzero(~readable).tolist():
        warn(f"Skipped {os.fsdecode(files[row].path)}: {arrays['reasons'][row]}")
    labels = np.array([file.label for file in files])
    return own_dataset(name, arrays["vectors"][readable], labels[readable])


def _describe(
    files: list[ClassFile], progress: ProgressCallback
) -> tuple[np.ndarray, dict[int, Failed]]:
    vectors = np.zeros((len(files), DESCRIPTORS[DEFAULT_DESCRIPTOR].dimensions), np.float16)
    failures = {}
    tasks = [Task(row, file.path, file.stamp[0]) for row, file in enumerate(files)]
    with Reader.of_files(worker_pool(), DEFAULT_DESCRIPTOR) as reader:
        for task, outcome in reader.read_all(tasks, "Describing images", progress):
            if isinstance(outcome, Failed):
                failures[task.key] = outcome
            else:
                vectors[task.key] = outcome.described.vector
    return vectors, failures
