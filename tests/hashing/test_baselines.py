"""Each baseline's own mathematics, against a plain version or a known answer."""

from itertools import product
from unittest.mock import Mock

import numpy as np
import pytest
from scipy import linalg, sparse
from scipy.spatial.distance import cdist

from imagehash_app.errors import NotEnoughLabels
from imagehash_app.hashing import METHODS
from imagehash_app.hashing.baselines import bre, cca_itq, fasthash, imh, ksh, ssh, tph
from imagehash_app.hashing.baselines.lsh import LSH
from imagehash_app.hashing.baselines.pca_itq import PCAITQ, itq_rotation
from imagehash_app.hashing.baselines.sh import SH
from imagehash_app.hashing.labels import label_matrix
from imagehash_app.progress import ignore_progress
from tests.hashing.clusters import clusters, precision


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def bits(model, vectors):
    return np.unpackbits(model.transform(vectors), axis=1)[:, : model.n_bits]


@pytest.mark.parametrize("share", [0.1, 0.5, 0.8])
def test_lsh_bits_differ_in_proportion_to_the_angle(share):
    model = LSH(1024, random_state=0).fit([[1, 1], [-1, -1]])
    first, second = bits(model, [[1, 0], [np.cos(share * np.pi), np.sin(share * np.pi)]])
    assert (first != second).mean() == pytest.approx(share, abs=0.05)


def test_sh_takes_the_slowest_waves_of_a_box():
    long, short = np.linspace(0, 7, 100), np.linspace(0, 2, 60)
    grid = np.stack(np.meshgrid(long, short, indexing="ij"), axis=-1).reshape(-1, 2)
    codes = bits(SH(8, max_samples=len(grid)).fit(grid), grid).reshape(100, 60, 8)
    # k / side in order: 1/7, 2/7, 3/7, 1/2, 4/7, 5/7, 6/7, and then a tie at 1.
    crossings = np.count_nonzero(np.diff(codes[:, 0, :7], axis=0), axis=0)
    assert crossings.tolist() == [1, 2, 3, 0, 4, 5, 6]
    assert np.flatnonzero(np.diff(codes[0, :, 3])).tolist() == [29]


@pytest.mark.parametrize("n_bits", [6, 20])
def test_each_itq_round_lowers_the_quantisation_error(rng, n_bits):
    V, errors = rng.standard_normal((200, 6)), []
    for rounds in range(5):
        R = itq_rotation(V, n_bits, rounds, np.random.default_rng(1), ignore_progress)
        assert np.allclose(R @ R.T, np.eye(6))
        errors.append(np.linalg.norm(np.sign(V @ R) - V @ R))
    assert (np.diff(errors) < 0).all()


def test_pca_itq_rotates_within_the_principal_subspace():
    X, _ = clusters()
    projection = PCAITQ(8, random_state=0).fit(X).projection_
    axes = np.linalg.svd(X - X.mean(axis=0))[2][:8]
    assert np.allclose(projection @ projection.T, axes.T @ axes, atol=1e-4)


def test_cca_weights_are_the_cosines_between_vectors_and_labels():
    X, y = clusters(spread=3)
    X -= X.mean(axis=0)
    Y = label_matrix(y, len(X))
    embedded = X @ cca_itq._canonical_axes(X, Y, 1e-9, ignore_progress)
    cosines = np.cos(linalg.subspace_angles(X, Y.toarray().astype(float)))[::-1]
    assert np.allclose(embedded.T @ embedded, np.diag(cosines**2), atol=1e-4)


def test_a_bre_step_is_the_best_of_all_steps(rng):
    pairs = bre.Pairs(*np.triu_indices(12, 1), target=None)
    for _ in range(30):
        values, slopes = rng.standard_normal((2, 12))
        values[0], slopes[0], slopes[2] = values[1], slopes[1], 0
        costs = rng.standard_normal(len(pairs.first))
        flips = np.unique(-values[slopes != 0] / slopes[slopes != 0])
        found = bre._best_step(values, slopes, pairs, costs)
        steps = np.concatenate([[found], flips - 1e-7, flips + 1e-7])
        signs = values + steps[:, None] * slopes > 0
        totals = (signs[:, pairs.first] != signs[:, pairs.second]) @ costs
        assert totals[0] <= totals.min() + 1e-9


