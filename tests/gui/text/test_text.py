"""The line that matched, on its tile and in the viewer."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

from imagehash_app.gui.grid.tile import tooltip
from tests.gui.driver import search_words, settle, shown_names
from tests.library.reading import Scribe

TEXT = "Your ticket\n<b>Booking</b> 7731904\nPlatform nine"
LEFT, CTRL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def window(launch, qtbot, monkeypatch, tmp_path):
    scribe = Scribe(monkeypatch)
    scribe.write(tmp_path / "in/a.png", TEXT)
    scribe.write(tmp_path / "in/b.png", "")
    window = launch(tmp_path / "in", tmp_path / "library.db")
    window.passes.turn_on("text")
    qtbot.waitUntil(lambda: window.state.library.status().passes["text"].done == 2)
    settle(qtbot, window)
    search_words(qtbot, window, "31904")
    return window


def test_a_tile_shows_the_line_as_text_until_the_search_ends(window, qtbot):
    grid = window.workspace.grid
    assert shown_names(window) == ["a.png"]
    qtbot.waitUntil(
        lambda: grid._tile(0).line == "<b>Booking</b> 7731904" and bool(grid._tile(0).info)
    )
    assert "&lt;b&gt;Booking" in tooltip(grid._tile(0).info, None, line=grid._tile(0).line)
    search_words(qtbot, window, "png")
    assert [grid._tile(row).line for row in range(grid.count())] == ["", ""]


def test_the_viewer_lights_the_line_up_and_its_text_is_copied(window, qtbot):
    window.viewing.open()
    overlay, page = window.text_overlay, window.viewing.page
    qtbot.waitUntil(lambda: len(overlay.lines) == 3)
    assert overlay.lit == [overlay.lines[1]]
    assert page.details.facts["Text"].text() == TEXT
    places = [overlay.shape_of(line).boundingRect().center().toPoint() for line in overlay.lines]
    with_light = page.picture.grab().toImage()
    overlay.hide()
    without = page.picture.grab().toImage()
    overlay.show()
    assert [with_light.pixel(at) != without.pixel(at) for at in places] == [False, True, False]

    qtbot.mousePress(page.picture, LEFT, pos=places[1])
    qtbot.mouseMove(page.picture, places[2])
    qtbot.mouseRelease(page.picture, LEFT, pos=places[2])
    qtbot.keyClick(page, Qt.Key.Key_C, CTRL)
    assert QGuiApplication.clipboard().text() == TEXT.partition("\n")[2]
    qtbot.keyClick(page, Qt.Key.Key_A, CTRL)
    qtbot.keyClick(page, Qt.Key.Key_C, CTRL)
    assert QGuiApplication.clipboard().text() == TEXT
    qtbot.mouseClick(page.picture, LEFT, pos=QPoint(2, 2))
    assert not overlay.selected
    window.viewing.leave()
    qtbot.waitUntil(lambda: not overlay.lines)
