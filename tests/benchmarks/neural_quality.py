"""Precision@10 of ``dinov2`` with LPH on held-out queries, through ``Library``.

python -m tests.benchmarks.neural_quality DATASET MODEL_FOLDER
"""

import hashlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from imagehash_app import Library
from imagehash_app.descriptors import DESCRIPTORS
from imagehash_app.library import workspace
from imagehash_app.library.models.download import take_from_folder
from imagehash_app.progress import ignore_progress
from tests.library.quality import precision_at_10, split

SEEDS = (0, 1, 2)


def describe_each_photo_once(descriptor):
    """The splits share their photos, so run the model in this process and keep its answers."""
    describe, vectors = descriptor.describe, {}

    def remembering(image):
        digest = hashlib.sha256(image.tobytes()).digest()
        if digest not in vectors:
            vectors[digest] = describe(image)
        return vectors[digest]

    descriptor.describe = remembering
    workspace.model_workers = workspace.query_worker = lambda *_, **__: ThreadPoolExecutor(1)


def measure(dataset, folder, seed):
    queries = split(dataset, folder / "photos", seed)
    with Library(folder / "library.db") as library:
        library.index(folder / "photos")
        library.train("lph", descriptor="dinov2")
        precision = precision_at_10(library, queries)
    print(f"split {seed}: {precision:.2f}", flush=True)
    return precision


def main(dataset, model_folder):
    with TemporaryDirectory() as scratch:
        os.environ["IMAGEHASH_APP_HOME"] = str(Path(scratch, "home"))
        take_from_folder(DESCRIPTORS["dinov2"].pretrained, model_folder, ignore_progress)
        describe_each_photo_once(DESCRIPTORS["dinov2"])
        precisions = [measure(dataset, Path(scratch, str(seed)), seed) for seed in SEEDS]
    print(f"mean: {mean(precisions):.2f}")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
