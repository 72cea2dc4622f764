import json
import os
import shutil

import pytest
from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QListView, QMessageBox, QToolButton

from imagehash_app.gui.export import controller
from imagehash_app.gui.widgets.dialogs import ask_for_destination
from imagehash_app.library.search.conditions import where
from imagehash_app.library.search.search import Search
from tests.gui.driver import command, paint_photos, settle, shown_names
from tests.gui.keys import press, settle_edits


@pytest.fixture
def out(tmp_path, monkeypatch):
    (folder := tmp_path / "out").mkdir()
    monkeypatch.setattr(controller, "ask_for_destination", lambda *_: folder)
    return folder


@pytest.fixture
def save_as(qtbot, out, monkeypatch):
    def save_as(window, trigger, name, kind=""):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(out / name), kind))
        trigger()
        settle(qtbot, window)
        qtbot.waitUntil(lambda: not window.exporting.jobs.pending, timeout=60_000)
        return out / name

    return save_as


def do(qtbot, window, *keys):
    for key in keys:
        press(window, key)
        settle_edits(qtbot, window)


def test_favourites_of_several_searches_are_copied(qtbot, window, photos, out):
    do(qtbot, window, "Home", "Ctrl+F", "Home", "Shift+Right", "T")
    gathered = shown_names(window)[:2]
    do(qtbot, window, "End", "Ctrl+F", "T")
    gathered.append(shown_names(window)[0])
    window.state.restore(Search(condition=where(favourite=True)))
    settle(qtbot, window)
    do(qtbot, window, "Ctrl+A")

    (out / gathered[0]).write_text("mine")
    command(window.menus.image, "Copy to Folder").trigger()
    settle(qtbot, window)
    qtbot.waitUntil(lambda: not window.exporting.jobs.pending)
    assert set(os.listdir(out)) == {*gathered, "bars-0 (2).png"}
    assert (out / gathered[0]).read_text() == "mine"


def test_contact_sheets(qtbot, window, photos, out, save_as):
    make = command(window.menus.file, "Results as a Contact Sheet").trigger
    with Image.open(save_as(window, make, "sheet.png")) as sheet:
        assert {(200, 60, 40), (40, 90, 200)} <= {each for _, each in sheet.getcolors(1 << 24)}
    save_as(window, make, "sheet", "PDF, A4 pages (*.pdf)")
    assert (out / "sheet.pdf").read_bytes().count(b"/Subtype /Image") == 12

    shutil.copy(photo := photos / "bars" / "bars-0.png", out)
    assert save_as(window, make, photo.name).read_bytes() == photo.read_bytes()
    assert "left as it is" in window.notice.message.text()


def test_results_and_leaks_are_listed(qtbot, launch, tmp_path, save_as):
    photos = paint_photos(tmp_path / "photos")
    shutil.copy(photos / "bars" / "bars-1.png", photos / "discs" / "leak.png")
    window = launch(photos)
    export = command(window.menus.file, "Results as CSV").trigger
    do(qtbot, window, "Home", "Ctrl+F")
    rows = json.loads(save_as(window, export, "results.json").read_text())
    assert [os.path.basename(row["path"]) for row in rows] == shown_names(window)
    assert [row["distance"] for row in rows] == window.state.results.ranking.distances.tolist()

    do(qtbot, window, "Ctrl+D")
    rows = json.loads(save_as(window, export, "leaks.json").read_text())
    assert [(row["group"], row["keeper"]) for row in rows] == [(1, True), (1, False)]


def test_the_destination_dialog_makes_folders_but_deletes_none(qtbot, window, tmp_path):
    (tmp_path / "place" / "precious").mkdir(parents=True)
    questions = []

    def note_a_question():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            questions.append(box.text())
            box.reject()

    def work_the_dialog():
        dialog = QApplication.activeModalWidget()
        try:
            dialog.setViewMode(QFileDialog.ViewMode.List)
            view = dialog.findChild(QListView, "listView")
            qtbot.waitUntil(lambda: view.model().rowCount(view.rootIndex()) == 1)
            view.setCurrentIndex(view.model().index(0, 0, view.rootIndex()))
            view.setFocus()
            QTimer.singleShot(0, note_a_question)
            qtbot.keyClick(view, Qt.Key.Key_Delete)
            dialog.findChild(QToolButton, "newFolderButton").click()
        finally:
            dialog.reject()

    QTimer.singleShot(0, work_the_dialog)
    assert ask_for_destination(window, "Copy", tmp_path / "place") is None
    assert questions == []
    assert sorted(os.listdir(tmp_path / "place")) == ["New Folder", "precious"]
