"""How much one round of marking helps: ``python -m tests.benchmarks.marking COREL1000``."""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from imagehash_app import Library
from tests.library.quality import feedback_gain, split


def measure(dataset, scratch, seed):
    queries = split(dataset, scratch / str(seed), seed)
    with Library(scratch / f"{seed}.db") as library:
        library.index(scratch / str(seed))
        return feedback_gain(library, queries)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["IMAGEHASH_APP_HOME"] = scratch
        scores = [measure(Path(sys.argv[1]), Path(scratch), seed) for seed in range(3)]
    before, after = np.mean(scores, axis=0)
    print(f"Precision of the next ten: {before:.1f}% without marks, {after:.1f}% with them")
