import os
import shutil

from PySide6.QtWidgets import QFileDialog, QMessageBox

from imagehash_app.gui.wording import as_text, display_name
from imagehash_app.library.app_library import AppLibrary
from tests.gui.driver import command, settle
from tests.gui.keys import settle_edits


def test_the_menu_backs_up_and_restores(qtbot, window, photos, tmp_path, monkeypatch):
    path, chosen = next(photos.rglob("*.*")), (str(tmp_path / "work.backup"), "")
    for dialog in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, dialog, lambda *_, **__: chosen)
    window.state.library.labels.put(path, ["mine"])
    command(window.menus.file, "Make a Backup…").trigger()
    settle_edits(qtbot, window)
    window.state.library.labels.put(path, None)
    command(window.menus.file, "Restore a Backup…").trigger()
    settle(qtbot, window)
    assert window.state.library.labels.of(path) == [path.parent.name, "mine"]


def test_a_damaged_library_is_offered_its_backup(qtbot, launch, indexed_photos, photos, tmp_path):
    path = next(photos.rglob("*.*"))
    with AppLibrary(shutil.copy(indexed_photos[1], tmp_path / "own.db")) as library:
        library.labels.put(path, ["mine"])
    os.truncate(library.path, 0)
    window = launch(library=library.path)
    [box] = window.findChildren(QMessageBox)
    assert "damaged" in box.text() and library.path.stat().st_size == 0
    next(each for each in box.buttons() if each.text() == "Restore").click()
    qtbot.waitUntil(lambda: bool(window.state.overview and window.state.overview.status.images))
    settle(qtbot, window)
    assert window.state.library.labels.of(path) == ["mine"]


def test_a_name_cannot_turn_its_neighbours_round():
    assert as_text("a\u202egpj.exe") == display_name("a\u202egpj.exe") == "a\ufffdgpj.exe"
