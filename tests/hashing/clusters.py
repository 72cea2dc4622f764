"""Small labelled data for the hashing tests."""

import numpy as np


def clusters(count=120, classes=4, dimensions=16, spread=0.4, seed=0):
    """Vectors around random centres, and their labels. The classes take turns."""
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % classes
    centres = rng.standard_normal((classes, dimensions))
    return centres[labels] + spread * rng.standard_normal((count, dimensions)), labels


def precision(model, queries, query_labels, gallery, gallery_labels, k=10):
    query_bits, bits = (np.unpackbits(model.transform(X), axis=1) for X in (queries, gallery))
    distances = (query_bits[:, None] != bits).sum(axis=2)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return (gallery_labels[nearest] == query_labels[:, None]).mean()
