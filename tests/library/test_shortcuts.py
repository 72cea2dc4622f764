"""What is kept or grown for the sake of large libraries equals what a plain reading finds."""

import shutil
from collections import Counter

import pytest

from imagehash_app.library.app_library import AppLibrary
from imagehash_app.store import models
from tests.library.photos import label, photo, save_photo

CHANGES = {
    "add": lambda photos: save_photo(photos / "red" / "new.jpg", 91),
    "copy": lambda photos: shutil.copy(photos / "red" / "red-0.jpg", photos / "copy.jpg"),
    "edit": lambda photos: save_photo(photos / "red" / "red-1.jpg", 92),
    "spoil": lambda photos: (photos / "red" / "red-2.jpg").write_bytes(b"no picture"),
    "rename": lambda photos: (photos / "red" / "red-3.jpg").rename(photos / "moved.jpg"),
    "move folder": lambda photos: (photos / "red").rename(photos / "crimson"),
    "delete folder": lambda photos: shutil.rmtree(photos / "crimson"),
}


@pytest.mark.parametrize("method", ["lph", "stph"])
def test_counts_and_searches_follow_every_change(indexed, photos, monkeypatch, method):
    monkeypatch.setattr(models, "_CODES_PER_READ", 5)
    indexed.train(method)
    label(indexed, photos / "red" / "red-0.jpg", "own", "red")
    indexed.search(photo(1))
    for name, change in CHANGES.items():
        change(photos)
        indexed.index()
        infos = indexed.images.info(indexed.images.ids())
        assert indexed.status().images == indexed.folders.tree()[0].images == len(infos), name
        assert indexed.labels.counts() == Counter(n for each in infos for n in each.labels), name
        hits = indexed.search(photo(1), top=100)
        assert len(hits) == len(infos), name
        with AppLibrary(indexed.path) as fresh:
            assert hits == fresh.search(photo(1), top=100), name


def test_a_search_after_an_addition_reads_only_the_new_codes(indexed, photos, monkeypatch):
    indexed.search(photo(1))
    CHANGES["add"](photos)
    indexed.index()
    read, codes = [], models.codes
    monkeypatch.setattr(models, "codes", lambda *given: read.extend(given[2]) or codes(*given))
    assert indexed.search(photos / "red" / "new.jpg")[0].path.name == "new.jpg"
    assert len(read) == 1
