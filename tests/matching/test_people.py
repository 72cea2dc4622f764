import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from imagehash_app.library.people.answers import unit
from imagehash_app.matching import people
from imagehash_app.matching.people import SAME, Faces, regrouped


def signs(rows):
    return np.packbits(rows > 0, axis=1)


@pytest.mark.parametrize("all_compared", [people.ALL_COMPARED, 10])
def test_groups_are_those_of_plain_average_linkage(monkeypatch, all_compared):
    monkeypatch.setattr(people, "ALL_COMPARED", all_compared)
    random, count = np.random.default_rng(0), 400
    centres = unit(random.standard_normal((60, 128)))[random.zipf(1.3, count) % 60]
    vectors = unit(centres + 0.7 * unit(random.standard_normal((count, 128))))
    alone, nothing = np.arange(count), np.zeros(count, bool)
    ours = regrouped(Faces(vectors, alone, alone, ~nothing, 0, nothing, {}), signs)
    plain = fcluster(linkage(vectors, "average", "cosine"), 1 - SAME, "distance")
    assert np.array_equal(ours[:, None] == ours, plain[:, None] == plain)


@pytest.mark.parametrize(("lean", "group"), [(0.0, 2), (0.5, 0)])
def test_a_face_between_two_people_is_given_to_neither(lean, group):
    first, second = np.eye(128, dtype=np.float32)[:2]
    vectors, rows = np.array([first, second, unit((1 + lean) * first + second)]), np.arange(3)
    assert regrouped(Faces(vectors, rows, rows, rows == 2, 2, rows < 2, {}), signs)[2] == group
