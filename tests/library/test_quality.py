import numpy as np

from imagehash_app import Library
from tests.library.quality import precision_at_10, split


def test_precision_on_corel1000(shared_data, tmp_path):
    """The figure in docs/accuracy.md; ``-s`` prints it."""
    scores = []
    for seed in range(3):
        queries = split(shared_data / "photos" / "corel1000", tmp_path / str(seed), seed)
        with Library(tmp_path / f"{seed}.db") as library:
            library.index(tmp_path / str(seed))
            unsupervised = precision_at_10(library, queries)
            library.train("stph")
            scores.append((unsupervised, precision_at_10(library, queries)))
    lph, stph = np.mean(scores, axis=0)
    print(f"precision@10: LPH {lph:.1f}, STPH {stph:.1f}; by split {scores}")
    assert lph >= 75.5
    assert stph >= 91
