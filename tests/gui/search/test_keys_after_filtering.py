"""Going on from the filter bar to a search."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox

from imagehash_app.library.search.conditions import where
from tests.gui.driver import settle, shown_names
from tests.gui.keys import press


def click(window, widget):
    point = widget.mapTo(window, widget.rect().center())
    QTest.mouseClick(window.windowHandle(), Qt.MouseButton.LeftButton, pos=point)


def test_a_click_on_what_takes_no_text_gives_the_keys_to_the_grid(qtbot, window):
    bar, grid = window.filtering.bar, window.workspace.grid
    press(window, "Ctrl+L")
    qtbot.wait(1)
    for control in (
        bar.colour.findChild(QAbstractButton),
        bar.clear_button,
        bar.fields["orientation"],
    ):
        click(window, bar.fields["name"])
        assert window.focusWidget() is bar.fields["name"]
        click(window, control)
        if isinstance(control, QComboBox):
            control.hidePopup()
        assert window.focusWidget() is grid


def test_a_text_field_takes_pasted_text_and_passes_a_picture_on(qtbot, window, photos):
    clipboard = QGuiApplication.clipboard()
    clipboard.setText("discs")
    press(window, "Ctrl+L", "Ctrl+V", "Return")
    clipboard.setImage(QImage(str(photos / "discs" / "discs-2.png")))
    window.filtering.bar.fields["name"].setFocus()
    press(window, "Ctrl+V")
    clipboard.clear()
    settle(qtbot, window)
    assert (shown_names(window)[0], window.state.search.condition.value("name")) == (
        "discs-2.png",
        "discs",
    )


def test_find_similar_drops_what_found_the_tile_and_back_restores_it(qtbot, window):
    state, grid = window.state, window.workspace.grid
    state.set_condition(found_by := where(label="discs", name="-3", min_side=10))
    settle(qtbot, window)
    grid.select_id(int(grid.ids()[0]))
    press(window, "Ctrl+F")
    settle(qtbot, window)
    assert (state.search.condition, len(shown_names(window))) == (where(label="discs"), 6)
    assert "Back restores" in window.status.message.text()
    press(window, "Alt+Left")
    assert (state.search.query, state.search.condition) == (None, found_by)
