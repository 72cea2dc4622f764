import numpy as np
import pytest
from scipy import sparse

from imagehash_app import STPH
from imagehash_app.hashing import few_labels
from imagehash_app.progress import ignore_progress
from tests.hashing.clusters import clusters, precision
from tests.hashing.test_spreading import indicators


def taught(vectors, labels):
    stph = STPH(16, gamma=0, random_state=0)
    return few_labels.fit_with_few_labels(stph, vectors, labels, ignore_progress)


def distances_from(row, model, vectors):
    codes = model.transform(vectors)
    return np.unpackbits(codes ^ codes[row], axis=1).sum(axis=1)


def test_a_doubtful_image_follows_the_sure_ones_and_precedes_other_classes(monkeypatch):
    vectors, classes = clusters()
    doubtful = np.flatnonzero(classes == 0)[-1]
    beliefs = np.eye(4)[classes]
    beliefs[doubtful] = [0.55, 0.45, 0, 0]
    monkeypatch.setattr(few_labels, "spread_labels", lambda *_: sparse.csr_array(beliefs))
    model = taught(vectors, indicators(classes, np.arange(120) != doubtful))
    distances = distances_from(0, model, vectors)
    assert distances[classes == 0][:-1].max() < distances[doubtful] < distances[classes > 0].min()


def test_looks_do_not_outvote_labels():
    vectors, _ = clusters()
    classes = np.random.default_rng(0).integers(4, size=120)  # Unrelated to looks.
    model = taught(vectors, indicators(classes, np.arange(120) < 60))
    assert precision(model, vectors[:60], classes[:60], vectors[:60], classes[:60]) > 0.9


@pytest.mark.parametrize("gap", [0, 1e-3])
def test_labels_on_two_copies_leave_the_other_images_findable(gap):
    vectors, classes = clusters()
    vectors[1], classes[1] = vectors[0] + gap, classes[0]
    model = taught(vectors, indicators(np.arange(120) % 2, np.arange(120) < 2))
    assert precision(model, vectors, classes, vectors, classes) > 0.9
