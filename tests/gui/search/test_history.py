import gc
import weakref
from dataclasses import replace

from PIL import Image
from PySide6.QtCore import QRectF, Qt
from PySide6.QtTest import QTest

from imagehash_app.gui.marks import OfferedPicture
from imagehash_app.gui.search import history as trail
from imagehash_app.gui.search.history import Trail
from imagehash_app.library.search.conditions import ANYTHING, where
from imagehash_app.library.search.search import Query, Search
from imagehash_app.records import Example
from tests.gui.driver import paint, settle, shown_names
from tests.gui.keys import press


def browsing(**filters):
    return Search(condition=where(**filters))


def way_back(steps):
    requests = []
    while steps.can_move(-1):
        requests.append(steps.move(-1).search)
    return requests


def test_back_and_forward_restore_the_whole_search(qtbot, window):
    state, workspace = window.state, window.workspace
    grid, tree, header = workspace.grid, workspace.sidebar.tree, workspace.header

    def view():
        settle(qtbot, window)
        chosen = tree.currentItem().text(0), window.filtering.bar.fields["name"].text()
        return state.search, shown_names(window), header.title.text(), chosen

    assert not header.back_button.isEnabled()
    grid.select_id(tile := int(grid.ids()[7]))
    views = [view()]
    for act in (
        lambda: window.querying.search_for(OfferedPicture(paint("bars", 1), "first")),
        lambda: window.parts.pick(QRectF(0, 0, 0.6, 0.6)),
        lambda: window.marking.add([OfferedPicture(paint("discs", 50), "good")]),
        lambda: state.set_condition(where(name="s-1")),
        lambda: tree.setCurrentItem(tree.items[where(label="bars")]),
        lambda: press(window, "Alt+3"),
    ):
        act()
        views.append(view())
    for expected in views[-2::-1]:
        press(window, "Alt+Left")
        assert view() == expected
    assert grid.current_id() == tile and not header.back_button.isEnabled()
    for expected in views[1:]:
        header.forward_button.click()
        assert view() == expected

    over_a_row = tree.viewport().mapTo(window, tree.visualItemRect(tree.items[ANYTHING]).center())
    QTest.mouseClick(window.windowHandle(), Qt.MouseButton.BackButton, pos=over_a_row)
    assert view() == views[-2]
    window.querying.clear()
    assert not header.forward_button.isEnabled()


def test_history_outlives_a_label_but_not_its_library(qtbot, window, tmp_path):
    state, header = window.state, window.workspace.header
    for label in ("bars", "discs"):
        state.set_condition(where(label=label, name="1"))
    settle(qtbot, window)
    state.overview = replace(state.overview, labels={"discs": 6})
    press(window, "Alt+Left")
    assert state.search.condition == where(name="1") and header.forward_button.isEnabled()

    window.libraries.open(tmp_path / "other.db")
    settle(qtbot, window)
    assert not header.back_button.isEnabled() and not header.forward_button.isEnabled()
    assert window.filtering.bar.fields["name"].text() == ""


def test_typing_is_one_step_and_clearing_another():
    steps = Trail(browsing())
    for name in ("a", "ab", "abc", None):
        steps.record(browsing(name=name))
    assert way_back(steps) == [browsing(name="abc"), browsing()]


def test_old_steps_give_way(monkeypatch):
    steps = Trail(browsing())
    for number in range(trail.MOST_STEPS + 20):
        steps.record(browsing(label=str(number)))
    assert len(way_back(steps)) == trail.MOST_STEPS - 1

    monkeypatch.setattr(trail, "MOST_BYTES", 3500)
    held = weakref.WeakSet()
    for _ in range(10):
        held.add(query := Query(Example(Image.new("RGB", (1, 1))), "", bytes(1000)))
        steps.record(Search(query=query))
    gc.collect(1)
    assert len(held) == 3
