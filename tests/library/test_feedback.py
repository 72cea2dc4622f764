import numpy as np
import pytest

from imagehash_app.library.search.conditions import where
from imagehash_app.matching import feedback
from tests.library.photos import TINTS, photo, rank


@pytest.mark.parametrize("method", ["lph", "stph"])
def test_marks_turn_a_search_toward_the_good_and_away_from_the_bad(indexed, photos, method):
    indexed.train(method)
    query = photo(1)
    for wanted, unwanted in (("red", "blue"), ("blue", "red")):
        good = [photos / wanted / f"{wanted}-{number}.jpg" for number in (3, 1)]
        bad = photos / unwanted / f"{unwanted}-0.jpg"
        hits = indexed.search(query, top=99, like=good, unlike=[bad])
        assert [(hit.path, hit.distance) for hit in hits[:2]] == [(path, 0) for path in good]
        assert {hit.path.parent.name for hit in hits[:6]} == {wanted}
        assert len(hits) == 17 and bad not in {hit.path for hit in hits}


def test_marks_may_come_from_outside_and_filters_still_apply(indexed):
    query, liked = (indexed.examples.read(photo(n, TINTS["red"])) for n in range(2))
    ranking = rank(indexed, query, 3, where(label="green"), liked=[liked])
    assert [info.labels for info in indexed.images.info(ranking.ids)] == [("green",)] * 3
    assert len(rank(indexed, query, 3, where(label="none"), liked=[liked]).ids) == 0


def test_one_path_is_one_mark(indexed, photos):
    good = photos / "red" / "red-0.jpg"
    assert indexed.search(photo(1), like=str(good)) == indexed.search(photo(1), like=[good])


def test_a_background_row_scores_as_if_it_had_not_been_drawn(monkeypatch):
    monkeypatch.setattr(feedback, "spread", lambda vectors: 8.0)
    candidates, good, bad = np.split(np.random.default_rng(0).normal(size=(25, 4)), [20, 23])
    drawn = feedback.relevance(candidates, np.arange(10), good, bad)
    left_out = feedback.relevance(candidates, np.arange(1, 10), good, bad)
    assert drawn[0] == pytest.approx(left_out[0])
