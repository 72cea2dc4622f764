import shutil

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

from imagehash_app.descriptors import DESCRIPTORS
from imagehash_app.descriptors.neural.checkpoint import WEIGHTS
from imagehash_app.descriptors.neural.pretrained import ModelUnavailable
from imagehash_app.gui.models import model_offer
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.store import contents
from imagehash_app.user_folders import user_folder
from tests.cli.conftest import save_photo
from tests.descriptors.pictures import blobs
from tests.gui.driver import command, settle
from tests.neural.model import real_published_folder
from tests.neural.reference import REFERENCE

pytestmark = pytest.mark.slow


@pytest.fixture
def model():
    return DESCRIPTORS["dinov2"].pretrained


@pytest.fixture
def published(model):
    return real_published_folder(model)


@pytest.fixture
def hub(published, hub):
    hub.folder = published
    return hub


@pytest.mark.real_workers
def test_from_the_download_to_the_loss_of_the_model(run, library, photos, hub, model, tmp_path):
    """One story, because each process takes seconds to load the model."""
    outcome = run("train", "--method", "stph", "--descriptor", "dinov2", "--yes", *library)
    assert outcome.status == 0, outcome.stderr
    assert "Downloading DINOv2-small" in outcome.stderr
    hub.requests.clear()
    with AppLibrary(library[1]) as opened:
        example = opened.examples.read(photos / "cats" / "4.png")
        assert opened.search(example.pixels, top=1)[0].path == example.path
        with opened._store.read() as db:
            ids = [contents.id_of(db, example.digest)]
            stored = contents.vectors(db, ids, DESCRIPTORS["dinov2"].key)[0]
        vector = DESCRIPTORS["dinov2"].describe(example.pixels)
        np.testing.assert_allclose(vector, stored, atol=2e-4)

    shutil.rmtree(model.folder)
    new = save_photo(tmp_path / "more" / "new.png", 99)
    with AppLibrary(library[1]) as opened:
        skipped = opened.status().skipped
        with pytest.raises(ModelUnavailable, match="choose another descriptor"):
            opened.index(new.parent)
        with pytest.raises(ModelUnavailable, match="not on this computer"):
            opened._workspace.describe("dinov2", example.pixels)
        assert opened.status().skipped == skipped
        opened.train(descriptor="gist-colour")
        opened.index()
        assert opened.search(new, top=1)[0].path == new
    assert hub.requests == []


@pytest.mark.parametrize("named", [False, True])
def test_what_the_release_downloaded_or_was_shown_still_serves(model, published, tmp_path, named):
    folder = tmp_path / "mine" if named else user_folder("data") / "models/facebook--dinov2-small"
    shutil.copytree(published, folder)
    if named:
        note = user_folder("config") / "model-folders" / "facebook--dinov2-small"
        note.parent.mkdir(parents=True)
        note.write_bytes(bytes(folder))
    assert model.find() == model.folder and folder.exists() == named
    assert DESCRIPTORS["dinov2"].describe(blobs(0)) @ REFERENCE["dinov2"][0] > 0.9999


def test_a_named_folder_that_was_damaged_is_left_alone(model, tmp_path):
    with (tmp_path / WEIGHTS).open("wb") as file:
        file.truncate(model.size)
    note = user_folder("config") / "model-folders" / "facebook--dinov2-small"
    note.parent.mkdir(parents=True)
    note.write_bytes(bytes(tmp_path))
    with pytest.raises(ModelUnavailable, match="not on this computer"):
        DESCRIPTORS["dinov2"].describe(blobs(0))
    assert model.find() is None
    assert (tmp_path / WEIGHTS).stat().st_size == model.size


def test_the_window_asks_first(qtbot, hub, launch, library, model, tmp_path, monkeypatch):
    def answer(text):
        choice.trigger()
        settle(qtbot, window)
        box = next(box for box in window.findChildren(QMessageBox) if box.isVisible())
        assert "88 MB from Hugging Face" in box.informativeText()
        next(button for button in box.buttons() if text in button.text()).click()
        settle(qtbot, window)

    window, warnings, trained = launch(library=library[1]), [], []
    window.state.warned.connect(warnings.append)
    choice = command(window.menuBar(), "Objects")
    answer("Cancel")
    monkeypatch.setattr(model_offer, "ask_for_folder", lambda *_: tmp_path)
    answer("Use a Folder")
    assert "does not hold DINOv2-small" in warnings[0]
    assert not choice.isChecked()
    assert hub.requests == []

    def train(method, bits, descriptor, **_):
        trained.append((descriptor, model.find()))
        return window.state.model

    monkeypatch.setattr(window.state.library, "train", train)
    answer("Download")
    assert trained == [("dinov2", model.folder)]