def test_each_bre_sweep_lowers_the_reconstruction_error(rng):
    unit = rng.standard_normal((60, 8))
    unit /= np.linalg.norm(unit, axis=1, keepdims=True)
    kernel, weights, errors = unit @ unit.T, rng.standard_normal((8, 60)), []
    pairs = bre._distance_pairs(kernel)
    for _ in range(4):
        signs = weights @ kernel > 0
        hamming = (signs[:, pairs.first] != signs[:, pairs.second]).mean(axis=0)
        errors.append(np.sum((hamming - pairs.target) ** 2))
        bre._descend(weights, rng.integers(60, size=(1, 8)), kernel, pairs, ignore_progress)
    assert (np.diff(errors) < 0).all()


def test_bre_learns_from_labels_only_when_asked(rng):
    X = rng.standard_normal((300, 8))
    y = X[:, 0] > 0
    plain = bre.BRE(16, random_state=0).fit(X, y)
    assert np.array_equal(plain.projection_, bre.BRE(16, random_state=0).fit(X).projection_)
    taught = bre.BRE(16, use_labels=True, random_state=0).fit(X, y)
    assert precision(taught, X, y, X, y, k=100) > precision(plain, X, y, X, y, k=100) + 0.1
    with pytest.raises(NotEnoughLabels):
        taught.fit(X)


@pytest.fixture
def ksh_problem(rng):
    """Whitened features, their residue after three bits, and the same residue in full."""
    X, y = clusters(60, spread=2)
    Z = linalg.orth(X - X.mean(axis=0))
    residue = ksh._Residue(Z, sparse.csr_array(np.eye(4)[y]), n_bits=8)
    earlier = np.sign(Z @ rng.standard_normal((16, 3)))
    for h in earlier.T:
        residue.subtract(h)
    return Z, residue, 8 * np.where(y[:, None] == y, 1, -1) - earlier @ earlier.T


def test_ksh_factors_agree_with_the_full_residue(ksh_problem, rng):
    Z, residue, R = ksh_problem
    h = rng.standard_normal(len(Z))
    assert np.allclose(residue.times(h), R @ h)
    start = Z @ residue.spectral_start()
    assert start @ start == pytest.approx(len(Z))
    assert start @ R @ start / len(Z) == pytest.approx(np.linalg.eigvalsh(Z.T @ R @ Z)[-1])


def test_the_ksh_gradient_matches_finite_differences(ksh_problem, rng):
    Z, residue, _ = ksh_problem
    values, nudge = rng.standard_normal((2, len(Z)))
    up, down = (ksh._surrogate(values + step * nudge, residue)[0] for step in (1e-5, -1e-5))
    assert ksh._surrogate(values, residue)[1] @ nudge == pytest.approx((up - down) / 2e-5)


def test_ksh_descent_improves_on_the_spectral_start(ksh_problem):
    Z, residue, _ = ksh_problem
    start = residue.spectral_start()
    end = ksh._descend(Z, residue, start, max_steps=500, tolerance=1e-5)
    assert residue.gain(np.sign(Z @ end)) > residue.gain(np.sign(Z @ start))


def test_a_fasthash_cut_is_the_best_of_all_signs(rng):
    every = np.array(list(product((-1, 1), repeat=8)))
    for _ in range(40):
        upper = np.triu(rng.integers(4, size=(8, 8)) * (rng.random((8, 8)) < 0.5), 1)
        pull = rng.integers(-6, 7, size=8)
        found = fasthash._best_signs(sparse.csr_array(upper + upper.T), pull)
        best = (((every @ upper) * every).sum(axis=1) + every @ pull).max()
        assert found @ upper @ found + found @ pull == best


def test_fasthash_pairs_follow_any_shared_label_and_owe_what_earlier_bits_missed(rng):
    Y = np.eye(5, dtype=bool)[rng.integers(5, size=(60, 2))].any(axis=1)
    pairs = fasthash._draw_pairs(label_matrix(Y, 60), 60, rng, ignore_progress)
    S = np.where(Y @ Y.T, 1, -1) - np.eye(60)
    assert np.array_equal(pairs.toarray(), S)
    inference, earlier = fasthash._Inference(pairs, np.arange(60)), rng.choice((-1, 1), (3, 60))
    for signs in earlier:
        inference.record(signs)
    assert np.array_equal(inference._affinity.toarray(), 4 * S - earlier.T @ earlier * abs(S))


def test_saved_trees_score_as_they_did_in_training_and_learn_what_no_plane_can(rng):
    X = rng.standard_normal((400, 4)).round(1)  # Tied values must not straddle a threshold.
    targets = np.where(X[:, 0] * X[:, 1] > 0, 1, -1)
    trees, scores = fasthash._Booster(X.astype(np.float32), 4, rng).fit(targets, 30)
    one_bit = fasthash._Trees(*(part[None] for part in trees))
    assert np.allclose(fasthash._scores(X, one_bit)[:, 0], scores)
    fresh = rng.standard_normal((400, 4))
    right = fasthash._scores(fresh, one_bit)[:, 0] * fresh[:, 0] * fresh[:, 1] > 0
    assert right.mean() > 0.9


