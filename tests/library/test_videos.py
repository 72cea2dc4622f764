"""Videos in a library: the switch, both stages of indexing, and what is kept of them."""

import errno
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime

import numpy as np
import pytest

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging import video
from imagehash_app.imaging.metadata import live_photos
from imagehash_app.library.indexing import sync
from imagehash_app.library.search.conditions import where
from imagehash_app.library.workers import reader
from imagehash_app.library.workers.pictures import from_thumbnail
from imagehash_app.library.workers.pool import WorkerCrashed, WorkerTimedOut
from imagehash_app.records import Coverage
from imagehash_app.store import contents, frames, job_lock, models
from tests.library.photos import label, save_photo, subject_coverage
from tests.library.test_dates import save
from tests.videos import SIZE, scene, write_film, write_sound


class Stop(Exception):
    pass


def film_at(path, seeds=range(4), seconds=2, **options):
    return write_film(path, map(scene, seeds), seconds, **options)


def listed(library):
    return {info.path.name: info for info in library.images.info(library.images.ids())}


def ask(library, sql):
    with closing(sqlite3.connect(library.path)) as db:
        return db.execute(sql).fetchone()[0]


def seed_shown(pixels, seeds=range(4)):
    gaps = [
        np.abs(np.asarray(pixels.resize(SIZE), float) - scene(s).resize(SIZE)).mean() for s in seeds
    ]
    assert min(gaps) < 8
    return seeds[int(np.argmin(gaps))]


def shots_of(library, film):
    return {
        film.shot_at(time)
        for time in library.images.frame_times(listed(library)[film.path.name].id)
    }


def frame_digests(library, image_id):
    times = library.images.frame_times(image_id)
    return [library.images.one(image_id, time).picture_digest for time in times]


@pytest.fixture
def folder(tmp_path):
    save_photo(tmp_path / "media" / "photo.jpg")
    return tmp_path / "media"


@pytest.fixture
def film(folder):
    return film_at(folder / "film.mp4")


@pytest.fixture
def long_film(folder):
    return film_at(folder / "long.mp4", range(10), 20, rate=1)


@pytest.fixture
def film_id(library, film, folder):
    library.index(folder, videos=True)
    return listed(library)["film.mp4"].id


@pytest.fixture
def read(monkeypatch):
    """The starts of the segments that are read."""
    starts, real = [], video.representative_frames

    def watched(file, start, *rest):
        starts.append(start)
        return real(file, start, *rest)

    monkeypatch.setattr(video, "representative_frames", watched)
    return starts


def test_videos_wait_until_they_are_turned_on(library, folder, film):
    assert library.index(folder).added == 1
    status = library.status()
    assert (status.videos, status.passed_over, library.images.videos_waiting()) == (
        False,
        {".mp4": 1},
        1,
    )
    assert library.index(videos=True).added == 1
    status = library.status()
    assert (status.videos, status.passed_over, library.images.videos_waiting()) == (True, {}, 0)
    film_at(folder / "later.mkv", [7])
    assert library.index().added == 1


def test_each_shot_has_a_frame_with_its_own_pixels(library, film, film_id):
    assert library.images.one(film_id).duration == pytest.approx(8, abs=0.2)
    assert shots_of(library, film) == {0, 1, 2, 3}
    for time in library.images.frame_times(film_id):
        example = library.examples.of_frame(film_id, time)
        assert example.digest == library.images.one(film_id, time).picture_digest
        pictures = (
            example.pixels,
            library.examples.in_detail(example, None),
            library.images.preview(film_id, 800, time),
            library.images.cut_out(film_id, 800, time),
            library.images.preview_with_alpha(film_id, 800, time)[0],
        )
        assert {seed_shown(each) for each in pictures} == {film.shot_at(time)}
    assert ask(library, "SELECT count(*) FROM vectors") == 1 + len(
        library.images.frame_times(film_id)
    )


def test_turning_off_loses_no_label_or_place(library, folder, film, film_id, read):
    label(library, film.path, "holiday")
    library.collections.add("Best", [film.path, folder / "photo.jpg"])
    (folder / "broken.mp4").write_bytes(b"no video")
    library.index()
    library.passes.turn("videos", False)
    assert set(listed(library)) == {"photo.jpg"}
    library.index()
    assert (library.status().skipped, library.images.videos_waiting()) == ((), 2)
    library.index(videos=True)
    assert listed(library)["film.mp4"].labels == ("holiday",)
    first = library.images.ids(where(collection="Best"))[0]
    assert library.images.one(first).path == film.path
    assert shots_of(library, film) == {0, 1, 2, 3} and not read


