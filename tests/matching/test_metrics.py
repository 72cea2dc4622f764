from itertools import permutations

import numpy as np
import pytest

from imagehash_app.matching.metrics import RadiusCounts, count_by_radius


def counts(found, relevant):
    return RadiusCounts(np.array(found), np.array(relevant))


def test_a_ranking_without_ties():
    hit_miss_hit_miss = counts([[1, 1, 1, 1]], [[1, 0, 1, 0]])
    assert hit_miss_hit_miss.mean_average_precision() == pytest.approx((1 + 2 / 3) / 2)
    assert hit_miss_hit_miss.precision_at(2) == 1 / 2
    assert hit_miss_hit_miss.precision_at(500) == 2 / 4
    assert hit_miss_hit_miss.precision_within(2) == pytest.approx(2 / 3)


def test_a_tie_scores_the_mean_of_its_orders():
    # A miss, then a tie of two hits and a miss: the hits come at (2, 3), (2, 4) or (3, 4).
    tied = counts([[1, 3]], [[0, 2]])
    orders = [1 / 2 + 2 / 3, 1 / 2 + 2 / 4, 1 / 3 + 2 / 4]
    assert tied.mean_average_precision() == pytest.approx(np.mean(orders) / 2)
    assert tied.precision_at(2) == pytest.approx((2 / 3) / 2)


def test_an_empty_look_up_is_zero_and_an_unanswerable_query_has_no_average_precision():
    both = counts([[2, 0, 0, 0], [0, 0, 0, 2]], [[2, 0, 0, 0], [0, 0, 0, 0]])
    assert both.precision_within(2) == 1 / 2
    assert both.mean_average_precision() == pytest.approx(1)
    hopeless = counts([[2]], [[0]])
    assert hopeless.mean_average_precision() == hopeless.curve().area() == 0


def test_the_curve_pools_the_queries():
    curve = counts([[0, 1, 1, 2], [0, 0, 2, 2]], [[0, 1, 0, 1], [0, 0, 2, 0]]).curve()
    assert curve.recall.tolist() == [1 / 4, 3 / 4, 1]
    assert curve.precision.tolist() == [1, 3 / 4, 4 / 8]
    assert curve.area() == pytest.approx(1 / 4 + (1 / 2) * (7 / 8) + (1 / 4) * (5 / 8))


def plain_scores(distances, is_relevant, k):
    """Average precision and precision at k, over every order in which the gallery could lie."""
    scores = []
    for order in permutations(range(len(distances))):
        hits = [is_relevant[row] for row in sorted(order, key=distances.__getitem__)]
        precisions = [sum(hits[:rank]) / rank for rank, hit in enumerate(hits, 1) if hit]
        scores.append((sum(precisions) / len(precisions), sum(hits[:k]) / k))
    return np.mean(scores, axis=0)


@pytest.mark.parametrize("seed", range(8))
def test_against_trying_every_order(seed):
    rng = np.random.default_rng(seed)
    queries, gallery = rng.integers(0, 2, (3, 9), np.uint8), rng.integers(0, 2, (6, 9), np.uint8)
    queries[:, 2:-1] = gallery[:, 2:-1] = 0
    relevant = [rng.choice(6, rng.integers(1, 7), replace=False) for _ in queries]
    plain = []
    for query, rows in zip(queries, relevant, strict=True):
        distances = np.unpackbits(gallery ^ query, axis=1).sum(axis=1).tolist()
        plain.append(plain_scores(distances, [row in rows for row in range(6)], 3))
    fast = count_by_radius(queries, gallery, relevant)
    assert [fast.mean_average_precision(), fast.precision_at(3)] == pytest.approx(np.mean(plain, 0))
