"""What STPH's topology term is worth: the tables in docs/topology.md.

python -m tests.benchmarks.topology PATH... [--tuning]

A path is a folder of class folders, one that holds the papers' data sets, or an .npz file of
``vectors`` and ``labels``. ``--tuning`` asks other queries, for choosing defaults.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy import sparse

from imagehash_app.benchmark import class_folders
from imagehash_app.benchmark.dataset import own_dataset
from imagehash_app.benchmark.official import PAPER_SETS
from imagehash_app.hashing.lph import LPH
from imagehash_app.hashing.stph import STPH
from imagehash_app.library.models.hashers import fit_model
from imagehash_app.progress import ignore_progress
from tests.benchmarks.topology_trial import Trial, bits_of, graph_spanning_bits

BITS = 64
GAMMAS = (0, 1, 10, 100, 1000, 10_000)
GRAPH_GAMMAS = (0, 1, 10, 100)
JOINED_GAMMAS = (0, 1)
LABELS_A_CLASS = (3, 10, 30)


def all_labelled(trial, looks):
    """Pairs of a row's name and its bits."""
    yield "LPH", looks
    for gamma in GAMMAS:
        model = STPH(BITS, gamma=gamma, random_state=trial.seed)
        yield f"γ = {gamma}", bits_of(model.fit(trial.gallery, trial.classes), trial.vectors)


def few_labelled(trial, looks, count):
    labels = sparse.csr_array(trial.some_labels(count))
    plain = STPH(BITS, gamma=0, random_state=trial.seed).fit(trial.gallery, labels)
    yield "LPH", looks
    yield "Labelled only", bits_of(plain, trial.vectors)
    for gamma, bits in graph_spanning_bits(trial, labels, BITS, GRAPH_GAMMAS):
        yield f"Graph, γ = {gamma}", bits
        if gamma in JOINED_GAMMAS:
            yield f"Graph and LPH, γ = {gamma}", np.hstack([bits, looks])
    model = fit_model("stph", BITS, trial.seed, trial.gallery, labels)
    yield "App", bits_of(model, trial.vectors)


def measure(dataset, seeds, counts, is_tuning):
    """Each seed's figures, by experiment and row."""
    tables = defaultdict(lambda: defaultdict(list))
    for seed in range(seeds):
        trial = Trial(dataset, seed, is_tuning)
        looks = bits_of(LPH(256, random_state=seed).fit(trial.gallery), trial.vectors)
        experiments = {"all labelled": all_labelled(trial, looks)}
        for count in counts:
            if count < np.median(np.bincount(dataset.labels)):
                experiments[f"{count} labels a class"] = few_labelled(trial, looks, count)
        for title, rows in experiments.items():
            for name, bits in rows:
                tables[title][name].append(trial.score(bits, looks))
    return tables


def print_table(title, rows):
    columns = list(rows["LPH"][0])
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, seeds in rows.items():
        figures = ([seed[column] for seed in seeds] for column in columns)
        cells = (f"{np.mean(each):.1f} ± {np.std(each, ddof=1):.1f}" for each in figures)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def datasets_at(path):
    if path.is_file():
        with np.load(path) as arrays:
            return [own_dataset(path.stem, arrays["vectors"], arrays["labels"])]
    folders = ((each, each.locate(path)) for each in PAPER_SETS.values())
    if papers := [each.load(at, "stph", ignore_progress, print) for each, at in folders if at]:
        return papers
    files = class_folders.find_files(path, ignore_progress, print)
    return [class_folders.load(path.name, files, ignore_progress, print)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--labels", type=int, nargs="*", default=LABELS_A_CLASS, help="a class")
    options = parser.parse_args()
    for path in options.paths:
        for dataset in datasets_at(path):
            tables = measure(dataset, options.seeds, options.labels, options.tuning)
            for title, rows in tables.items():
                print_table(f"{dataset.name}, {title}", rows)


if __name__ == "__main__":
    main()
