import os
import shutil
import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from imagehash_app.gui import desktop
from imagehash_app.library.app_library import AppLibrary
from tests.gui.driver import A_MOMENT, settle
from tests.gui.keys import press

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

    do("Space")
    assert (page.name.text(), page.position.text()) == ("a.png", "1 of 3")
    assert page.facts.text().startswith("1,800 × 1,200")
    do("Z", "Shift+Right", "Shift+Down")
    framing = page.picture.framing
    assert framing.x > 0.5
    assert shades_on_screen(page.picture) == {0, 250}
    do("Right")
    assert page.picture.framing == framing
    assert shades_on_screen(page.picture) == {0, 249}

    do("Right", "Right")
    viewer.resize(viewer.width() + 31, viewer.height() - 40)
    assert (page.name.text(), page.position.text()) == ("c <b>.png", "3 of 3")
    assert (page.zoom_button.text(), page.remark.text()) == ("Zoom: 100%", "")
    assert shades_on_screen(page.picture) == {0, 248}
    do("F")
    do("Ctrl+Shift+E")
    assert revealed == [burst / "photos" / "c <b>.png"] * 2

    qtbot.mouseDClick(page.picture, Qt.MouseButton.LeftButton)
    assert page.zoom_button.text() == "Zoom: fit"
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
    press(window, "Shift+Right", "Space")
    assert len(grid.selected_ids()) == 1
    press(window, "Esc")
    assert grid.isVisible()
    assert window.state.search.query
    assert len(grid.selected_ids()) == 2

    window.workspace.inspector.similar_button.setFocus()
    press(window, "Space")
    assert not window.viewing.is_open()
