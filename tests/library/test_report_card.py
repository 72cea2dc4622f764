"""The report card's figures, against plain versions of them."""

import numpy as np
import pytest

from imagehash_app.errors import InvalidRequest, NotEnoughLabels
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.models import holdout, report_card
from imagehash_app.progress import Cancelled
from tests.library.photos import cancel_at
from tests.sixty_photos import sixty_photos


@pytest.fixture
def library(tmp_path_factory, tmp_path):
    with AppLibrary(sixty_photos(tmp_path_factory, tmp_path)) as library:
        yield library


@pytest.fixture
def watched(monkeypatch):
    """The split that a comparison draws, and what each method is given and learns."""
    seen = {}
    draw, fit = report_card.draw_holdout, report_card.fit_model

    def watch_fit(method, bits, seed, vectors, labels, progress):
        seen[method] = vectors, labels, fit(method, bits, seed, vectors, labels, progress)
        return seen[method][2]

    monkeypatch.setattr(report_card, "fit_model", watch_fit)
    monkeypatch.setattr(report_card, "draw_holdout", lambda *a: seen.setdefault("split", draw(*a)))
    return seen


def plain_first_ten(split, query, hasher=None):
    vectors = split.vectors.astype(float)
    codes = hasher.transform(vectors) if hasher else None

    def key(row):
        bits = 0 if codes is None else np.unpackbits(codes[row] ^ codes[query]).sum()
        return bits, np.linalg.norm(vectors[row] - vectors[query])

    return sorted(set(split.gallery) - {query}, key=key)[:10]


def plain_precision(split, hasher=None):
    labels = split.labels.toarray()
    right = [
        labels[query] @ labels[row] > 0
        for query in split.queries
        for row in plain_first_ten(split, query, hasher)
    ]
    return 100 * np.mean(right)


def test_precision_is_measured_on_unseen_images_and_nothing_changes(library, watched):
    ids = library.images.ids()
    library.labels.assign({int(each): ["odd"] for each in ids[::7]})  # So that no score is 100.
    before = library.status(), library.revision()
    report = library.report_card.compare(["lsh", "stph"])
    assert (library.status(), library.revision()) == before
    split = watched["split"]
    assert (report.queries, report.gallery, report.by_labels) == (12, 48, True)
    assert report.exact.precision == pytest.approx(plain_precision(split))
    assert report.best.precision == max(score.precision for score in report.methods) < 100
    held_out = {split.vectors[row].tobytes() for row in split.queries}
    for score in report.methods:
        vectors, _, hasher = watched[score.model.method]
        assert held_out.isdisjoint(vector.tobytes() for vector in vectors)  # Each has a copy.
        assert score.precision == pytest.approx(plain_precision(split, hasher))
        assert score.index_bytes == 60 * score.bits // 8


def test_without_labels_it_measures_agreement_with_exact_search(library, watched):
    library.labels.assign({int(each): ["same"] for each in library.images.ids()})
    report = library.report_card.compare(["stph", "sh"])
    split, (score,) = watched["split"], report.methods
    shared = [
        len({*plain_first_ten(split, query)} & {*plain_first_ten(split, query, watched["sh"][2])})
        for query in split.queries
    ]
    assert score.precision == pytest.approx(10 * np.mean(shared))
    assert score.precision < report.exact.precision == 100
    assert "too few labels" in report.basis
    with pytest.raises(NotEnoughLabels, match="labelled images"):
        library.report_card.compare(["stph"])


def test_scarce_labels_are_judged_on_results_that_were_not_learned(library, watched, monkeypatch):
    monkeypatch.setattr(holdout, "FEWEST_IMAGES", 20)
    infos = library.images.info(library.images.ids())
    library.labels.assign({i.id: [] for i in infos if int(i.path.stem.split("-")[1]) >= 8})
    report = library.report_card.compare(["stph"])
    split, (_, labels, hasher) = watched["split"], watched["stph"]
    assert (report.queries, report.gallery, labels.sum(), labels.shape[0]) == (12, 11, 12, 48)
    assert set(split.training).isdisjoint(split.gallery)
    assert report.best.precision == pytest.approx(plain_precision(split, hasher))
    assert report.ceiling == pytest.approx(30)
    assert "most possible is 30%" in report.basis
    assert report.best.bits > report.best.model.bits


def test_the_sample_is_bounded_and_sizes_are_for_the_whole_library(library, monkeypatch):
    monkeypatch.setattr(holdout, "SAMPLE_SIZE", 40)
    monkeypatch.setattr(holdout, "FEWEST_IMAGES", 20)
    report = library.report_card.compare(["lsh"])
    assert (report.queries + report.gallery, report.by_labels) == (40, True)
    assert report.best.index_bytes == 60 * 32


def test_it_can_be_cancelled_and_refuses_an_empty_library(library, tmp_path):
    with pytest.raises(Cancelled):
        library.report_card.compare(progress=cancel_at("Trying Automatic (LPH)"))
    with AppLibrary(tmp_path / "empty.db") as empty, pytest.raises(InvalidRequest, match="Index a"):
        empty.report_card.compare()
