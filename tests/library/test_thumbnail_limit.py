import sqlite3
from contextlib import closing

import pytest

from imagehash_app.library import locations
from imagehash_app.library.preferences import Preferences, save
from tests.library.photos import save_photo

MB = 1 << 20


def fill(cache, numbers):
    for number in numbers:
        cache.put({b"%d-%d" % (number, each): bytes(10_000) for each in range(5)})


def cache_file():
    (path,) = locations.cache_folder().glob("thumbnails-*.db")
    return path


def test_the_file_stops_growing_and_the_oldest_go(library):
    save(Preferences(thumbnail_cache_mb=1))
    cache = library._workspace.thumbnails
    fill(cache, range(100))
    held = [cache.get(b"%d-0" % number) is not None for number in range(100)]
    assert held == sorted(held)
    assert 15 <= sum(held) <= 21
    cache.close()
    assert cache_file().stat().st_size < 1.1 * MB


@pytest.mark.parametrize("made_without_auto_vacuum", [False, True])
def test_a_lower_limit_shrinks_the_file_and_thumbnails_come_back(indexed, made_without_auto_vacuum):
    cache = indexed._workspace.thumbnails
    image = indexed.images.info(indexed.images.ids())[0]
    jpeg = cache.get(image.digest)
    fill(cache, range(100))
    cache.close()
    with closing(sqlite3.connect(cache_file())) as db:
        assert db.execute("PRAGMA auto_vacuum").fetchone() == (2,)
        assert db.execute("PRAGMA page_size").fetchone() == (8192,)
        if made_without_auto_vacuum:
            db.executescript("PRAGMA auto_vacuum = NONE; VACUUM")
    assert cache_file().stat().st_size > 4 * MB
    save(Preferences(thumbnail_cache_mb=1))
    indexed.index()
    assert 0.8 * MB < cache_file().stat().st_size <= MB
    assert cache.get(image.digest) is None
    assert indexed.images.thumbnail(image.id) == jpeg


@pytest.mark.parametrize("rescanned", [False, True])
def test_thumbnails_on_an_unplugged_drive_stay_until_it_returns(indexed, photos, rescanned):
    digests = [image.digest for image in indexed.images.info(indexed.images.ids())]
    indexed.index(save_photo(photos.parent / "other" / "a.png", 999).parent)
    away = photos.rename(photos.with_name("away"))
    if rescanned:
        indexed.index()
    save(Preferences(thumbnail_cache_mb=1))
    cache = indexed._workspace.thumbnails
    fill(cache, range(50))
    cache.trim()
    assert all(map(cache.get, digests))
    assert cache.get(b"0-0") is None
    away.rename(photos)
    cache.trim()
    fill(cache, range(50, 60))
    assert not any(map(cache.get, digests))
