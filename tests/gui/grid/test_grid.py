"""Gestures on the grid. They act on ids alone, so no library is needed."""

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QDragEnterEvent, QPalette, QWheelEvent
from PySide6.QtWidgets import QApplication, QVBoxLayout, QWidget

from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.grid.gestures import ThumbnailGrid
from imagehash_app.gui.grid.view import MAX_TILE

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
IDS = np.arange(100, 152)


@pytest.fixture
def grid(qtbot):
    """Four columns, and a little over two lines in view."""
    loader = TileLoader()
    grid = ThumbnailGrid(loader)
    qtbot.addWidget(grid)
    grid.resize(780, 380)
    grid.set_tile_size(140)
    grid.show()
    grid.show_images(IDS, IDS - 100)
    yield grid
    loader.shutdown()


def heard(signal):
    payloads = []
    signal.connect(lambda *payload: payloads.append(payload[0] if payload else None))
    return payloads


def click(qtbot, grid, row, modifier=PLAIN):
    qtbot.mouseClick(grid.viewport(), LEFT, modifier, grid.tile_rect(row).center())
    return grid.selected_ids()


def in_view(grid, row):
    return grid.viewport().rect().contains(grid.tile_rect(row))


def turn_wheel(grid, notches, modifier=PLAIN):
    at, turn = QPointF(50, 50), QPoint(0, 120 * notches)
    no_button, no_phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(at, at, QPoint(), turn, no_button, modifier, no_phase, False)
    QApplication.sendEvent(grid.viewport(), event)


def test_clicks_select_as_in_a_file_manager(qtbot, grid):
    currents = heard(grid.current_changed)
    assert click(qtbot, grid, 1) == [101]
    assert click(qtbot, grid, 3, SHIFT) == [101, 102, 103]
    assert click(qtbot, grid, 0, SHIFT) == [100, 101]
    assert click(qtbot, grid, 5, CONTROL) == [100, 101, 105]
    assert click(qtbot, grid, 7, CONTROL | SHIFT) == [100, 101, 105, 106, 107]
    assert click(qtbot, grid, 6, CONTROL) == [100, 101, 105, 107]
    assert click(qtbot, grid, 5) == [105]
    assert grid.current_distance() == 5
    qtbot.mouseClick(grid.viewport(), LEFT, PLAIN, QPoint(3, 3))
    assert grid.selected_ids() == []
    assert currents == [101, 103, 100, 105, 107, 106, 105, None]


def test_a_band_selects_what_it_touches_and_scrolls_past_the_edge(qtbot, grid):
    qtbot.mousePress(grid.viewport(), LEFT, PLAIN, QPoint(3, 3))
    qtbot.mouseMove(grid.viewport(), grid.tile_rect(5).center())
    assert grid.selected_ids() == [100, 101, 104, 105]
    qtbot.mouseMove(grid.viewport(), QPoint(40, 1000))
    qtbot.waitUntil(lambda: grid.selected_ids() == IDS[::4].tolist())
    qtbot.mouseRelease(grid.viewport(), LEFT)


def test_keys_move_select_and_keep_the_current_tile_in_view(qtbot, grid):
    for key, modifier, current, selected in [
        (Key.Key_Down, PLAIN, 100, [100]),
        (Key.Key_Left, PLAIN, 100, [100]),
        (Key.Key_Right, PLAIN, 101, [101]),
        (Key.Key_Down, SHIFT, 105, [101, 102, 103, 104, 105]),
        (Key.Key_PageDown, PLAIN, 113, [113]),
        (Key.Key_Down, CONTROL, 117, [113]),
        (Key.Key_Space, CONTROL, 117, [113, 117]),
        (Key.Key_End, PLAIN, 151, [151]),
        (Key.Key_Up, PLAIN, 147, [147]),
        (Key.Key_Right, PLAIN, 148, [148]),
        (Key.Key_Down, PLAIN, 148, [148]),
        (Key.Key_A, CONTROL, 148, IDS.tolist()),
        (Key.Key_Home, PLAIN, 100, [100]),
    ]:
        qtbot.keyClick(grid, key, modifier)
        assert (grid.current_id(), grid.selected_ids()) == (current, selected)
        assert in_view(grid, current - 100)
    qtbot.keyClick(grid, Key.Key_Escape)
    assert grid.selected_ids() == []