def test_ssh_stresses_only_the_pairs_that_a_bit_gets_wrong():
    S = np.array([[1.0, 1, -1], [1, 1, -1], [-1, -1, 1]])
    ssh._stress_mistakes(S, np.array([1.0, -2, 3]), 0.5)
    assert S.tolist() == [[1, 2, -2.5], [2, 1, -1], [-2.5, -1, 1]]


def test_ssh_follows_labels_and_with_a_large_eta_the_variance_of_unlabelled_rows(rng):
    X = rng.standard_normal((600, 8))
    X[200:, 1] *= 5
    Y = np.column_stack([X[:, 0] > 0, X[:, 0] < 0]) & (np.arange(600) < 200)[:, None]
    for eta, axis in ((0, 0), (10_000, 1)):
        assert abs(ssh.SSH(8, eta=eta).fit(X, Y).projection_[axis, 0]) > 0.95


def test_tph_order_weights_equal_the_sum_over_pairs_of_neighbours(rng):
    X, w = rng.standard_normal((30, 5)), rng.standard_normal(5)
    nearest, d = tph._neighbours(X, 6, ignore_progress)
    assert np.allclose(np.sort(d), np.sort(cdist(X, X))[:, 1:7])
    order, _ = tph._pair_weights(d, np.zeros(d.shape))
    d, h = d / np.ptp(d, axis=1, keepdims=True), ((X[:, None] - X[nearest]) @ w) ** 2
    agreement = (d[:, :, None] - d[:, None]) * (h[:, :, None] - h[:, None])
    assert w @ tph._scatter(X, nearest, order) @ w == pytest.approx(agreement.mean() / 2)


def test_tph_gains_from_labels_that_distances_do_not_show(rng):
    X = rng.standard_normal((400, 24))
    y = X[:, 0] > 0
    taught, misled = (tph.TPH(8, random_state=0).fit(X, told) for told in (y, rng.permutation(y)))
    assert precision(taught, X, y, X, y, k=50) > precision(misled, X, y, X, y, k=50) + 0.1


def test_the_t_sne_gradient_matches_finite_differences(rng):
    P = imh._affinities(rng.standard_normal((20, 5)), perplexity=5)
    places, nudge = rng.standard_normal((2, 20, 8))
    others = ~np.eye(20, dtype=bool)

    def divergence(Y):
        kernel = 1 / (1 + cdist(Y, Y, "sqeuclidean")[others])
        return -P[others] @ np.log(kernel / kernel.sum())

    slope = (divergence(places + 1e-5 * nudge) - divergence(places - 1e-5 * nudge)) / 2e-5
    assert np.sum(imh._gradient(P, places) * nudge) == pytest.approx(slope)


def test_imh_places_an_image_among_its_nearest_centres():
    X, y = clusters(300)
    model = imh.IMH(32, n_anchors=40, random_state=0).fit(X)
    squared = cdist((X - model.mean_) / model.scale_, model.anchors_, "sqeuclidean")
    weights = np.exp(-squared / model.sigma_) * (squared <= np.sort(squared)[:, [4]])
    assert np.array_equal(bits(model, X), weights @ model.embedding_ > 0)
    assert len(model.anchors_) <= 40 and precision(model, X, y, X, y) > 0.95


@pytest.mark.parametrize("method", ["sh", "pca-itq", "cca-itq", "ksh", "ssh", "tph"])
def test_a_method_outlives_lapacks_quick_solvers(method, monkeypatch):
    """Which matrices defeat them depends on the processor, so here all do."""
    X, y = clusters()
    usual, eigh = precision(METHODS[method].create(16).fit(X, y), X, y, X, y), linalg.eigh

    def only_by_qr(*matrices, driver=None, **options):
        if driver not in ("ev", "gv"):
            raise np.linalg.LinAlgError
        return eigh(*matrices, driver=driver, **options)

    monkeypatch.setattr(linalg, "eigh", only_by_qr)
    for name in ("eigh", "svd"):
        monkeypatch.setattr(np.linalg, name, Mock(side_effect=np.linalg.LinAlgError))
    found = precision(METHODS[method].create(16).fit(X, y), X, y, X, y)
    assert found == pytest.approx(usual, abs=0.02)
