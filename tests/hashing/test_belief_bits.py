import numpy as np
from scipy import sparse

from imagehash_app import STPH
from imagehash_app.hashing.stph import add_belief_bits
from imagehash_app.progress import ignore_progress
from tests.hashing.clusters import clusters


def test_a_doubtful_image_follows_the_sure_ones_and_precedes_other_classes():
    vectors, classes = clusters()
    doubtful = np.flatnonzero(classes == 0)[-1]
    beliefs = np.eye(4)[classes]
    beliefs[doubtful] = [0.55, 0.45, 0, 0]
    stph = STPH(16, random_state=0).fit(vectors, classes)
    before = stph.transform(vectors)
    rng = np.random.default_rng(0)
    add_belief_bits(stph, vectors, sparse.csr_array(beliefs), 128, rng, ignore_progress)
    codes = stph.transform(vectors)
    assert (stph.n_bits, codes.shape[1]) == (144, 18)
    np.testing.assert_array_equal(codes[:, :2], before)
    distances = np.unpackbits(codes ^ codes[classes == 0][0], axis=1).sum(axis=1)
    assert distances[classes == 0][:-1].max() < distances[doubtful] < distances[classes > 0].min()
