"""Retrieval quality through ``Library``, on a folder of class sub-folders."""

import shutil

import numpy as np


def split(dataset, folder, seed, queries=200):
    """Copy all but the held-out queries into ``folder``, and return the queries."""
    paths = sorted(dataset.glob("*/*.jpg"))
    order = np.random.default_rng(seed).permutation(len(paths))
    for path in (paths[row] for row in order[queries:]):
        (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / path.parent.name / path.name)
    return [paths[row] for row in order[:queries]]


def precision_at_10(library, queries):
    matches = [
        hit.path.parent.name == query.parent.name
        for query in queries
        for hit in library.search(query, top=10)
    ]
    return 100 * sum(matches) / (10 * len(queries))


def feedback_gain(library, queries):
    """Precision of the ten unseen results that follow the first ten, without and with marks."""
    before, after = [], []
    for query in queries:
        found = [hit.path for hit in library.search(query, top=20)]
        good = [path for path in found[:10] if path.parent.name == query.parent.name]
        bad = [path for path in found[:10] if path not in good]
        marked = [hit.path for hit in library.search(query, top=20, like=good, unlike=bad)]
        unseen = [path for path in marked if path not in found[:10]][:10]
        before += [path.parent.name == query.parent.name for path in found[10:]]
        after += [path.parent.name == query.parent.name for path in unseen]
    return 100 * np.mean(before), 100 * np.mean(after)
