"""What STPH fixes before its three steps: the anchors and the first codes."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from imagehash_app.errors import InvalidRequest
from imagehash_app.hashing import stph_start
from imagehash_app.hashing.labels import label_matrix
from imagehash_app.hashing.stph import STPH
from imagehash_app.hashing.stph_start import initial_codes
from tests.hashing.clusters import clusters


def class_codes(classes, n_bits, seed):
    labels = label_matrix(np.arange(classes), classes)
    return initial_codes(labels, n_bits, np.random.default_rng(seed))


@pytest.mark.parametrize(
    ("classes", "n_bits", "least"), [(2, 8, 8), (10, 8, 3), (10, 12, 5), (10, 36, 18), (100, 8, 1)]
)
@pytest.mark.parametrize("seed", range(5))
def test_classes_start_far_apart(classes, n_bits, least, seed):
    assert pdist(class_codes(classes, n_bits, seed), "cityblock").min() / 2 >= least


@pytest.mark.parametrize("classes", [3, 10, 301])
def test_every_bit_splits_the_classes_in_half(classes):
    assert ((class_codes(classes, 100, 0) > 0).sum(axis=0) == classes // 2).all()


def test_anchors_follow_plain_k_means_within_each_class():
    X, _ = clusters(90, spread=2)
    y = np.arange(90) % 3
    rows = np.array([0, 3, 6, 1, 4])  # The third class has no anchor, and must move none.
    expected = X[rows]
    for label in stph_start.CENTRE_STEPS * [0, 1]:
        own, members = np.flatnonzero(y[rows] == label), X[y == label]
        nearest = own[cdist(members, expected[own]).argmin(axis=1)]
        expected[own] = [members[nearest == anchor].mean(axis=0) for anchor in own]
    centres = stph_start.class_centres(X, label_matrix(y, 90), rows)
    np.testing.assert_allclose(centres, expected, atol=1e-5)


def test_an_anchor_that_loses_its_samples_to_a_copy_stays_put():
    X = np.repeat([[1.0, 2.0], [5.0, 3.0]], 3, axis=0)
    rows = np.array([0, 1, 3])
    centres = stph_start.class_centres(X, label_matrix([0, 0, 0, 1, 1, 1], 6), rows)
    np.testing.assert_allclose(centres, X[rows])


@pytest.mark.parametrize("cluster_anchors", [True, False])
def test_anchors_are_training_samples_only_without_clustering(cluster_anchors):
    X, y = clusters(200)
    model = STPH(n_anchors=8, cluster_anchors=cluster_anchors, random_state=0).fit(X, y)
    gaps = cdist(model.anchors_, (X - model.mean_) / model.scale_).min(axis=1)
    assert (gaps.max() > 1e-4) == cluster_anchors


def test_cluster_anchors_must_be_true_or_false():
    with pytest.raises(InvalidRequest, match="cluster_anchors"):
        STPH(cluster_anchors="no").fit(*clusters(20))
