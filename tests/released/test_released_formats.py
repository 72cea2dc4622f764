"""A library that a release stored must open whole in every later one."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from imagehash_app.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS
from imagehash_app.imaging.metadata.sidecars import Sidecars
from imagehash_app.imaging.walk import file_stamp
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.search.conditions import where
from imagehash_app.library.workers.tasks import Task, read_files
from imagehash_app.store.schema import VERSIONS
from tests.imaging import written
from tests.library.conftest import decoded  # noqa: F401
from tests.library.photos import labels_at, tinted_folder
from tests.released.make_library import COLLECTED, COLLECTION, ROOT

FILES = sorted(Path(__file__).parent.glob("format-*.db"))


def test_the_current_format_has_a_file():
    assert f"format-{len(VERSIONS)}.db" in [file.name for file in FILES]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_it_opens_whole_and_searches(file, tmp_path):
    photos = tinted_folder(tmp_path / "photos", each=4)
    version = int(file.stem.removeprefix("format-"))
    films = int(version >= 10)
    with AppLibrary(shutil.copy(file, tmp_path)) as library:
        status = library.status()
        assert (status.images, status.method, status.bits) == (12 + films, "stph", 24)
        assert (status.excluded, library.protections.paths()) == (
            (ROOT / "private",),
            [ROOT / "blue"],
        )
        assert [each.path for each in status.skipped] == [ROOT / "empty.jpg"]
        assert library.labels.counts() == {"blue": 4, "favourite": 1, "green": 4, "red": 4 + films}
        # As pixels, so that the stored model has to encode it.
        hits = library.search(library.examples.read(photos / "green" / "green-2.jpg").pixels, top=4)
        assert (hits[0].path, hits[0].distance) == (ROOT / "green" / "green-2.jpg", 0)
        assert {hit.path.parent.name for hit in hits} == {"green"}
        if films:
            (film,) = library.images.ids(where(name="film.mp4"))
            assert {time // 2 for time in library.images.frame_times(int(film))} == {0, 1, 2}
        library.roots.relocate(ROOT, photos)
        if version >= 9:
            check_saved_search(library)
        assert labels_at(library, photos / "red" / "red-0.jpg") == ("favourite", "red")
        if version >= 9:
            assert library.collections.paths(COLLECTION) == [photos / each for each in COLLECTED]


def test_it_gains_places_and_people_without_decoding(tmp_path, decoded):  # noqa: F811
    """The sidecar's stamp is stored already, so only the upgrade can have it read again."""
    photos = tinted_folder(tmp_path / "photos", each=4)
    picture, sidecar = photos / "red" / "red-1.jpg", photos / "red" / "red-1.xmp"
    position = 'exif:GPSLatitude="69,39N" exif:GPSLongitude="18,57.4E"'
    sidecar.write_bytes(written.xmp(written.FACES, attributes=position))
    (sidecars := Sidecars()).add(b"red-1.xmp", file_stamp(sidecar.stat()))
    path = shutil.copy(Path(__file__).with_name("format-10.db"), tmp_path)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE roots SET path = ?", (bytes(photos),))
        for each in photos.glob("*/*.jpg"):
            name = each.name.encode()
            db.execute(
                "UPDATE files SET size = ?, mtime_ns = ?, sidecars = ? WHERE name = ?",
                (*file_stamp(each.stat()), sidecars.signatures([name]).get(name, b""), name),
            )
    with AppLibrary(path) as library:
        library.index()
        (found,) = library.images.info(library.images.ids(where(place="Norway")))
    assert (found.path, found.place.town, found.people) == (picture, "Tromsø", ("Ada", "Bo", "Cy"))
    assert decoded == []


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_new_vectors_agree_with_its_own(file, tmp_path):
    paths = tinted_folder(tmp_path / "photos", each=4).glob("*/*.jpg")
    reads = read_files([Task(0, bytes(path), 0) for path in paths], DEFAULT_DESCRIPTOR)
    new = np.array([read.described.vector for read in reads], np.float32)
    with closing(sqlite3.connect(shutil.copy(file, tmp_path))) as db:
        sql = "SELECT vector FROM vectors WHERE descriptor_key = ?"
        rows = db.execute(sql, (DESCRIPTORS[DEFAULT_DESCRIPTOR].key,)).fetchall()
    stored = np.array([np.frombuffer(vector, np.float16) for (vector,) in rows])
    same, other = np.sort(np.linalg.norm(new[:, None] - stored, axis=2))[:, :2].T
    assert len(same) == 12
    assert (same < other / 10).all()


def check_saved_search(library):
    (saved,) = library.searches.all()
    search = library.searches.open(saved.id).search
    assert (saved.name, saved.gone, search.condition.value("since").year) == ("Greens", {}, 1999)
    hits = library.searcher.hits(search, 9)
    assert hits[0].path.name == "green-2.jpg"
    assert {hit.path.stem for hit in hits} == {"green-1", "green-2", "green-3"}
