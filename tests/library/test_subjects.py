"""The subject index's mechanics, on a tiny model whose answers mean nothing."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from imagehash_app import AppError
from imagehash_app.descriptors import SIGLIP2
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.passes import runner
from imagehash_app.library.search import grading
from imagehash_app.progress import Cancelled
from imagehash_app.records import Coverage
from imagehash_app.store import contents, images, job_lock
from tests.library.photos import label, rank, save_photo, subject_coverage


@pytest.fixture
def library(tiny_siglip, threads_for_workers, library):
    return library


@pytest.fixture
def filled(indexed, decoded):
    indexed.index(subjects=True)
    decoded.clear()
    return indexed


def fill_partly(library, monkeypatch, then=None):
    """Stop the fill, or do something in its midst, once it has published a few images."""
    monkeypatch.setattr("imagehash_app.library.workers.reader.SLOW_FILES_IN_FLIGHT", 4)
    monkeypatch.setattr(runner, "PUBLISH_SECONDS", 0)
    actions = [then]

    def watch(progress):
        is_training = job_lock._held.get()
        if actions and not is_training and library.status().indexes["subject"].images:
            if not (action := actions.pop()):
                raise Cancelled
            action()

    library.passes.turn("subjects", True)
    try:
        library.passes.run(watch)
    except Cancelled:
        assert then is None
    assert not actions


def exact_order(library, text):
    with library._store.read() as db:
        content_ids, image_ids = images.table(db).T
        vectors = contents.vectors(db, content_ids, SIGLIP2.key).astype(np.float32)
    scores = grading.scores_of(vectors, grading.direction_of(SIGLIP2.describe_words(text)))
    order = np.argsort(-scores)
    return [each.path for each in library.images.info(image_ids[order])], scores[order]


def test_it_is_off_until_asked_for(indexed, photos):
    assert list(indexed.status().indexes) == ["look"]
    assert indexed.search(text="a heron") == []
    for ask in (
        lambda: indexed.search(photos / "red" / "red-0.jpg", by="subject"),
        lambda: indexed.train(by="subject"),
    ):
        with pytest.raises(AppError, match="index --subjects"):
            ask()


def test_names_are_searched_without_it(indexed, photos):
    hits = indexed.search(text="GREE")
    assert {hit.path.parent.name for hit in hits} == {"green"}
    assert (len(hits), hits.coverage) == (6, Coverage(0, 18))
    narrowed = indexed.search(photos / "green" / "green-3.jpg", text="green")
    assert (len(narrowed), narrowed[0].path.name) == (6, "green-3.jpg")


def test_each_index_has_its_own_model(filled, photos):
    filled.train("stph", 24, by="subject")
    look, subject = filled.status().indexes.values()
    assert (look.descriptor, look.method, look.images) == ("gist-colour", "lph", 18)
    assert (subject.descriptor, subject.method, subject.images) == ("siglip2", "stph", 18)
    filled.train("lph", 32)
    assert filled.status().indexes["subject"] == subject
    hits = filled.search(photos / "red" / "red-1.jpg", 6, by="subject")
    assert hits[0].path.name == "red-1.jpg"
    assert {hit.path.parent.name for hit in hits} == {"red"}
    with pytest.raises(AppError, match="does not serve the subject index"):
        filled.train(descriptor="gist-512", by="subject")


def test_words_rank_as_an_exact_search_does(filled):
    paths, scores = exact_order(filled, "heron")
    hits = filled.search(text="a heron")
    assert [hit.path for hit in hits] == paths
    assert [hit.score for hit in hits] == pytest.approx(scores, abs=1e-4)


def test_good_matches_are_those_above_the_cut_off(filled, monkeypatch):
    scores = exact_order(filled, "heron")[1]
    monkeypatch.setattr(grading, "good_from", lambda *_: scores[3:5].mean())
    assert [hit.good for hit in filled.search(text="a heron", top=6)] == [True] * 4 + [False] * 2
    assert len(filled.search(text="a heron", top=2)) == 2
    assert len(rank(filled, None, top=2, words="a heron").ids) == 4


def test_without_takes_out_what_shows_the_unwanted(filled, monkeypatch):
    paths, scores = exact_order(filled, "heron")
    monkeypatch.setattr(grading, "unwanted_from", lambda _: scores[4:6].mean())
    hits = filled.search(text="without a heron")
    assert {hit.path for hit in hits if hit.good} == set(paths[5:])


def test_a_name_as_typed_is_found_though_it_shows_the_unwanted(filled, photos, monkeypatch):
    sign = save_photo(photos / "No heron here.jpg", seed=77)
    filled.index()
    monkeypatch.setattr(grading, "unwanted_from", lambda _: -np.inf)
    assert [hit.path for hit in filled.search(text="no heron here") if hit.good] == [sign]


def test_named_images_come_first_and_filters_apply(filled, photos):
    hits = filled.search(text="blue", top=8)
    assert [hit.path.parent.name == "blue" for hit in hits] == [True] * 6 + [False] * 2
    assert {hit.path.parent.name for hit in filled.search(text="blue", label="red")} == {"red"}
    assert filled.search(text="blue", name="nothing has this") == []


@pytest.mark.parametrize("by", ["look", "subject"])
def test_words_combine_with_a_picture_and_marks(filled, photos, by):
    query, bad = photos / "red" / "red-0.jpg", photos / "red" / "red-1.jpg"
    hits = filled.search(query, text="red", by=by, unlike=bad)
    assert hits[0].path == query
    assert len(hits) == 17
    assert bad not in [hit.path for hit in hits]
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert filled.search(query, text="red", by=by, name="nothing has this") == []


def test_a_mark_lifts_its_like_among_words(filled):
    before = filled.search(text="a heron")
    after = filled.search(text="a heron", like=before[-1].path, unlike=before[0].path)
    scores = {hit.path: hit.score for hit in after}
    assert before[0].path not in scores
    assert scores[before[-1].path] > before[-1].score + 0.03


def test_empty_words_are_refused_and_a_page_is_answered(filled):
    for text in ("", " \n", None):
        with pytest.raises(ValueError, match="nothing to search for"):
            filled.search(text=text)
    assert len(filled.search(text="A page of text. \udce9\0" * 20_000, top=3)) == 3


def test_the_newest_are_first_and_a_search_says_how_far_it_got(indexed, photos, monkeypatch):
    paths = sorted(photos.rglob("*.jpg"), key=lambda path: path.name[::-1])
    for age, path in enumerate(paths):
        os.utime(path, (0, 1_700_000_000 - 86_400 * age))
    indexed.index()
    fill_partly(indexed, monkeypatch)
    hits = indexed.search(text="a heron")
    assert 0 < hits.coverage.images < hits.coverage.total == 18
    assert {hit.path for hit in hits} == set(paths[: hits.coverage.images])
    assert len(indexed.search(paths[-1], by="subject")) == len(hits)
    assert len(indexed.search(text="blue", label="blue")) == 6
    assert indexed.passes.run() == 18 - len(hits)
    assert indexed.search(text="a heron").coverage == Coverage(18, 18)


def test_a_pause_stops_it_and_is_remembered(indexed, monkeypatch):
    fill_partly(indexed, monkeypatch, then=indexed.passes.pause)
    covered = subject_coverage(indexed)
    indexed.index()
    assert indexed.status().subjects_paused
    assert subject_coverage(indexed) == covered != Coverage(18, 18)
    indexed.passes.pause(False)
    indexed.passes.run()
    assert len(indexed.search(text="a heron")) == 18


def test_other_work_goes_on_while_it_fills(indexed, photos, monkeypatch):
    os.utime(photos / "blue" / "blue-0.jpg", (0, 2_000_000_000))  # So it is described first.
    indexed.index()

    def work():
        indexed.search(text="a heron")
        label(indexed, photos / "red" / "red-0.jpg", "best")
        save_photo(photos / "red" / "new.jpg")
        indexed.roots.remove(photos / "green")
        indexed.index()  # Its own fill finds that one is running.
        indexed.train("lph", 32, by="subject")

    def in_another_thread():
        with ThreadPoolExecutor(1) as other:
            other.submit(work).result()

    fill_partly(indexed, monkeypatch, then=in_another_thread)
    for hits in (indexed.search(text="x"), indexed.search(photos / "red/new.jpg", by="subject")):
        assert (len(hits), hits.coverage) == (13, Coverage(13, 13))
    assert indexed.status().indexes["subject"].bits == 32


def test_an_offline_image_is_described_from_its_thumbnail(indexed, photos, tmp_path):
    lost = indexed.examples.read(photos / "red" / "red-0.jpg").digest
    photos.rename(tmp_path / "away")
    indexed._workspace.thumbnails.remove([lost])
    indexed.index(subjects=True)
    assert subject_coverage(indexed) == Coverage(17, 18)
    (tmp_path / "away").rename(photos)
    indexed.index()
    assert subject_coverage(indexed) == Coverage(18, 18)


def test_coverage_follows_copies_edits_and_deletions(filled, photos, decoded):
    shutil.copy(photos / "red" / "red-0.jpg", photos / "copy.jpg")
    save_photo(photos / "red" / "red-1.jpg", seed=99)
    shutil.rmtree(photos / "blue")
    filled.index(subjects=False)
    assert subject_coverage(filled) == Coverage(12, 13)
    decoded.clear()
    filled.index(subjects=True)
    assert decoded == [bytes(photos / "red" / "red-1.jpg")]
    assert len(filled.search(text="a heron")) == 13


def test_a_missing_model_stops_no_rescan(filled, photos):
    shutil.rmtree(SIGLIP2.pretrained.folder)
    save_photo(photos / "new.jpg")
    assert filled.index().added == 1
    with pytest.raises(AppError, match="not on this computer"):
        filled.index(subjects=True)


KILLED_WHILE_FILLING = """
import os, sys
from imagehash_app import Library
from imagehash_app.library.workers import reader
reader.SLOW_FILES_IN_FLIGHT = 4
Library(sys.argv[1]).index(subjects=True, progress=lambda now: (
    now.stage == "Describing subjects" and now.done and os._exit(9)))
"""


@pytest.mark.slow
def test_it_survives_a_kill_on_real_workers(indexed):
    command = [sys.executable, "-c", KILLED_WHILE_FILLING, indexed.path]
    assert subprocess.run(command, cwd=Path(__file__).parents[2]).returncode == 9
    with AppLibrary(indexed.path) as library:
        kept = subject_coverage(library).images
        assert 0 < kept < 18
        assert library.passes.run() == 18 - kept
        assert len(library.search(text="a heron")) == 18
