import os
import shutil
import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QApplication

from imagehash_app.gui import desktop
from imagehash_app.gui.menus import add_command
from imagehash_app.gui.resources import icon
from imagehash_app.library.app_library import AppLibrary
from tests.gui.driver import A_MOMENT, settle
from tests.gui.keys import press, settle_edits

SIZES = {"a.png": (1800, 1200), "b.png": (1800, 1200), "c <b>.png": (1300, 2000)}


def stripes(size, shade):
    """One pixel wide, so that any scaling shows."""
    pixels = np.zeros((size[1], size[0]), np.uint8)
    pixels[:, ::2] = shade
    return Image.fromarray(pixels)


@pytest.fixture(scope="module")
def burst(tmp_path_factory):
    folder = tmp_path_factory.mktemp("burst")
    (photos := folder / "photos").mkdir()
    for number, (name, size) in enumerate(SIZES.items()):
        stripes(size, 250 - number).save(photos / name)
        os.utime(photos / name, (A_MOMENT - number,) * 2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(folder / "home"))
        with AppLibrary(folder / "library.db") as library:
            library.index(photos)
    return folder


@pytest.fixture
def viewer(launch, burst, tmp_path):
    return launch(library=shutil.copy(burst / "library.db", tmp_path / "library.db"))


def shades_on_screen(picture):
    screen = picture.grab().toImage()
    return {screen.pixelColor(x, 100).red() for x in range(100, 140)}


def test_a_burst_is_compared_at_true_size(qtbot, viewer, burst, monkeypatch):
    page, grid, revealed = viewer.viewing.page, viewer.workspace.grid, []
    monkeypatch.setattr(desktop, "select_in_file_manager", lambda path: not revealed.append(path))

    def do(*keys):
        press(viewer, *keys)
        settle(qtbot, viewer)

    viewer.resize(1024, 700)
    do("Space")
    assert (page.title.text(), page.position.text()) == ("a.png", "1 of 3")
    do("Z", "Shift+Right", "Shift+Down")
    framing = page.picture.framing
    assert framing.x > 0.5
    assert shades_on_screen(page.picture) == {0, 250}
    do("Right")
    assert page.picture.framing == framing
    assert shades_on_screen(page.picture) == {0, 249}

    do("Right", "Right")
    viewer.resize(viewer.width() + 31, viewer.height() - 40)
    assert (page.title.text(), page.position.text()) == ("c <b>.png", "3 of 3")
    assert (page.zoom_button.text(), page.remark.text()) == ("100%", "")
    assert shades_on_screen(page.picture) == {0, 248}
    do("F")
    do("Ctrl+Shift+E")
    assert revealed == [burst / "photos" / "c <b>.png"] * 2

    qtbot.mouseDClick(page.picture, Qt.MouseButton.LeftButton)
    assert (page.zoom_button.text(), page.picture.framing.zoom) == ("", 1)
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Space, Qt.KeyboardModifier(0), " ", True)
    QApplication.sendEvent(page, held)
    assert page.isVisible()
    do("Space")
    assert grid.hasFocus()
    assert grid.selected_ids() == [grid.ids()[2]]
    assert page.picture.image.isNull()


def test_the_thumbnail_stands_in_and_a_reduction_is_named(qtbot, window, monkeypatch):
    page, release = window.viewing.page, threading.Event()

    def slow_and_small(image_id, side, time):
        assert release.wait(10)
        return Image.new("RGB", (40, 30))

    monkeypatch.setattr(window.state.library.images, "preview", slow_and_small)
    press(window, "Space")
    qtbot.waitUntil(lambda: not page.picture.image.isNull())
    assert page.remark.text() == "Loading…"
    release.set()
    settle(qtbot, window)
    assert "Only 40 × 30" in page.remark.text()


def test_a_glance_keeps_the_selection_and_the_search(qtbot, window):
    grid = window.workspace.grid
    press(window, "Home", "Space", "Ctrl+F")
    settle(qtbot, window)
    assert window.state.search.query
    assert grid.hasFocus()
    press(window, "Home", "Shift+Right", "Space")
    assert len(grid.selected_ids()) == 1
    press(window, "Esc")
    assert grid.isVisible()
    assert window.state.search.query
    assert len(grid.selected_ids()) == 2

    press(window, "Ctrl+I")
    settle(qtbot, window)
    window.workspace.inspector.similar_button.setFocus()
    press(window, "Space")
    assert not window.viewing.is_open()


