import numpy as np
import pytest

from imagehash_app.errors import InvalidRequest
from imagehash_app.matching.hamming import HammingIndex

COUNT = 700
CODES = np.arange(20, dtype=np.uint8).reshape(10, 2)


@pytest.mark.parametrize("n_bits", [8, 12, 36, 64, 192, 248, 256, 1024])
@pytest.mark.parametrize("allowed_share", [None, 0.5, 0.01, 0])
@pytest.mark.parametrize("distinct", [3, COUNT], ids=["tied", "varied"])
def test_the_ranking_equals_a_naive_one(n_bits, allowed_share, distinct, either_scan):
    rng = np.random.default_rng(n_bits)
    bits = (rng.random((distinct, n_bits)) < 0.5)[rng.integers(distinct, size=COUNT)]
    query = bits[5]
    bits[-1] = ~query  # The largest distance, which overflows a narrow counter.
    mask = None if allowed_share is None else rng.random(COUNT) < allowed_share
    distances = (bits != query).sum(axis=1).tolist()
    allowed = [row for row in range(COUNT) if mask is None or mask[row]]
    ranking = sorted(allowed, key=lambda row: (distances[row], row))

    index, code = HammingIndex(np.packbits(bits, axis=1)), np.packbits(query)
    assert index.distances(code).tolist() == distances
    for k in (0, 1, 10, 100, COUNT + 1):
        rows, found = index.nearest(code, k, mask)
        assert rows.tolist() == ranking[:k]
        assert found.tolist() == [distances[row] for row in rows]
        radius = max(found, default=-1)
        tied_too = [row for row in allowed if distances[row] <= radius]
        assert index.within(code, k, mask)[0].tolist() == tied_too


def test_the_index_keeps_its_own_copy_of_the_codes():
    codes = CODES.copy()
    index = HammingIndex(codes)
    codes[:] = 0
    rows = np.arange(len(index))
    index.codes(rows)[:] = 0
    assert np.array_equal(index.codes(rows), CODES)


def test_an_empty_index_finds_nothing():
    rows, distances = HammingIndex(CODES[:0]).nearest(CODES[0])
    assert len(rows) == len(distances) == 0


@pytest.mark.parametrize("codes", [CODES[0], CODES.astype(bool), CODES[:, :0]])
def test_bad_codes_are_refused(codes):
    with pytest.raises(InvalidRequest, match="Codes must"):
        HammingIndex(codes)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((CODES[0, :1],), "2 bytes"),
        ((CODES[0], -1), "zero or more"),
        ((CODES[0], 2.5), "whole number"),
        ((CODES[0], 3, np.ones(9, dtype=bool)), "mask"),
        ((CODES[0], 3, np.arange(10)), "mask"),
    ],
)
def test_bad_queries_are_refused(arguments, cause):
    with pytest.raises(InvalidRequest, match=cause):
        HammingIndex(CODES).nearest(*arguments)
