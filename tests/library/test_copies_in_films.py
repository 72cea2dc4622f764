"""Copies finds the film that shows a picture, and the time."""

import shutil

import numpy as np
import pytest
from PIL import Image

from imagehash_app.library.copies.query import CopyQuery
from imagehash_app.library.search.conditions import where
from imagehash_app.store import fingerprints
from tests.benchmarks import films
from tests.benchmarks.edits import as_jpeg
from tests.videos import held, pan, scene, write_clip, write_film


@pytest.fixture
def library(threads_for_workers, library):
    library.passes.turn("videos", True)
    return library


@pytest.fixture
def film(library, photos):
    film = write_film(photos / "films" / "pans.mp4", map(scene, range(3)), seconds=3, shot=pan)
    library.index(photos)
    return film


def found_in(film, copies):
    return [(copy.path, film.shot_at(copy.time)) for copy in copies]


@pytest.mark.parametrize("edit", [films.shrunk, films.full_screen, films.in_a_window])
def test_any_frame_of_a_pan_finds_the_shot(library, film, edit, monkeypatch):
    monkeypatch.setattr(fingerprints, "BLOCK_ROWS", 7)
    rng = np.random.default_rng(0)
    for time, frame in films.frames_at(film, [1.3, 5.9, 6.7]):
        copies = library.copies.search(edit(frame, rng))
        assert found_in(film, copies) == [(film.path, film.shot_at(time))]
        assert "cropped" not in copies[0].changes
    assert library.copies.search(edit(held(scene(9), 1)[0], rng)) == []


def test_filters_and_identical_files(library, film, photos):
    again = shutil.copyfile(film.path, photos / "red" / "again.mp4")
    library.index()
    ((_, frame),) = films.frames_at(film, [4.4])
    assert sorted(found_in(film, library.copies.search(frame))) == [(film.path, 1), (again, 1)]
    example = library.examples.read(frame)
    for folder, expected in (("red", [(again, 1)]), ("blue", [])):
        copies = library.copies.find(example, condition=where(folder=photos / folder))
        assert found_in(film, copies) == expected


@pytest.mark.slow
def test_a_still_camera_gives_the_closest_frame_and_hides_no_photo(library, photos, monkeypatch):
    def with_a_walker(second):
        street = held(scene(0), 1)[0]
        street.paste(scene(1, (24, 40)), (second % 30 * 10, second // 30 * 28))
        return street

    path = write_clip(photos / "street.mp4", map(with_a_walker, range(180)), rate=1)
    with_a_walker(0).save(photos / "street.jpg")
    library.index(photos)
    library.copies.prepare()
    checks, verify = [], CopyQuery.verify
    monkeypatch.setattr(CopyQuery, "verify", lambda *a: checks.append(a) or verify(*a))
    (video,) = library.images.ids(where(name="street.mp4")).tolist()
    times = library.images.frame_times(video)
    assert len(times) > 30
    for time in times[5::11]:
        checks.clear()
        copies = library.copies.search(as_jpeg(with_a_walker(round(time)), 50))
        assert {copy.path: copy.time for copy in copies} == {
            path: time,
            photos / "street.jpg": None,
        }
        assert sum(image.size == (320, 180) for *_, image, _ in checks) < 12


def test_a_photo_leads_for_its_copy_and_a_film_for_its_frame(library, film, photos):
    photo = photos / "source.png"
    scene(1).save(photo)
    library.index()
    ((_, frame),) = films.frames_at(film, [4.4])
    assert [copy.path for copy in library.copies.search(frame)] == [film.path, photo]
    copies = library.copies.search(as_jpeg(scene(1).reduce(2)))
    assert [copy.path for copy in copies] == [photo, film.path]


def test_a_stored_frame_finds_itself(library, film):
    (video,) = library.images.ids(where(name="pans")).tolist()
    library.copies.prepare()
    for time in library.images.frame_times(video)[:3]:
        (copy,) = library.copies.find(library.examples.of_frame(video, time))
        assert (copy.time, copy.distance, copy.changes) == (time, 0, ())


def test_frames_are_fingerprinted_from_the_file_if_the_cache_is_lost(library, film):
    with library._store.read() as db:
        digests = [digest for (digest,) in db.execute("SELECT digest FROM contents")]
    library._workspace.thumbnails.remove(digests)
    assert not library.copies.is_ready()
    ((_, frame),) = films.frames_at(film, [7.5])
    copies = library.copies.search(frame.transpose(Image.Transpose.FLIP_LEFT_RIGHT))
    assert found_in(film, copies) == [(film.path, 2)]
    assert library.copies.is_ready()


def test_things_that_move_on_a_plain_ground(library, photos, shared_data):
    clip = shutil.copyfile(shared_data / "video" / "car-detection.mp4", photos / "cars.mp4")
    library.index(photos)
    for time, frame in films.frames_at(films.one_shot(clip), [15.36, 16.1]):
        (copy,) = library.copies.search(as_jpeg(frame.reduce(2)))
        assert copy.time == pytest.approx(time, abs=1)
