import numpy as np

from imagehash_app.matching.copies.shortlist import GUESSES, Block, Probe, shortlist


def test_blocks_give_the_distances_of_a_plain_search(either_scan):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 256, (50, 4, 24), np.uint8)
    probes = [
        Probe(*rng.integers(0, 256, (2, 24), np.uint8), windows)
        for windows in (None, (3, 1), range(1, 3), (2,), None)
    ]

    def distance(row, probe, window):
        return int(np.unpackbits((codes[row, window] ^ probe.code) & probe.mask).sum())

    def guesses(row):
        each = (min(distance(row, p, w) for w in p.windows or range(4)) for p in probes)
        return sorted(each)[:GUESSES]

    blocks = [Block.of(rows, codes[rows]) for rows in np.array_split(np.arange(50), 3)]
    found = shortlist(blocks, probes, 12)
    assert [each.distance for each in found] == sorted(np.ravel([*map(guesses, range(50))]))[:12]
    for each in found:
        assert distance(each.id, probes[each.probe], each.window) == each.distance