def test_moving_or_copying_decodes_nothing(library, folder, film, film_id, decoded, read):
    times = library.images.frame_times(film_id)
    decoded.clear()
    shutil.copy(film.path, folder / "copy.mp4")
    film.path.rename(folder / "moved.mov")
    library.index()
    assert not decoded and not read
    for name in ("copy.mp4", "moved.mov"):
        assert library.images.frame_times(listed(library)[name].id) == times


def test_a_changed_video_is_read_again_and_a_stranger_gets_no_labels(library, film, film_id):
    label(library, film.path, "holiday")
    other = film_at(film.path, [0, 0, 0, 0, 1, 1, 9], 2)
    assert library.index().changed == 1
    assert 6 in shots_of(library, other)
    assert listed(library)["film.mp4"].labels == ()


def test_labels_pass_to_the_same_film_encoded_again(library, film, film_id):
    label(library, film.path, "holiday")
    film_at(film.path, options={"crf": "30"})
    assert library.index().changed == 1
    assert listed(library)["film.mp4"].labels == ("holiday",)


def test_a_shared_poster_does_not_pass_labels_on(library, folder):
    path = film_at(folder / "title.mp4", [5], 4).path
    library.index(folder, videos=True)
    label(library, path, "holiday")
    film_at(path, [5], 9)
    library.index()
    assert listed(library)["title.mp4"].labels == ()


def test_an_offline_video_keeps_its_frames_through_a_new_descriptor(library, folder, film, film_id):
    folder.rename(folder.with_name("away"))
    library.index()
    library.train(descriptor="gist-512")
    times = library.images.frame_times(film_id)
    assert seed_shown(library.images.preview(film_id, 800, times[-1])) == 3
    assert ask(library, "SELECT count(*) FROM vectors") == 2 * (1 + len(times))
    assert library.status().indexes["look"].images == 2


def test_evicted_thumbnails_come_back(library, film, film_id):
    cache, digests = library._workspace.thumbnails, frame_digests(library, film_id)
    cache.remove(digests)
    library.train(descriptor="gist-512")  # By seeking.
    assert library.status().indexes["look"].images == 2
    for time in library.images.frame_times(film_id):
        jpeg = library.images.thumbnail(film_id, time)
        assert seed_shown(from_thumbnail(jpeg)) == film.shot_at(time)
    assert all(map(cache.get, digests))


def test_no_frame_is_taken_from_a_file_that_has_changed(library, film, film_id):
    library._workspace.thumbnails.remove(frame_digests(library, film_id))
    film_at(film.path, range(10, 14))
    with pytest.raises(UnreadableImage, match="changed"):
        library.images.thumbnail(film_id)


def test_frames_are_forgotten_with_their_video_and_not_before(
    library, folder, film, film_id, monkeypatch
):
    monkeypatch.setattr(sync, "UNUSED_GRACE_SECONDS", 0)
    cache, digests = library._workspace.thumbnails, frame_digests(library, film_id)
    save_photo(folder / "other.jpg", 3)
    library.index()
    assert frame_digests(library, film_id) == digests and all(map(cache.get, digests))
    film.path.unlink()
    library.index()
    assert not any(map(cache.get, digests))
    assert ask(library, "SELECT count(*) FROM contents") == 2
    assert (
        ask(library, "SELECT count(*) FROM codes WHERE content_id NOT IN (SELECT id FROM contents)")
        == 0
    )


def test_a_folder_that_is_added_again_gets_its_thumbnails_again(library, folder, film_id):
    cache, digests = library._workspace.thumbnails, frame_digests(library, film_id)
    library.roots.remove(folder)
    assert not any(map(cache.get, digests))
    library.index(folder)
    assert all(map(cache.get, digests))
    assert frame_digests(library, listed(library)["film.mp4"].id) == digests


def test_a_cancelled_run_resumes(library, folder, long_film, read, monkeypatch):
    monkeypatch.setattr(reader, "FILES_IN_FLIGHT", 32)

    def stop(progress):
        if progress.stage == "Reading videos" and progress.done:
            raise Stop

    with pytest.raises(Stop):
        library.index(folder, videos=True, progress=stop)
    assert library.search(folder / "photo.jpg")[0].path.name == "photo.jpg"
    assert 9 not in shots_of(library, long_film)
    read.clear()
    library.index()
    assert read and 0 not in read
    assert shots_of(library, long_film) == set(range(10))