def test_it_opens_on_a_double_click_or_enter_and_is_dark_in_the_light_theme(qtbot, window):
    page, grid = window.viewing.page, window.workspace.grid
    window.view.choose_appearance("light")
    qtbot.mouseDClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=grid.tile_rect(1).center())
    assert page.isVisible() and page.position.text() == "2 of 12"
    press(window, "Esc", "Right", "Return", "I")
    settle(qtbot, window)
    assert page.details.isVisible() and page.details.name.text() == "bars-2.png"
    assert page.details.facts["Dimensions"].text() == "120 × 90"
    for part in (page.bar, page.picture, page.details, window.status, window.menuBar()):
        assert window.grab().toImage().pixelColor(part.mapTo(window, QPoint(1, 1))).value() < 40

    strip = page.neighbours
    assert not any(strip.thumbnails[grid.ids()[at]].isNull() for at in strip.places())
    qtbot.mouseClick(strip, Qt.MouseButton.LeftButton, pos=strip.cell(5).center().toPoint())
    assert page.position.text() == "6 of 12"
    press(window, "Esc")
    assert window.status.grab().toImage().pixelColor(1, 3).value() > 200


def test_full_screen_is_the_picture_alone_and_keeps_the_shortcuts(qtbot, window):
    page, heard = window.viewing.page, []
    add_command(window.menus.view, "Listen", lambda: heard.append(1), "F7")
    window.setMinimumSize(1, 1)  # Its own least width may be more than the tests' screen has.
    page.fader.idle.setInterval(1)
    page.fader.fading.setDuration(1)
    press(window, "Home", "Return", "F11")
    controls = (page.bar, page.foot, page.picture.next_button, window.menuBar(), window.status)
    qtbot.waitUntil(lambda: not any(each.isVisible() for each in controls))
    assert page.picture.size() == window.size()
    press(window, "F7")
    window.state.informed.emit("Hidden.")
    assert heard == [1] and page.picture.news.isVisible()
    press(window, "Tab")
    assert page.back_button.hasFocus()
    press(window, "Esc")
    assert page.isVisible() and not window.isFullScreen()
    assert all(each.isVisible() for each in controls)

    page.setFocus()
    press(window, "F11", "Space")
    assert not window.isFullScreen() and window.menuBar().isVisible()
    press(window, "F11", "Return")
    assert page.is_bare
    press(window, "Esc", "F7")
    assert window.isFullScreen() and window.menuBar().isVisible() and not page.isVisible()
    assert heard == [1, 1]


def test_a_slideshow_waits_for_a_menu_and_stops_at_the_end(qtbot, window):
    page, timer = window.viewing.page, window.viewing.slideshow.timer
    press(window, "End", "Return", "S")
    assert page.is_bare and page.position.text() == "1 of 12"
    press(window, "Space")
    assert page.isVisible() and not timer.isActive()
    press(window, "S")
    window.menus.image.popup(window.pos())
    timer.timeout.emit()
    assert page.position.text() == "1 of 12"
    window.menus.image.close()
    timer.setInterval(1)
    qtbot.waitUntil(lambda: not page.slideshow_button.isChecked())
    assert page.position.text() == "12 of 12"


def test_the_next_picture_is_there_at_once_and_an_edit_decodes_nothing(qtbot, viewer):
    page = viewer.viewing.page
    press(viewer, "Home", "Return")
    settle(qtbot, viewer)
    press(viewer, "Right")
    assert (page.title.text(), page.remark.text()) == ("b.png", "")
    shown = page.picture.image.cacheKey()
    assert page.picture.image.width() > 384
    viewer.labelling.show_popup()
    viewer.labelling.popup.added.emit("kept")
    settle_edits(qtbot, viewer)
    viewer.labelling.popup.close()
    assert page.details.facts["Labels"].text() == "kept"
    assert page.picture.image.cacheKey() == shown


def test_commands_get_buttons_and_their_keys(qtbot, window):
    page, heard = window.viewing.page, []
    keys = [*"012345", "H", ".", "Del"]
    for action in window.findChildren(QAction):
        if action.shortcut().toString() in keys:
            action.setShortcuts([])
    menu = window.menus.image
    actions = [add_command(menu, "&Act…", lambda key=key: heard.append(key), key) for key in keys]
    (liked := actions[-2]).setIcon(icon("heart"))
    liked.setCheckable(True)
    page.add_actions([liked])
    press(window, "Home", "Return", *keys)
    button = [each for each in page.bar.children() if each.objectName() == "action"][-1]
    assert heard == keys and button.isChecked()
    assert (button.accessibleName(), button.toolTip()) == ("Act", "Act (.)")
    button.click()
    assert not liked.isChecked()


def test_when_its_picture_leaves_the_list_it_shows_the_next(window):
    page, grid = window.viewing.page, window.workspace.grid
    ids = grid.ids()
    press(window, "Home", "Return", "Right", "Right")
    grid.show_images(np.delete(ids, 2), keep_position=True)
    assert (grid.selected_ids(), page.position.text()) == ([ids[3]], "3 of 11")
    grid.show_images(ids[:2], keep_position=True)
    assert (grid.selected_ids(), page.position.text()) == ([ids[1]], "2 of 2")
    grid.show_images(ids[:0], keep_position=True)
    assert not page.isVisible()
