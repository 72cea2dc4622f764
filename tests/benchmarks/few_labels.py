"""Whether My Labels keeps up with LPH and plain STPH at any number of labels: see docs/accuracy.md.

python -m tests.benchmarks.few_labels PATH...

The paths and splits are those of ``topology``.
"""

import sys
from pathlib import Path

import numpy as np

from imagehash_app import LPH, STPH
from imagehash_app.library.models.hashers import fit_model
from tests.benchmarks.topology import datasets_at
from tests.benchmarks.topology_trial import MAX_GALLERY, Trial, bits_of

SEEDS = range(3)


def labellings(trial):
    """Pairs of a name and a label matrix."""
    for count in (1, 3, 10, 20):
        yield f"{count} a class", trial.some_labels(count)
    every = trial.some_labels(MAX_GALLERY)
    yield "all but ten images", every * (np.arange(len(every)) >= 10)[:, None]
    classes = np.random.default_rng(trial.seed).permutation(every.shape[1])
    for count, share in ((10, 0.1), (3, 0.5), (MAX_GALLERY, 0.5), (MAX_GALLERY, 0.9)):
        named = classes[: max(2, round(share * len(classes)))]
        name = f"{'all' if count == MAX_GALLERY else count} in {len(named)} classes"
        yield name, trial.some_labels(count)[:, named]


def measure(trial):
    """Precision@10 of LPH, plain STPH and the app, for each labelling."""
    looks = bits_of(LPH(random_state=trial.seed).fit(trial.gallery), trial.vectors)
    for name, labels in labellings(trial):
        plain = STPH(gamma=0, random_state=trial.seed).fit(trial.gallery, labels)
        app = fit_model("stph", plain.n_bits, trial.seed, trial.gallery, labels)
        codes = looks, bits_of(plain, trial.vectors), bits_of(app, trial.vectors)
        yield name, [trial.score(bits, looks)["Precision@10 in the app"] for bits in codes]


def main(paths):
    for dataset in (each for path in paths for each in datasets_at(Path(path))):
        splits = [dict(measure(Trial(dataset, seed))) for seed in SEEDS]
        print(f"\n{dataset.name:24}{'LPH':>6}{'STPH':>6}{'App':>6}")
        for name in splits[0]:
            means = np.mean([each[name] for each in splits], axis=0)
            print(f"{name:24}", *(f"{mean:6.1f}" for mean in means), sep="", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