@pytest.fixture
def index_around(library, folder, long_film, monkeypatch):
    """Indexes, and runs a job in the midst of reading the long film."""
    monkeypatch.setattr(reader, "FILES_IN_FLIGHT", 32)
    monkeypatch.setattr(job_lock, "PATIENCE_SECONDS", 0)

    def index(job):
        jobs = [job]

        def interrupt(progress):
            if progress.stage == "Reading videos" and progress.done and jobs:
                jobs.pop()()
            assert progress.done <= progress.total or not progress.total

        library.index(folder, videos=True, progress=interrupt)
        assert not jobs

    return index


def test_a_rescan_and_copies_do_not_wait_for_the_frames(library, folder, long_film, index_around):
    later = []

    def meanwhile():
        save_photo(folder / "new.jpg", 3)
        later.append(film_at(folder / "later.mp4", range(20, 23)))
        assert library.index().added == 2
        assert library.copies.search(folder / "new.jpg")[0].path.name == "new.jpg"
        assert 9 not in shots_of(library, long_film)

    index_around(meanwhile)
    assert shots_of(library, long_film) == set(range(10))
    assert shots_of(library, later[0]) == {0, 1, 2}


@pytest.mark.parametrize("recipe", [{"method": "lsh"}, {"descriptor": "gist-512"}])
def test_frames_follow_a_model_that_is_trained_meanwhile(library, long_film, index_around, recipe):
    index_around(lambda: library.train(**recipe))
    film_id = listed(library)["long.mp4"].id
    assert shots_of(library, long_film) == set(range(10))
    assert all(
        library.searcher.code(film_id, time=t) is not None
        for t in library.images.frame_times(film_id)
    )
    look = library.status().indexes["look"]
    assert look.images == 2 and recipe.items() <= vars(look).items()


def test_a_folder_that_is_removed_meanwhile_gets_no_more_frames(
    library, folder, index_around, monkeypatch
):
    monkeypatch.setattr(sync, "UNUSED_GRACE_SECONDS", 0)
    index_around(lambda: library.roots.remove(folder))
    assert ask(library, "SELECT count(*) FROM contents") == 0


@pytest.mark.parametrize("fault", [WorkerCrashed(), UnreadableImage("It is damaged.")])
def test_a_bad_stretch_costs_only_itself(library, folder, long_film, monkeypatch, fault):
    real, bad = video.representative_frames, video.segments(long_film.duration)[1]

    def faulty(file, start, *rest):
        if abs(start - bad[0]) < 2:
            raise fault
        yield from real(file, start, *rest)

    monkeypatch.setattr(video, "representative_frames", faulty)
    library.index(folder, videos=True)
    (part,) = library.status().unread_parts
    assert part.path == long_film.path and getattr(fault, "reason", str(fault)) in part.reason
    assert {0, 1, 8, 9} <= shots_of(library, long_film)
    monkeypatch.setattr(video, "representative_frames", None)
    library.index()  # It is not tried again.


def test_a_stretch_that_the_disk_refused_is_tried_again(library, folder, film, monkeypatch):
    def refused(*_):
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    with monkeypatch.context() as patch:
        patch.setattr(video, "representative_frames", refused)
        library.index(folder, videos=True)
    assert "tries again" in library.status().unread_parts[0].reason
    library.index()
    assert not library.status().unread_parts and shots_of(library, film) == {0, 1, 2, 3}


def test_a_video_that_keeps_hanging_is_given_up(library, folder, long_film, monkeypatch):
    starts = set()

    def hang(file, start, *rest):
        starts.add(start)
        raise WorkerTimedOut

    monkeypatch.setattr(reader, "FILES_IN_FLIGHT", 32)
    monkeypatch.setattr(video, "representative_frames", hang)
    library.index(folder, videos=True)
    assert len(starts) == 2 < len(video.segments(long_film.duration))
    assert "too long" in library.status().unread_parts[0].reason


def test_what_is_no_video_is_skipped_or_passed_over(library, folder, film):
    write_sound(folder / "song.mp4")
    (folder / "app.ts").write_text("export const answer = 42;\n")
    (folder / "nothing.mov").touch()
    scene(1).save(folder / "meme.mp4", "GIF")
    library.index(folder, videos=True)
    shutil.copy(film.path, folder / "film-as.jpg")
    library.index()
    status = library.status()
    reasons = {each.path.name: each.reason for each in status.skipped}
    assert set(reasons) == {"song.mp4", "film-as.jpg", "nothing.mov"}
    assert reasons["nothing.mov"] == "The file is empty."
    assert status.passed_over == {".ts": 1}
    assert listed(library)["meme.mp4"].duration is None


