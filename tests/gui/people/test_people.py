from unittest.mock import patch

import pytest
from PySide6.QtWidgets import QApplication

from imagehash_app.gui.state import AppState
from tests.faces import save_portrait, stand_in_for_the_models
from tests.gui.driver import command, drop, settle, shown_names, urls
from tests.gui.keys import press, settle_edits


@pytest.fixture
def window(qtbot, launch, tmp_path, monkeypatch):
    stand_in_for_the_models(monkeypatch)
    for seed, who in enumerate([1, 1, 1, 2, 2, 3]):
        save_portrait(tmp_path / "photos" / f"{who}-{seed}.png", seed, who)
    window = launch(tmp_path / "photos", tmp_path / "library.db")
    window.workspace.show_view(window.workspace.views.indexOf(window.people.page))
    settle(qtbot, window)
    window.people.page.turn_on_button.click()
    qtbot.waitUntil(lambda: len(window.people.page.covers.covers) == 2, timeout=20_000)
    settle(qtbot, window)
    window.people.page.setFocus()
    return window


def shown(window):
    return [(cover.title, cover.note) for cover in window.people.page.covers.covers]


def do(qtbot, window, *keys):
    for key in keys:
        press(window, key)
        settle_edits(qtbot, window)


def name(qtbot, window, text):
    press(window, "N")
    dialog = QApplication.activeModalWidget()
    dialog.field.setText(text)
    verb = dialog.agree.text()
    dialog.agree.click()
    settle_edits(qtbot, window)
    with qtbot.waitActive(window):
        window.activateWindow()
    return verb


def test_naming_joining_and_undo_by_keyboard(qtbot, window):
    assert name(qtbot, window, "<b>Ann") == "Name"
    do(qtbot, window, "Right")
    assert name(qtbot, window, "<b>ann") == "Join"
    assert shown(window) == [("<b>Ann", "5 images")]
    do(qtbot, window, "Ctrl+Z")
    assert shown(window) == [("<b>Ann", "3 images"), ("Add a name", "2 images")]
    do(qtbot, window, "End", "H", "P")
    assert sorted(shown_names(window)) == ["1-0.png", "1-1.png", "1-2.png"]


def test_a_wrong_face_is_taken_out(qtbot, window):
    do(qtbot, window, "Return")
    assert len(shown(window)) == 3
    do(qtbot, window, "X")
    assert len(shown(window)) == 2
    do(qtbot, window, "Esc")
    assert [note for _, note in shown(window)] == ["2 images", "2 images"]


def test_a_key_pressed_twice_is_about_the_same_person(qtbot, window):
    name(qtbot, window, "Ann")
    do(qtbot, window, "Return")
    press(window, "X")
    do(qtbot, window, "Y")
    assert (window.people.page.title.text(), len(shown(window))) == ("Ann", 3)


def test_the_menu_says_that_faces_are_measured_before_it_starts(qtbot, window):
    for _ in ("off", "on"):
        command(window.menuBar(), "Find People").trigger()
        settle_edits(qtbot, window)
    box = QApplication.activeModalWidget()
    assert "Measure faces, on this computer" in box.text()
    assert not window.state.library.status().passes["people"].on
    next(each for each in box.buttons() if each.text() == "Find People").click()
    qtbot.waitUntil(lambda: window.state.library.status().passes["people"].on)


def test_a_face_in_the_viewer_and_a_dropped_picture_find_their_person(qtbot, window, tmp_path):
    grid = window.workspace.grid
    window.workspace.show_view(0)
    grid.select_id(int(grid.ids()[shown_names(window).index("2-3.png")]))
    window.viewing.open()
    qtbot.waitUntil(lambda: len(window.face_tags.tags) == 1)
    window.face_tags.tags[0].click()
    settle(qtbot, window)
    assert (sorted(shown_names(window)), grid.isVisible()) == (["2-3.png", "2-4.png"], True)
    do(qtbot, window, "Ctrl+Shift+L")
    drop(grid, urls(save_portrait(tmp_path / "new.png", 50, 3)))
    settle(qtbot, window)
    do(qtbot, window, "Alt+4")
    assert shown_names(window)[: len(window.state.results.good_ids)] == ["3-5.png"]
    grid.setFocus()
    do(qtbot, window, "End", "B", "Home", "B")  # Only the last to be marked is held in view.
    assert len(shown_names(window)) == 5
    with patch.object(AppState, "may_turn_to_subjects", True):
        window.state.set_words("png")
    assert window.state.search.by == "face"
