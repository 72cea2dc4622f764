import numpy as np
from scipy.spatial.distance import pdist, squareform

from imagehash_app.matching.duplicates.bands import NEIGHBOURS, close_pairs
from imagehash_app.matching.duplicates.groups import components, links_of


def pairs_of(vectors, radius, allowed=lambda first, second: first >= 0):
    return close_pairs(vectors.astype(np.float32), radius, allowed, lambda *_: None).tolist()


def test_it_finds_the_pairs_that_comparing_all_does():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(20, 64)).repeat(75, axis=0) + random.normal(0, 0.3, (1500, 64))
    vectors = np.r_[vectors, vectors[::5] + random.normal(0, 0.05, (300, 64))]
    plain = np.argwhere(np.triu(squareform(pdist(vectors)) <= 1, 1)).tolist()
    assert len(plain) == 300
    assert pairs_of(vectors, 1) == plain
    is_even = pairs_of(vectors, 1, lambda first, second: first % 2 == 0)
    assert is_even == [pair for pair in plain if pair[0] % 2 == 0]


def test_a_huge_bucket_is_linked_by_few_pairs():
    random = np.random.default_rng(0)
    vectors = np.r_[
        np.ones((1000, 16)), random.normal(1, 1e-3, (1000, 16)), random.normal(size=(50, 16))
    ]
    pairs = pairs_of(vectors, 0.1)
    assert len(pairs) <= (NEIGHBOURS + 1) * 2000
    assert [sorted(each) for each in components(links_of(pairs))] == [list(range(2000))]
