import os
import shutil
import time
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.search.conditions import where
from imagehash_app.store import timeline
from tests.library.photos import listing_of

NAMES = ["2.jpg", "10.jpg", "a.jpg", "a 2.jpg", "Été.jpg", "IMG_9.jpg", "img_010.jpg", "z.jpg"]
FOLDERS = ["Day 2", "Day 2/raw", "Day 2 again", "day 10"]
# New York's clocks went forward at 07:00 UTC.
CHANGE_OF_CLOCKS = int(datetime(2021, 3, 14, 7, tzinfo=UTC).timestamp())


def save(path, seed, taken=None, mtime=None):
    exif = Image.Exif()
    if taken:
        exif.get_ifd(0x8769)[0x9003] = taken
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.random.default_rng(seed).integers(0, 255, (24, 24 + seed * 7 % 32, 3), np.uint8)
    Image.fromarray(pixels).save(path, exif=exif)
    if mtime is not None:
        os.utime(path, (mtime, mtime))


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    """Half have a date of their own, some of them before 1970. The rest have only an mtime."""
    home = tmp_path_factory.mktemp("timeline")
    for seed, path in enumerate(home / "photos" / f / name for f in FOLDERS for name in NAMES):
        taken = f"{1950 + seed % 5 * 17}:03:14 {seed % 3 * 11:02}:00:00" if seed % 2 else None
        save(path, seed, taken, CHANGE_OF_CLOCKS + (seed - 16) * 5000)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(home))
        with AppLibrary(home / "library.db") as library:
            library.index(home / "photos")
            yield library, home / "photos"


@pytest.fixture
def in_new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs to change the zone")
def test_by_date_agrees_with_the_inspector_in_the_zone_of_the_day(indexed, in_new_york):
    library, _ = indexed
    listing = listing_of(library)
    infos = library.images.info(listing.ids)
    keys = [(info.date, NAMES.index(info.path.name)) for info in infos]
    assert keys == sorted(keys, reverse=True)
    assert sorted(listing.ids) == sorted(library.images.ids())
    days = [(day, len([*run])) for day, run in groupby(info.date.date() for info in infos)]
    counts = np.diff(listing.starts, append=len(infos))
    assert list(zip(listing.days.tolist(), counts, strict=True)) == days


def test_names_and_folders_sort_naturally_and_sizes_from_the_largest(indexed):
    library, photos = indexed
    named = library.images.info(listing_of(library, order="name").ids)
    assert [info.path.name for info in named] == [name for name in NAMES for _ in FOLDERS]
    listing = listing_of(library, order="folder")
    paths = [info.path for info in library.images.info(listing.ids)]
    assert paths == [photos / folder / name for folder in FOLDERS for name in NAMES]
    assert listing.folders == tuple(photos / folder for folder in FOLDERS)
    assert listing.starts.tolist() == [0, 8, 16, 24]
    sizes = [info.size for info in library.images.info(listing_of(library, order="size").ids)]
    assert sizes == sorted((info.size for info in named), reverse=True)


@pytest.mark.parametrize("order", ["date", "name", "folder", "size"])
def test_filters_keep_the_order(indexed, order):
    library, photos = indexed
    whole = listing_of(library, order=order).ids.tolist()
    for filters in (where(folder=photos / "Day 2"), where(name="img"), where(name="none")):
        wanted = set(library.images.ids(filters).tolist())
        listed = listing_of(library, filters, order).ids.tolist()
        assert listed == [each for each in whole if each in wanted]


def test_a_day_follows_a_new_sidecar_a_move_and_an_upgrade(tmp_path):
    photos = tmp_path / "photos"
    save(photos / "scan.jpg", 0, mtime=CHANGE_OF_CLOCKS)
    save(photos / "dated.jpg", 1, "2019:07:14 15:20:05")
    with AppLibrary(tmp_path / "library.db") as library:
        library.index(photos)
        (photos / "dated.jpg").rename(photos / "moved.jpg")
        (photos / "scan.xmp").write_text(
            '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description '
            'xmlns:e="http://ns.adobe.com/exif/1.0/" e:DateTimeOriginal="1962-05-01"/></rdf:RDF>'
        )
        library.index()
        assert listing_of(library).days.astype(str).tolist() == ["2019-07-14", "1962-05-01"]

    released = Path(__file__).parents[1] / "released" / "format-7.db"
    with AppLibrary(shutil.copy(released, tmp_path / "old.db")) as library:
        dates = [info.date for info in library.images.info(listing_of(library).ids)]
        named = library.images.info(listing_of(library, order="name").ids)
    assert dates == sorted(dates, reverse=True)
    keys = [timeline.name_key(os.fsencode(info.path.name)) for info in named]
    assert len(set(keys)) > 1
    assert keys == sorted(keys)
