"""Commands on tiles, the look of the window, and a start on a real X server."""

import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAction, QDesktopServices, QGuiApplication, QTextDocument
from PySide6.QtWidgets import QLabel, QWidget

from imagehash_app.gui import desktop
from tests.gui.driver import command, paint, settle

START_AND_SEARCH = """
import sys
from imagehash_app.gui import app

def open_and_watch(*arguments, open_window=app.open_window):
    window = open_window(*arguments)
    def finish():
        if window.state.results.ranking and not window.grab().isNull():
            print(app.QApplication.platformName(), window.workspace.grid.current_distance())
            window.close()
    window.state.results_changed.connect(finish)
    return window

app.open_window = open_and_watch
sys.exit(app.main(sys.argv[1:]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="xcb is Linux's platform")
@pytest.mark.slow
def test_it_starts_searches_and_exits_on_xcb(indexed_photos, tmp_path):
    photos, library = indexed_photos
    arguments = [photos / "bars" / "bars-0.png", "--library", shutil.copy(library, tmp_path)]
    finished = subprocess.run(
        ["xvfb-run", "--auto-servernum", sys.executable, "-c", START_AND_SEARCH, *arguments],
        env={**os.environ, "QT_QPA_PLATFORM": "xcb"},
        capture_output=True,
        text=True,
        timeout=90,
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert "xcb 0" in finished.stdout


def test_an_odd_name_stays_text_and_reaches_the_desktop(qtbot, launch, tmp_path, monkeypatch):
    path = tmp_path / "photos" / "<i>&b" / "<b>50% #1.png"
    path.parent.mkdir(parents=True)
    paint("bars", 0).save(path)
    opened = []
    monkeypatch.setattr(
        QDesktopServices, "openUrl", lambda url: not opened.append(url.toLocalFile())
    )
    monkeypatch.setattr(desktop, "select_in_file_manager", lambda path: False)
    window = launch(tmp_path / "photos")
    qtbot.keyClick(window.workspace.grid, Qt.Key.Key_Home)
    for text in ("Open in Default Program", "Show in File Manager", "Copy Path"):
        command(window.menus.image, text).trigger()
        settle(qtbot, window)
    assert opened == [str(path), str(path.parent)]
    assert QGuiApplication.clipboard().text() == str(path)
    QGuiApplication.clipboard().clear()

    tooltip = QTextDocument()
    tooltip.setHtml(window.workspace.inspector.name.toolTip())
    assert tooltip.toPlainText() == path.name
    assert {label.textFormat() for label in window.findChildren(QLabel)} == {
        Qt.TextFormat.PlainText
    }

    path.unlink()
    command(window.menus.image, "Open in Default Program").trigger()
    settle(qtbot, window)
    assert "moved or deleted" in window.notice.message.text()


def test_controls_have_names_and_shortcuts_do_not_clash(launch):
    window = launch()
    controls = [
        w for w in window.findChildren(QWidget) if w.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    names = [QAccessible.queryAccessibleInterface(w).text(QAccessible.Text.Name) for w in controls]
    assert len(controls) > 10
    assert [control for control, name in zip(controls, names, strict=True) if not name] == []
    keys = [key.toString() for action in window.findChildren(QAction) for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 10


def test_the_appearance_reaches_the_grid(window):
    def lightness(appearance):
        window.view.choose_appearance(appearance)
        QGuiApplication.processEvents()
        return window.workspace.grid.viewport().grab().toImage().pixelColor(1, 1).lightness()

    assert lightness("dark") < 40
    assert lightness("light") > 240


def test_tab_walks_the_window_from_left_to_right(qtbot, window):
    workspace, visited = window.workspace, []
    window.passes.offer.dismiss_button.click()
    qtbot.keyClick(workspace.grid, Qt.Key.Key_Home)
    settle(qtbot, window)
    workspace.header.info_button.click()
    settle(qtbot, window)
    workspace.sidebar.add_button.setFocus()
    for _ in range(8):
        qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        visited.append(window.focusWidget())
    header, inspector = workspace.header, workspace.inspector
    assert visited == [
        workspace.sidebar.tree,
        *(header.box, header.method_button, header.size_slider, workspace.grid),
        *(inspector.similar_button, inspector.open_button, inspector.reveal_button),
    ]


def test_the_first_window_leaves_room_for_its_title_bar(launch):
    window = launch()
    assert window.height() + 30 <= window.screen().availableSize().height()
