"""Tagging, undoing, and labels from and to files."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from imagehash_app.errors import LibraryError
from imagehash_app.gui.labels.import_question import ImportQuestion
from imagehash_app.gui.labels.sources import SourcesDialog
from imagehash_app.gui.undo import alternate
from imagehash_app.library.app_library import AppLibrary
from tests.gui.driver import command, hold_the_job_lane
from tests.gui.keys import labels_by_name, press, settle_edits

_Key = Qt.Key


def open_popup(qtbot, window, *moves):
    window.workspace.grid.setFocus()
    press(window, *moves, "L")
    qtbot.waitUntil(lambda: not window.state.reader.is_busy())
    assert window.labelling.popup.isVisible()
    return window.labelling.popup


def enter(qtbot, popup, text, key):
    qtbot.keyClicks(popup.field, text)
    qtbot.keyClick(popup.field, key)


def listed(popup):
    return [(choice.label, choice.held) for choice in popup.choices.shown]


def test_several_labels_are_added_completed_repeated_and_undone(qtbot, window):
    library, undo = window.state.library, window.undo_stack.undo_action
    before = labels_by_name(library)
    popup = open_popup(qtbot, window, "Home", "Shift+Right")
    assert listed(popup) == [("bars", 2), ("discs", 0)]
    enter(qtbot, popup, "R&D <b>", _Key.Key_Tab)
    assert undo.text() == "&Undo Add “R&&D <b>”"
    enter(qtbot, popup, "DI", _Key.Key_Return)
    assert not popup.isVisible()
    qtbot.waitUntil(window.isActiveWindow)
    press(window, "End", "Shift+L")
    settle_edits(qtbot, window)
    both = {"R&D <b>", "discs"}
    after = before | {"bars-0": both | {"bars"}, "bars-1": both | {"bars"}, "discs-5": both}
    assert labels_by_name(library) == after
    assert window.workspace.inspector.facts["Labels"].text().count("R&D <b>") == 1

    press(window, "Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    settle_edits(qtbot, window)
    assert labels_by_name(library) == before
    assert not undo.isEnabled()
    press(window, *["Ctrl+Shift+Z"] * 3)
    settle_edits(qtbot, window)
    assert labels_by_name(library) == after


def test_labels_of_part_of_the_selection_are_removed_spread_and_reset(qtbot, window):
    library = window.state.library
    popup = open_popup(qtbot, window, "Home", "Shift+End")
    assert listed(popup) == [("bars", 6), ("discs", 6)]
    qtbot.keyClick(popup.field, _Key.Key_Down)
    qtbot.keyClick(popup.field, _Key.Key_Delete)
    second = popup.choices.visualItemRect(popup.choices.topLevelItem(1)).center()
    qtbot.mouseClick(popup.choices.viewport(), Qt.MouseButton.LeftButton, pos=second)
    qtbot.waitUntil(lambda: listed(popup) == [("bars", 0), ("discs", 12)])
    qtbot.keyClick(popup.field, _Key.Key_Escape)
    assert not popup.isVisible()
    settle_edits(qtbot, window)
    assert library.labels.counts() == {"discs": 12}
    command(window.menus.image, "Reset").trigger()
    settle_edits(qtbot, window)
    assert library.labels.counts() == {"bars": 6, "discs": 6}


@pytest.mark.parametrize("way_out", ["close", "another library"])
def test_waiting_edits_are_written_in_order_before_the_library_closes(
    qtbot, window, tmp_path, way_out
):
    path, release = window.state.library.path, threading.Event()
    hold_the_job_lane(window)
    popup = open_popup(qtbot, window, "Home")
    window.state.edits.submit(release.wait, lambda _: None)
    for label in ("one", "two", "three"):
        enter(qtbot, popup, label, _Key.Key_Tab)
    popup.close()
    window.undo_stack.undo()
    (timer := threading.Timer(0.2, release.set)).start()
    if way_out != "close":
        window.libraries.open(tmp_path / "other.db")
        qtbot.waitUntil(lambda: window.state.library.path != path)
        assert not window.undo_stack.undo_action.isEnabled()
        assert not window.undo_stack.redo_action.isEnabled()
    window.close()
    timer.join()
    with AppLibrary(path) as library:
        assert labels_by_name(library)["bars-0"] == {"bars", "one", "two"}


def test_a_change_that_fails_is_reported_and_stays_where_it_truly_is(qtbot, window):
    stack, written, faults = window.undo_stack, [], [LibraryError("The disk is full.")] * 2

    def erase():
        if faults:
            raise faults.pop()
        written.pop()

    stack.perform("Erase", erase, lambda _: alternate(print, print))
    settle_edits(qtbot, window)
    assert window.notice.message.text() == "The disk is full."
    assert not stack.undo_action.isEnabled()
    stack.perform("Write", lambda: written.append(1), lambda _: alternate(erase, print))
    stack.undo()
    settle_edits(qtbot, window)
    assert (written, stack.undo_action.text()) == ([1], "&Undo Write")
    stack.undo()
    settle_edits(qtbot, window)
    assert (written, stack.redo_action.text()) == ([], "&Redo Write")


def test_a_csv_goes_in_with_its_strays_listed_and_comes_out(qtbot, window, tmp_path, monkeypatch):
    source, target = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("path,label\nbars/bars-0.png,red\nlost.png,red\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(source), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(target), ""))
    command(window.menus.labels, "Import CSV").trigger()
    command(window.menus.labels, "Export CSV").trigger()
    settle_edits(qtbot, window)
    assert 'bars-0.png","red"' in target.read_text()
    rows = window.label_sources.unmatched.table.model()
    assert (rows.rowCount(), rows.index(0, 0).data()) == (1, "lost.png")
    assert rows.index(0, 2).data().startswith("Line 3: ")
    window.undo_stack.undo()
    settle_edits(qtbot, window)
    assert "red" not in window.state.overview.labels


def test_an_ambiguous_file_is_asked_about(qtbot, window, photos, tmp_path, monkeypatch):
    (source := tmp_path / "in.csv").write_text("id,label,class\nbars-0,red,green\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(source), ""))
    command(window.menus.labels, "Import CSV").trigger()
    settle_edits(qtbot, window)
    question = window.findChild(ImportQuestion)
    assert not question.import_button.isEnabled()
    assert not window.undo_stack.undo_action.isEnabled()
    question.fields["label_column"].setCurrentText("3: class")
    question.import_button.click()
    settle_edits(qtbot, window)
    assert window.state.library.labels.of(photos / "bars" / "bars-0.png") == ["green"]


def test_label_sources_are_changed_and_changed_back(qtbot, window):
    command(window.menus.labels, "Label Sources").trigger()
    settle_edits(qtbot, window)
    dialog = window.findChild(SourcesDialog)
    dialog.depth_choice.setCurrentText("No labels from folders")
    dialog.apply_button.click()
    settle_edits(qtbot, window)
    assert window.state.overview.labels == {}
    window.undo_stack.undo()
    settle_edits(qtbot, window)
    assert window.state.overview.labels == {"bars": 6, "discs": 6}