def test_one_video_alone_trains_a_model_from_its_frames(library, tmp_path):
    film = film_at(tmp_path / "only" / "film.mp4", range(12), 1)
    library.index(film.path.parent, videos=True)
    frames = ask(library, "SELECT count(*) FROM frames")
    assert ask(library, "SELECT library_size FROM models") == frames >= 12
    assert ask(library, "SELECT count(DISTINCT code) FROM codes") >= 12


def test_a_long_film_gives_training_no_more_frames_than_there_are_images(
    library, photos, monkeypatch
):
    monkeypatch.setattr(frames, "SAMPLED_IN_ALL", 0)
    film_at(photos / "film.mp4", range(60), 1, rate=4)
    library.index(photos, videos=True)
    images = library.status().images
    with library._store.read() as db:
        key = models.published(db)[0].recipe.descriptor_key
        sample = contents.training_sample(db, key, 10_000)
        assert len(sample) == contents.training_size(db) == 2 * images
    assert ask(library, "SELECT count(*) FROM frames") > images + 1
    library.train("stph", bits=16)
    assert library.status().indexes["look"].images == images


def test_the_subject_index_is_partial_until_every_frame_is_in(
    library, folder, film_id, tiny_siglip, threads_for_workers
):
    library.passes.turn("subjects", True)
    cache, digests = library._workspace.thumbnails, frame_digests(library, film_id)
    poster = library.images.one(film_id).digest
    jpegs = {digest: cache.get(digest) for digest in digests if digest != poster}
    cache.remove(jpegs)
    folder.rename(folder.with_name("away"))
    assert library.passes.run() == 2
    assert subject_coverage(library) == Coverage(1, 2)
    cache.put(jpegs)
    assert library.passes.run() == len(jpegs)
    assert subject_coverage(library) == Coverage(2, 2)


@pytest.mark.parametrize(
    ("picture", "clip"),
    [("IMG_1.JPG", "IMG_1.MOV"), ("PXL_1.MP.jpg", "PXL_1.MP"), ("a.jpg", "a.jpg.mp4")],
)
def test_a_live_photos_video_is_listed_only_without_its_picture(library, folder, picture, clip):
    tags = {"creation_time": "2019-07-14T13:20:04Z"}
    film_at(folder / "live.mov", [1], 3, metadata=tags).path.rename(folder / clip)
    save(folder / picture, "2019:07:14 15:20:05")
    library.index(folder)
    assert library.images.videos_waiting() == 0
    library.index(videos=True)
    assert set(listed(library)) == {"photo.jpg", picture}
    (folder / picture).unlink()
    library.index()
    assert set(listed(library)) == {"photo.jpg", clip}
    save(folder / picture, "2019:07:14 15:20:05")
    library.index()
    assert set(listed(library)) == {"photo.jpg", picture}


def test_a_film_with_a_cover_is_listed_and_measured_once(library, folder, film, monkeypatch):
    save_photo(folder / "film.jpg", 5)
    library.index(folder, videos=True)
    monkeypatch.setattr(live_photos, "is_live", None)
    library.index()
    assert set(listed(library)) == {"photo.jpg", "film.jpg", "film.mp4"}


def test_a_video_as_a_query_is_its_poster(library, folder, film, tmp_path):
    library.index(folder)
    with pytest.raises(UnreadableImage, match="videos are off"):
        library.search(film.path)
    library.index(videos=True)
    for query in (film.path, shutil.copy(film.path, tmp_path)):
        assert library.search(query)[0].path == film.path
    with pytest.raises(UnreadableImage, match=r"song\.mp4 cannot be read"):
        library.search(write_sound(tmp_path / "song.mp4"))


def test_the_recording_date_beats_the_name_and_follows_a_move(library, folder):
    path = folder / "VID_20200101_120000.mp4"
    film_at(path, [1], metadata={"creation_time": "2019-07-14T12:00:00Z"})
    film_at(folder / "VID_20210304_050607.mp4", [2])
    library.index(folder, videos=True)
    assert listed(library)["VID_20210304_050607.mp4"].date == datetime(2021, 3, 4, 5, 6, 7)
    path.rename(folder / "moved.mp4")
    library.index()
    assert listed(library)["moved.mp4"].date.strftime("%Y-%m") == "2019-07"
