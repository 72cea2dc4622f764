"""A picture, marks and words find a video once, at its best moment."""

import shutil

import numpy as np
import pytest

from imagehash_app.descriptors import SIGLIP2
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.search import by_marks, by_picture, by_words, grading, snapshot
from imagehash_app.library.search.conditions import ANYTHING, where
from imagehash_app.records import Coverage
from imagehash_app.store import contents, frames, images
from tests.library.photos import rank
from tests.videos import held, scene, write_film

SHOTS = 6


@pytest.fixture
def library(tiny_siglip, threads_for_workers, library):
    library.passes.turn("videos", True)
    return library


@pytest.fixture
def film(library, photos):
    film = write_film(photos / "films" / "holiday.mp4", map(scene, range(SHOTS)), seconds=1)
    library.index(photos)
    return film


@pytest.fixture
def few_rows(monkeypatch):
    """So that one short film can take up every shortlist."""
    monkeypatch.setattr(by_picture, "REFINED_ROWS", 2)
    monkeypatch.setattr(by_marks, "SHORTLIST_ROWS", 2)
    monkeypatch.setattr(by_words, "RESCORED_ROWS", 2)


def frame(seed):
    return held(scene(seed), 1)[0]


def image_id(library, film):
    infos = library.images.info(library.images.ids())
    return next(info.id for info in infos if info.path == film.path)


@pytest.mark.parametrize("by", ["look", "subject"])
def test_a_frame_finds_its_film_once_and_its_shot(library, film, by):
    library.index(subjects=by == "subject")
    for shot in range(SHOTS):
        first, *rest = hits = library.search(frame(shot), top=100, by=by)
        assert (first.path, film.shot_at(first.time)) == (film.path, shot)
        assert [hit.time for hit in rest] == [None] * 18
        assert hits.coverage == Coverage(19, 19)


def test_distances_are_those_of_each_files_nearest_frame(library, film, photos, few_rows):
    shutil.copy(film.path, photos / "again.mp4")
    write_film(photos / "other.mp4", map(scene, range(10, 15)), seconds=1)
    library.index()
    for top in (1, 3, 8, 21):
        ranking = rank(library, library.examples.read(frame(3)), top)

        def distance(id_, time, code=ranking.query_code):
            return int(np.bitwise_count(library.searcher.code(id_, time=time) ^ code).sum())

        nearest = [
            min(distance(id_, time) for time in library.images.frame_times(id_) or [None])
            for id_ in library.images.ids().tolist()
        ]
        ids = ranking.ids.tolist()
        assert ranking.distances.tolist() == sorted(nearest)[:top]
        assert [distance(id_, ranking.times.get(id_)) for id_ in ids] == sorted(nearest)[:top]
        assert len(set(ids)) == top


@pytest.mark.slow
def test_a_film_of_look_alikes_crowds_nothing_out(library, photos, few_rows):
    film = write_film(photos / "still.mp4", [scene(0)], seconds=60, rate=2)
    library.index(photos, subjects=True)
    assert len(library.images.frame_times(image_id(library, film))) > 8
    for asked in (
        {},
        {"like": frame(0)},
        {"text": "a heron"},
        {"text": "a heron", "by": "subject"},
    ):
        paths = [hit.path for hit in library.search(frame(0), top=5, **asked)]
        assert len(set(paths)) == len(paths) == 5


def test_filters_and_the_largest_distance(library, film, photos):
    assert [hit.path for hit in library.search(frame(2), folder=photos / "films")] == [film.path]
    assert film.path not in [hit.path for hit in library.search(frame(2), folder=photos / "red")]
    nearest = library.search(frame(2))[0]
    assert library.search(frame(2), max_distance=nearest.distance) == [nearest]


def test_a_good_frame_leads_and_a_bad_one_rules_out_its_film(library, film, photos):
    library.index(subjects=True)
    video, photo = image_id(library, film), library.examples.read(photos / "red" / "red-0.jpg")
    for time in library.images.frame_times(video):
        mark = library.examples.of_frame(video, time)
        liked = rank(library, photo, liked=[mark])
        assert (liked.ids[1], liked.times) == (video, {video: time})
        for text in ("", "a heron"):
            ranking = rank(library, photo, unliked=[mark], words=text)
            assert len(ranking.ids) == 18
            assert video not in ranking.ids


def test_words_give_the_frame_with_the_highest_score(library, film):
    library.index(subjects=True)
    video = image_id(library, film)
    with library._store.read() as db:
        ids = images.frame_table(db)[:, 0]
        vectors, times = contents.vectors(db, ids, SIGLIP2.key), frames.times_of(db, ids)
    for text in ("heron", "night", "two buses"):
        direction = grading.direction_of(SIGLIP2.describe_words(text))
        best = ids[(vectors.astype(np.float32) @ direction).argmax()]
        ranking = rank(library, None, words=text)
        assert ranking.times == {video: times[best]}
        assert len(ranking.ids) == 19


def test_a_name_finds_a_film_at_its_poster(library, film):
    video = image_id(library, film)
    (hit,) = library.search(text="holiday")
    assert (hit.path, hit.time) == (film.path, library.images.one(video).time)
    mark = library.examples.of_frame(video, library.images.frame_times(video)[-1])
    assert not len(rank(library, None, words="holiday", unliked=[mark]).ids)
    library.index(subjects=True)
    ranking = rank(library, None, 1, where(name="holiday"), words="holiday")
    assert (ranking.ids.tolist(), ranking.good) == ([video], 1)


def test_searches_follow_films_that_come_and_go(library, film, photos, monkeypatch):
    def check(seed):
        with AppLibrary(library.path) as fresh:
            expected = rank(fresh, fresh.examples.read(frame(seed)), 100, ANYTHING)
        whole_tables.clear()
        ranking = rank(library, library.examples.read(frame(seed)), 100, ANYTHING)
        assert (ranking.distances_by_id(), ranking.times, ranking.coverage) == (
            expected.distances_by_id(),
            expected.times,
            expected.coverage,
        )
        return ranking

    whole_tables, table = [], images.table
    monkeypatch.setattr(snapshot.images, "table", lambda *a: whole_tables.append(a) or table(*a))
    check(1)
    write_film(photos / "new.mp4", map(scene, (20, 21)), seconds=1)
    library.index()
    assert len(check(21).times) == 2
    assert not whole_tables
    shutil.copy(film.path, photos / "again.mp4")
    library.index()
    assert len(check(4).times) == 3
    film.path.unlink()
    library.index()
    assert len(check(4).times) == 2
    library.passes.turn("videos", False)
    library.index()
    assert not check(4).times
