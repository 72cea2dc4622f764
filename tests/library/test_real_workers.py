"""Every use case once on real worker processes, which the other tests swap for threads.

A task or a result that cannot be pickled, or an import that a worker lacks, shows only here.
"""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.sample import sample
from imagehash_app.library.workers.pool import WorkerPool
from tests.library.photos import TINTS, indexed_paths, label, labels_at, save_photo, tinted_folder
from tests.library.test_copies import scene


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tinted_folder(tmp_path_factory.mktemp("photos"), each=20)
    save_photo(folder / "loose.jpg", tint=TINTS["red"])
    scene(1).save(folder / "scene.png")
    scene(1).reduce(2).save(folder / "small.png")
    return folder


@pytest.fixture(scope="module")
def library(photos, tmp_path_factory):
    """Shared, since each start of the workers is slow. No test depends on another's changes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(tmp_path_factory.mktemp("home")))
        with AppLibrary(tmp_path_factory.mktemp("library") / "library.db") as library:
            library.index(photos)
            patch.undo()
            yield library


@pytest.fixture
def tasks(monkeypatch):
    """What is handed to worker processes, so that a test can tell that it reached them."""
    submitted, submit = [], WorkerPool.submit

    def watched(pool, task, *arguments):
        submitted.append(task)
        return submit(pool, task, *arguments)

    monkeypatch.setattr(WorkerPool, "submit", watched)
    return submitted


def test_index_and_rescan(library, photos, tasks):
    save_photo(photos / "blue" / "late.jpg", tint=TINTS["blue"])
    (photos / "blue" / "blue-0.jpg").rename(photos / "blue" / "moved.jpg")
    library.index()
    assert indexed_paths(library) == set(photos.rglob("*.*"))
    assert tasks


@pytest.mark.parametrize(
    ("method", "descriptor"), [("lph", "gist-384"), ("stph", "gist-colour"), ("lph", "gist-colour")]
)
def test_train_and_search(library, photos, method, descriptor, tasks, tmp_path):
    model = library.train(method, descriptor=descriptor)
    assert (model.method, model.descriptor) == (method, descriptor)
    original, query = photos / "red" / "red-1.jpg", tmp_path / "query.png"
    Image.open(original).save(query)
    assert library.search(query, top=1)[0].path == original
    marked = library.search(query.read_bytes(), 3, unlike=photos / "blue" / "blue-1.jpg")
    assert original in [hit.path for hit in marked]
    assert tasks


def test_copies(library, photos, tasks, tmp_path):
    ImageOps.mirror(scene(1)).save(tmp_path / "mirrored.png")
    library.copies.prepare()
    copies = library.copies.find(library.examples.read(tmp_path / "mirrored.png"))
    found = {library.images.one(copy.image_id).path for copy in copies}
    assert found == {photos / "scene.png", photos / "small.png"}
    assert tasks


def test_duplicates_within_and_against_a_folder(library, photos, tasks, tmp_path):
    (group,) = library.duplicates.find()
    assert [image.path.name for image in group.images] == ["scene.png", "small.png"]
    visitor = shutil.copy(photos / "green" / "green-1.jpg", tmp_path / "visitor.jpg")
    save_photo(tmp_path / "stranger.jpg")
    (group,) = library.duplicates.find(against=tmp_path)
    assert [image.path for image in group.images] == [photos / "green" / "green-1.jpg", visitor]
    assert tasks


def test_labels_and_suggestions(library, photos):
    loose = library.examples.read(photos / "loose.jpg").image_id
    assert (loose, "red") in {(s.image_id, s.label) for s in library.suggestions.proposals()}
    label(library, photos / "red" / "red-2.jpg", "red", "mine")
    assert labels_at(library, photos / "red" / "red-2.jpg") == ("mine", "red")


def test_report_card(library):
    report = library.report_card.compare(["lph"])
    assert report.best.precision > 50


def test_export(library, tmp_path):
    ids = library.images.ids()
    assert library.exports.write(tmp_path / "codes.npz") == len(ids)
    library.exports.table(tmp_path / "images.csv", ids)
    assert len((tmp_path / "images.csv").read_text("utf-8").splitlines()) == 1 + len(ids)


def test_preview(library, photos, tasks):
    image_id = library.examples.read(photos / "scene.png").image_id
    assert np.array_equal(library.images.preview(image_id, 1000), scene(1))
    assert tasks


def test_sample(monkeypatch, tasks):
    monkeypatch.setattr(sample, "PICTURES_PER_LABEL", 1)
    folder = sample.paint_sample()
    with AppLibrary(sample.sample_library()) as library:
        library.index(folder)
        assert indexed_paths(library) == set(folder.glob("*/*.jpg")) != set()
    assert tasks