def test_an_empty_grid_ignores_keys_and_shows_its_placeholder(qtbot, grid):
    grid.select_id(103)
    currents, activations = heard(grid.current_changed), heard(grid.activated)
    grid.show_images(np.empty(0, np.int64), keep_position=True)
    for key in (Key.Key_End, Key.Key_Down, Key.Key_Space, Key.Key_Return):
        qtbot.keyClick(grid, key)
    assert (currents, activations, grid.selected_ids()) == ([None], [], [])
    blank = grid.grab().toImage()
    grid.set_placeholder("No images", "Drop a folder here.")
    assert grid.grab().toImage() != blank


def test_enter_and_double_click_activate_ids_of_any_size(qtbot, grid):
    grid.show_images(IDS + 2**40)
    activations = heard(grid.activated)
    qtbot.mouseDClick(grid.viewport(), LEFT, PLAIN, grid.tile_rect(2).center())
    qtbot.keyClick(grid, Key.Key_Return)
    assert activations == [102 + 2**40] * 2


def test_the_context_menu_is_for_the_tile_or_the_selection_it_is_in(grid):
    def ask(target, reason, point):
        QApplication.sendEvent(target, QContextMenuEvent(reason, point, point))

    requests, reason = heard(grid.context_menu_requested), QContextMenuEvent.Reason
    ask(grid.viewport(), reason.Mouse, grid.tile_rect(2).center())
    assert grid.selected_ids() == [102]
    grid.select_all()
    ask(grid.viewport(), reason.Mouse, grid.tile_rect(5).center())
    assert (len(grid.selected_ids()), grid.current_id()) == (len(IDS), 105)
    ask(grid, reason.Keyboard, QPoint())
    assert len(requests) == 3
    assert requests[-1] == grid.viewport().mapToGlobal(grid.tile_rect(5).center())


def test_new_contents_keep_position_and_selection_only_when_asked(grid):
    grid.select_id(130)
    height, changes = grid.tile_rect(30).top(), heard(grid.selection_changed)
    grid.show_images(np.arange(80, 150), keep_position=True)
    assert (grid.selected_ids(), grid.current_id(), changes) == ([130], 130, [])
    assert grid.tile_rect(50).top() == height
    grid.show_images(IDS)
    assert (grid.selected_ids(), grid.current_id(), len(changes)) == ([], None, 1)
    assert in_view(grid, 0)


def test_the_wheel_glides_and_with_control_zooms(qtbot, grid):
    bar, sizes = grid.verticalScrollBar(), heard(grid.tile_size_changed)
    turn_wheel(grid, -100)
    assert bar.value() == 0
    qtbot.waitUntil(lambda: bar.value() == bar.maximum())
    for _ in range(2):
        turn_wheel(grid, 100, CONTROL)
    assert sizes == [MAX_TILE] == [grid.tile_size()]


def test_the_last_of_a_million_can_be_reached(qtbot, grid):
    grid.show_images(np.arange(1_000_000))
    qtbot.keyClick(grid, Key.Key_End)
    assert click(qtbot, grid, 999_998) == [999_998]
    assert in_view(grid, 999_999)


def test_tiles_follow_the_palette(grid):
    for name in ("#223344", "#eeddcc"):
        palette = grid.palette()
        palette.setColor(QPalette.ColorRole.AlternateBase, QColor(name))
        grid.setPalette(palette)
        assert grid.grab().toImage().pixelColor(grid.tile_rect(1).center()).name() == name


def test_drops_reach_the_window(qtbot, grid):
    class Window(QWidget):
        entered = False

        def dragEnterEvent(self, event):
            self.entered = True
            event.accept()

    window = Window(acceptDrops=True)
    qtbot.addWidget(window)
    QVBoxLayout(window).addWidget(grid)
    window.show()
    data = QMimeData()
    event = QDragEnterEvent(QPoint(20, 20), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
    QApplication.sendEvent(grid.viewport(), event)
    grid.setParent(None)
    assert window.entered
