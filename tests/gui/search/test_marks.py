"""More like this, less like that."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

from imagehash_app.gui import marks
from tests.gui.driver import command, drop, settle, shown_names, urls


def marked(window):
    return {mark.query.name: mark.good for mark in window.state.search.marks}


def search(qtbot, window, *paths):
    drop(window, urls(*paths))
    settle(qtbot, window)
    return shown_names(window)


def press(qtbot, window, row, key):
    grid = window.workspace.grid
    grid.setFocus()
    grid.select_id(int(grid.ids()[row]))
    qtbot.keyClick(grid, key)


def test_keys_mark_and_unmark_and_the_grid_follows(qtbot, window, photos):
    assert not command(window.menus.image, "More Like").isEnabled()
    plain = search(qtbot, window, photos / "bars" / "bars-0.png")
    grid, good, bad = window.workspace.grid, plain[-1], plain[1]
    press(qtbot, window, 0, "b")
    settle(qtbot, window)
    assert not marked(window)
    assert "searching with" in window.status.message.text()

    press(qtbot, window, -1, "g")
    press(qtbot, window, 1, "b")  # Before the first mark has been read.
    settle(qtbot, window)
    assert marked(window) == {good: True, bad: False}
    assert shown_names(window)[:3] == [plain[0], bad, good]  # The last one marked holds still.
    assert "1 good and 1 bad" in window.workspace.header.subtitle.text()

    qtbot.keyClick(grid, "b")
    settle(qtbot, window)
    assert marked(window) == {good: True}

    qtbot.keyClick(grid, "b")
    press(qtbot, window, 3, "g")
    settle(qtbot, window)
    assert bad not in shown_names(window)

    command(window.menus.image, "Clear Marks").trigger()
    settle(qtbot, window)
    assert shown_names(window) == plain


def test_a_tile_button_marks_and_a_thumbnail_unmarks(qtbot, window, photos):
    plain = search(qtbot, window, photos / "bars" / "bars-0.png")
    grid, panel = window.workspace.grid, window.workspace.sidebar.query_card.marks
    button = grid.mark_button(1, good=False)

    def click_once_loaded():
        qtbot.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=button.center())
        settle(qtbot, window)
        assert marked(window) == {plain[1]: False}

    qtbot.waitUntil(click_once_loaded)
    (chip,) = panel.chips.values()
    assert chip.accessibleName() == f"Remove the bad example {plain[1]}"
    qtbot.mouseClick(chip, Qt.MouseButton.LeftButton)
    settle(qtbot, window)
    assert not panel.chips
    assert shown_names(window) == plain


def test_several_pictures_make_one_search(qtbot, window, photos, tmp_path, monkeypatch):
    bars, discs = (sorted((photos / kind).iterdir()) for kind in ("bars", "discs"))
    (broken := tmp_path / "broken.jpg").write_text("not a picture")
    shown = search(qtbot, window, broken, bars[0], discs[0], bars[0])
    assert shown[:2] == ["bars-0.png", "discs-0.png"]
    assert marked(window) == {"discs-0.png": True}
    assert window.notice.isVisible()
    assert "broken.jpg" in window.notice.message.text()

    panel = window.workspace.sidebar.query_card.marks
    drop(panel, urls(discs[1], discs[0]))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([str(discs[2])], ""))
    panel.add_button.click()
    QGuiApplication.clipboard().setMimeData(urls(discs[3]))
    command(window.menus.edit, "Paste and Add").trigger()
    QGuiApplication.clipboard().clear()
    settle(qtbot, window)
    assert set(shown_names(window)[1:5]) == set(marked(window)) == {p.name for p in discs[:4]}

    assert search(qtbot, window, bars[1])[0] == "bars-1.png"
    assert not marked(window)


@pytest.mark.parametrize("text", ["Less Like", "Find Similar"])
def test_too_many_examples_are_refused(qtbot, window, photos, monkeypatch, text):
    monkeypatch.setattr(marks, "MAX_MARKS", 3)
    plain = search(qtbot, window, photos / "bars" / "bars-0.png")
    window.workspace.grid.select_all()
    command(window.menus.image, text).trigger()
    settle(qtbot, window)
    assert "up to 3 examples" in window.notice.message.text()
    assert shown_names(window) == plain


def test_a_distance_means_one_thing_and_is_shown_only_in_order(qtbot, window, photos):
    plain = search(qtbot, window, photos / "bars" / "bars-0.png")
    grid, code = window.workspace.grid, window.workspace.inspector.code
    press(qtbot, window, -1, "g")
    settle(qtbot, window)
    for image_id, distance in window.state.results.ranking.distances_by_id().items():
        grid.select_id(image_id)
        settle(qtbot, window)
        assert (grid.current_distance(), code.squares.differs.sum()) == (None, distance)
    press(qtbot, window, 3, "b")
    press(qtbot, window, 3, "b")
    settle(qtbot, window)
    press(qtbot, window, 1, "g")  # The last mark goes, and its tile back to its own place.
    settle(qtbot, window)
    assert (marked(window), shown_names(window)) == ({}, plain)
    assert grid.current_distance() is not None
