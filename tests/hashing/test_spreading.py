import numpy as np
import pytest
from scipy import sparse

from imagehash_app.hashing import predictor, spreading
from imagehash_app.hashing.maths import squared_distances
from imagehash_app.hashing.predictor import Whitening
from imagehash_app.progress import ignore_progress
from tests.hashing.clusters import clusters


def indicators(classes, known):
    labels = np.eye(classes.max() + 1, dtype=np.float32)[classes] * known[:, None]
    return sparse.csr_array(labels[:, labels.any(axis=0)])


def spread(vectors, labels):
    """The likeliest classes of each image."""
    rng = np.random.default_rng(0)
    beliefs = spreading.spread_labels(vectors, labels, rng, ignore_progress).toarray()
    return beliefs == beliefs.max(axis=1, keepdims=True)


@pytest.fixture
def whitened():
    vectors, classes = clusters(40)
    sample = Whitening(vectors, ignore_progress)(vectors)
    return sample, indicators(classes, classes >= 0)


def test_the_predictor_leaves_an_example_out_as_refitting_would(whitened):
    sample, labels = whitened
    squared = squared_distances(sample, sample).astype(float)
    kernel = np.exp(-squared / (predictor.KERNEL_WIDTH * squared.mean()))
    scores = predictor.LabelPredictor(sample, labels, ignore_progress).left_out_scores()
    for row, rest in enumerate(~np.eye(40, dtype=bool)):
        system = kernel[rest][:, rest] + predictor.RIDGE * np.eye(39)
        plain = kernel[row, rest] @ np.linalg.solve(system, labels.toarray()[rest])
        np.testing.assert_allclose(scores[row], plain, atol=1e-3)


def test_the_regression_leaves_a_row_out_as_refitting_would(whitened):
    sample, values = whitened[0], whitened[1].toarray()
    predicted = spreading.LeftOutRegression(sample, ignore_progress).predict(values)
    for row, rest in enumerate(~np.eye(40, dtype=bool)):
        system = sample[rest].T @ sample[rest] + spreading.RIDGE * np.eye(16)
        plain = sample[row] @ np.linalg.solve(system, sample[rest].T @ values[rest])
        np.testing.assert_allclose(predicted[row], plain, atol=1e-3)


@pytest.mark.parametrize("known", [4, 119])
def test_labels_reach_every_image_of_their_kind(known):
    vectors, classes = clusters()
    labels = spread(vectors, indicators(classes, np.arange(120) < known))
    np.testing.assert_array_equal(labels, np.eye(4)[classes])


def test_a_dominant_kind_is_not_shared_out_among_the_small_ones():
    vectors, classes = clusters(800)
    kept = (classes == 0) | (np.arange(800) < 60)
    labels = spread(vectors[kept], indicators(classes[kept], np.arange(kept.sum()) < 8))
    assert (labels.argmax(axis=1) == classes[kept]).mean() > 0.85


def test_kinds_without_a_label_get_classes_of_their_own():
    vectors, classes = clusters(240)
    labels = spread(vectors, indicators(classes, (classes < 2) & (np.arange(240) < 160)))
    guesses = labels.argmax(axis=1)
    assert (guesses == classes)[classes < 2].all()
    assert (guesses[classes >= 2] >= 2).all()
    assert not set(guesses[classes == 2]) & set(guesses[classes == 3])


def test_known_labels_stay_even_when_several_or_too_rare_to_spread(monkeypatch):
    monkeypatch.setattr(spreading, "MAX_SPREAD_LABELS", 4)
    vectors, classes = clusters()
    given = np.column_stack([np.arange(120) == 0, np.eye(4)[classes]]).astype(np.float32)
    given[12:] = 0
    labels = spread(vectors, sparse.csr_array(given))
    np.testing.assert_array_equal(labels[:12], given[:12])
    np.testing.assert_array_equal(labels[12:, 1:], np.eye(4)[classes[12:]])


def test_beliefs_share_out_given_labels_and_lead_with_the_guess(monkeypatch):
    monkeypatch.setattr(spreading, "MAX_SPREAD_LABELS", 4)
    vectors, classes = clusters()
    given = np.column_stack([np.arange(120) == 0, np.eye(4)[classes]]).astype(np.float32)
    given[12:] = 0
    rng = np.random.default_rng(0)
    found = spreading.spread_labels(vectors, sparse.csr_array(given), rng, ignore_progress)
    beliefs = found.toarray()
    np.testing.assert_allclose(beliefs.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(beliefs[:12], given[:12] / given[:12].sum(axis=1)[:, None])
    np.testing.assert_array_equal(beliefs[12:].argmax(axis=1), classes[12:] + 1)


@pytest.mark.filterwarnings("error")
def test_identical_images_still_get_beliefs():
    labels = spread(np.ones((9, 5)), indicators(np.arange(9) % 2, np.arange(9) < 2))
    assert labels.any(axis=1).all()
