import shutil

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

from imagehash_app import Library
from imagehash_app.descriptors import DESCRIPTORS
from imagehash_app.descriptors.neural import dinov2
from imagehash_app.descriptors.neural.pretrained import ModelUnavailable
from imagehash_app.gui.models import model_offer
from imagehash_app.store import contents
from tests.cli.conftest import save_photo
from tests.gui.driver import command, settle


def test_from_the_download_to_the_loss_of_the_model(run, library, photos, hub, model, tmp_path):
    """One story, because each process takes seconds to load the model."""
    outcome = run("train", "--method", "stph", "--descriptor", "dinov2", "--yes", *library)
    assert outcome.status == 0, outcome.stderr
    assert "Downloading DINOv2-small" in outcome.stderr
    hub.requests.clear()
    with Library(library[1]) as opened:
        example = opened.examples.read(photos / "cats" / "4.png")
        assert opened.search(example.pixels, top=1)[0].path == example.path
        with opened._store.read() as db:
            ids = [contents.id_of(db, example.digest)]
            stored = contents.vectors(db, ids, DESCRIPTORS["dinov2"].key)[0]
        vector = DESCRIPTORS["dinov2"].describe(example.pixels)
        np.testing.assert_allclose(vector, stored, atol=2e-4)

    shutil.rmtree(model.download_folder)
    new = save_photo(tmp_path / "more" / "new.png", 99)
    with Library(library[1]) as opened:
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


@pytest.mark.parametrize(
    ("cuda", "mps", "device"), [(True, False, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_a_gpu_is_chosen_when_there_is_one(folder, monkeypatch, cuda, mps, device):
    monkeypatch.setattr("torch.cuda.is_available", lambda: cuda)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: mps)
    assert dinov2.best_device() == device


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
    choice = command(window.menuBar(), "DINOv2")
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
    assert trained == [("dinov2", model.download_folder)]
