"""Commands act on the list that the user has turned to, be it the grid or the tray."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from tests.gui.driver import shown_names
from tests.gui.keys import labels_by_name, press, settle_edits


def do(qtbot, window, *keys):
    for key in keys:
        press(window, key)
        settle_edits(qtbot, window)


@pytest.fixture
def names(qtbot, window):
    """Of the tray's three images. The second was clicked there, after the grid's last tile."""
    do(qtbot, window, "Home", "Shift+Right", "Shift+Right", "T", "End")
    strip = window.collecting.tray.strip
    qtbot.waitUntil(lambda: strip.count() == 3)
    place = strip.visualItemRect(strip.item(1)).center()
    qtbot.mouseClick(strip.viewport(), Qt.MouseButton.LeftButton, pos=place)
    settle_edits(qtbot, window)
    return shown_names(window)[:3]


def test_the_inspector_viewer_and_search_follow_the_tray(qtbot, window, names):
    strip, grid = window.collecting.tray.strip, window.workspace.grid
    assert window.workspace.inspector.name.text() == names[1]
    assert not grid.has_selection()
    do(qtbot, window, "Space", "Right", "Right")
    assert window.viewing.is_open()
    do(qtbot, window, "Esc")
    assert strip.hasFocus()
    assert window.workspace.inspector.name.text() == names[2]
    do(qtbot, window, "Ctrl+F")
    assert window.state.search.query.name == names[2]
    assert grid.hasFocus()
    assert not strip.has_selection()


def test_labels_and_the_context_menu_follow_the_tray(qtbot, window, names):
    strip = window.collecting.tray.strip
    place = strip.visualItemRect(strip.item(0)).center()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, strip.mapToGlobal(place))
    QApplication.sendEvent(strip.viewport(), event)
    assert window.menus.image.isVisible()
    window.menus.image.hide()
    window.labelling.show_popup()
    window.labelling.popup.added.emit("kept")
    settle_edits(qtbot, window)
    labelled = labels_by_name(window.state.library)
    assert [f"{name}.png" for name, labels in labelled.items() if "kept" in labels] == names[:1]


def test_a_hidden_tray_gives_the_commands_back(qtbot, window, names):
    do(qtbot, window, "Ctrl+T")
    assert window.workspace.inspector.name.text() == shown_names(window)[-1]
