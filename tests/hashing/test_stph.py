"""Each step is checked against Eq. 1 itself, which knows nothing of the closed forms."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from imagehash_app.errors import InvalidRequest, NotEnoughLabels
from imagehash_app.hashing import stph
from imagehash_app.hashing.labels import draw_across_classes, label_matrix
from imagehash_app.hashing.maths import kernel_features, neighbour_laplacian
from imagehash_app.hashing.stph import STPH
from imagehash_app.progress import ignore_progress
from tests.hashing.clusters import clusters, precision

ALPHA, BETA, GAMMA = 0.3, 0.7, 1.9
SAMPLES, BITS = 8, 5


@pytest.fixture(params=range(3))
def case(request):
    rng = np.random.default_rng(request.param)
    X = rng.standard_normal((SAMPLES, 4))
    return SimpleNamespace(
        X=X,
        Y=label_matrix(np.arange(SAMPLES) % 3, SAMPLES),
        L=neighbour_laplacian(X, 2),
        B=rng.choice([-1.0, 1.0], (SAMPLES, BITS)),
        W=rng.standard_normal((BITS, 3)),
        P=rng.standard_normal((4, BITS)),
    )


def cost(case, **changed):
    c = SimpleNamespace(**vars(case) | changed)
    projected = c.X @ c.P
    return (
        np.square(c.Y.toarray() - c.B @ c.W).sum()
        + ALPHA * np.square(c.B - projected).sum()
        + BETA * np.square(c.W).sum()
        + GAMMA * np.trace(projected.T @ c.L.toarray() @ projected)
    )


def numerical_minimum(case, name):
    start = getattr(case, name)
    found = minimize(lambda flat: cost(case, **{name: flat.reshape(start.shape)}), start.ravel())
    return found.x.reshape(start.shape)


def inverse_for(case):
    return stph._invert_projection_system(case.X, case.L, ALPHA, GAMMA, ridge=1e-12)


def test_the_w_step_minimises_the_cost(case):
    W = stph._solve_classifier(case.B, case.Y, BETA)
    np.testing.assert_allclose(W, numerical_minimum(case, "W"), atol=1e-4)


def test_the_p_step_minimises_the_cost(case):
    P = stph._solve_projection(case.X, case.B, inverse_for(case), ALPHA)
    np.testing.assert_allclose(P, numerical_minimum(case, "P"), atol=1e-4)


@pytest.mark.parametrize("bits_per_block", [2, 32])
def test_the_b_step_gives_each_bit_in_turn_its_best_column(case, bits_per_block, monkeypatch):
    monkeypatch.setattr(stph, "BITS_PER_BLOCK", bits_per_block)
    monkeypatch.setattr(stph, "MAX_CODE_SWEEPS", 2)
    columns = np.array(list(product([-1.0, 1.0], repeat=SAMPLES)))
    expected = case.B
    for bit in 2 * list(range(BITS)):
        options = np.tile(expected, (len(columns), 1, 1))
        options[:, :, bit] = columns
        expected = min(options, key=lambda B: cost(case, B=B))

    B = stph._solve_codes(case.B, case.Y, case.W, case.X @ case.P, ALPHA)
    np.testing.assert_array_equal(B, expected)


def test_the_alternation_runs_the_three_steps_and_never_raises_the_cost(case):
    model = STPH(alpha=ALPHA, beta=BETA, gamma=GAMMA, n_iterations=3)
    inverse = inverse_for(case)
    learned = model._alternate(case.X, case.Y, case.B, inverse, ignore_progress)

    costs = []
    for _ in range(model.n_iterations):
        case.W = stph._solve_classifier(case.B, case.Y, BETA)
        case.P = stph._solve_projection(case.X, case.B, inverse, ALPHA)
        costs.append(cost(case))
        case.B = stph._solve_codes(case.B, case.Y, case.W, case.X @ case.P, ALPHA)
        costs.append(cost(case))
    assert (np.diff(costs) < 1e-9).all()
    np.testing.assert_allclose(learned, stph._solve_projection(case.X, case.B, inverse, ALPHA))


def test_the_laplacian_is_that_of_the_symmetric_neighbour_graph():
    X, _ = clusters(30)
    A = np.zeros((30, 30))
    for row, nearest in enumerate(np.argsort(cdist(X, X))[:, 1:4]):
        A[row, nearest] = A[nearest, row] = 1
    expected = np.eye(30) - A / np.sqrt(np.outer(A.sum(axis=1), A.sum(axis=1)))
    np.testing.assert_allclose(neighbour_laplacian(X, 3).toarray(), expected, atol=1e-12)


def test_kernel_features_fall_with_distance():
    X, _ = clusters(30)
    squared = cdist(X, X[:5], "sqeuclidean")
    features, sigma = kernel_features(X, X[:5], 0.5, ignore_progress)
    assert sigma == pytest.approx(0.5 * squared.mean())
    np.testing.assert_allclose(features, np.exp(-squared / sigma))


def test_the_topology_term_draws_neighbours_projections_together():
    X, y = clusters(spread=2)
    L = neighbour_laplacian(X, 5)

    def roughness(gamma):
        model = STPH(gamma=gamma, random_state=0).fit(X, y)
        projected = model._project((X - model.mean_) / model.scale_)
        return (projected * (L @ projected)).sum() / np.square(projected).sum()

    assert roughness(100) < 0.8 * roughness(0)


@pytest.mark.parametrize("n_bits", [12, 64, 1024])
def test_labels_win_over_looks_at_any_length(n_bits):
    X, _ = clusters(160, classes=8)
    y = np.arange(160) % 2  # Each label joins four clusters that are far apart.
    model = STPH(n_bits, random_state=0).fit(X[:80], y[:80])
    assert precision(model, X[80:], y[80:], X[:80], y[:80], k=40) > 0.98


def test_names_and_an_indicator_matrix_teach_the_same_and_unlabelled_rows_are_left_out():
    X, y = clusters(60)
    indicators = np.eye(4)[y]
    indicators[40:] = 0
    by_name = STPH(random_state=0).fit(X[:40], [f"kind {label}" for label in y[:40]])
    for labels in (indicators, sparse.csr_array(indicators)):
        by_matrix = STPH(random_state=0).fit(X, labels)
        np.testing.assert_array_equal(by_matrix.transform(X), by_name.transform(X))


def test_sampling_thins_only_the_largest_classes():
    y = np.repeat([0, 1, 2], [500, 3, 10])
    rows = draw_across_classes(label_matrix(y, len(y)), 50, np.random.default_rng(0))
    assert np.bincount(y[rows]).tolist() == [37, 3, 10]


@pytest.mark.parametrize("labels", [None, ["cat"] * 6, np.zeros((6, 3))])
def test_fewer_than_two_labels_are_refused(labels):
    with pytest.raises(NotEnoughLabels):
        STPH().fit(clusters(6)[0], labels)


@pytest.mark.parametrize("labels", [[0, 1], np.full((6, 2), 0.5), 7, "catdog"])
def test_malformed_labels_are_refused(labels):
    with pytest.raises(InvalidRequest, match=r"[Ll]abels"):
        STPH().fit(clusters(6)[0], labels)
