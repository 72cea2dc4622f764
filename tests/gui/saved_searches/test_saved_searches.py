"""Saving the search on screen, and coming back to it."""

import shutil

import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QApplication

from imagehash_app.gui.marks import OfferedPicture
from imagehash_app.gui.models import model_offer
from imagehash_app.gui.widgets.naming import NameDialog
from imagehash_app.library.search.conditions import ANYTHING, where
from imagehash_app.records import SUBJECT
from tests.gui.driver import command, paint, shown_names
from tests.gui.keys import press, settle_edits


def name_it(qtbot, window, name):
    dialog = next(each for each in window.findChildren(NameDialog) if each.isVisible())
    offered = dialog.field.text(), dialog.agree.text()
    dialog.field.setText(name)
    dialog.agree.click()
    with qtbot.waitActive(window):
        window.activateWindow()
    settle_edits(qtbot, window)
    return offered


def names(window):
    return [row.name for row in window.saving.section.rows]


def row_of(window):
    section = window.saving.section
    return window.workspace.sidebar.tree.item_of(section, section.rows[0].key)


def choose(qtbot, window, item):
    window.workspace.sidebar.tree.setCurrentItem(item)
    settle_edits(qtbot, window)


def test_a_part_of_pasted_pixels_is_saved_with_its_marks_and_filters(qtbot, window):
    state, tree = window.state, window.workspace.sidebar.tree
    press(window, "Ctrl+S")
    assert "and then save" in window.status.message.text()
    state.set_condition(filters := where(label="discs", min_side=10))
    window.querying.search_for(OfferedPicture(paint("discs", 40), "Pasted picture"))
    settle_edits(qtbot, window)
    window.parts.pick(part := QRectF(0.25, 0, 0.5, 0.75))
    settle_edits(qtbot, window)
    window.marking.mark_selection(good=True)
    settle_edits(qtbot, window)
    found = shown_names(window)
    press(window, "Ctrl+S")
    assert name_it(qtbot, window, "<b>R&D") == ("Like part of Pasted picture", "Save")
    assert (names(window), tree.currentItem()) == (["<b>R&D"], row_of(window))

    choose(qtbot, window, tree.items[ANYTHING])
    assert (state.search.query, len(shown_names(window))) == (None, 12)
    choose(qtbot, window, row_of(window))
    assert (shown_names(window), state.search.condition, QRectF(*state.search.query.part)) == (
        found,
        filters,
        part,
    )
    assert (len(state.search.marks), tree.currentItem()) == (1, row_of(window))
    state.set_condition(where(label="bars"))
    assert tree.currentItem() is tree.items[where(label="bars")]
    press(window, "Ctrl+S")
    assert name_it(qtbot, window, "Another") == ("<b>R&D", "Replace")


def test_update_rename_and_delete_are_undone_and_a_lost_scope_is_told(qtbot, window):
    state, tree = window.state, window.workspace.sidebar.tree
    state.set_condition(where(label="bars", name="-1"))
    press(window, "Ctrl+S")
    name_it(qtbot, window, "Ones")
    state.set_condition(where(name="-2"))
    window.saving.section.menu_requested.emit(window.saving.section.rows[0].key, window.pos())
    menu = QApplication.activePopupWidget()
    command(menu, "Update").trigger()
    menu.close()
    settle_edits(qtbot, window)
    assert state.library.searches.all()[0].condition == where(name="-2")
    qtbot.keyClick(tree, Qt.Key.Key_F2)
    name_it(qtbot, window, "Twos")
    qtbot.keyClick(tree, Qt.Key.Key_Delete)
    for listed in ([], ["Twos"], ["Ones"]):
        settle_edits(qtbot, window)
        assert names(window) == listed
        window.undo_stack.undo()
    settle_edits(qtbot, window)
    choose(qtbot, window, row_of(window))
    assert shown_names(window) == ["bars-1.png"]

    state.library.labels.delete("bars")
    state.refresh()
    choose(qtbot, window, tree.items[ANYTHING])
    choose(qtbot, window, row_of(window))
    assert sorted(shown_names(window)) == ["bars-1.png", "discs-1.png"]
    assert window.notice.isVisible()
    assert "The label “bars” is no longer in this library" in window.notice.message.text()


def test_each_library_reopens_where_it_was_left(qtbot, launch, window, indexed_photos, tmp_path):
    state, grid, path = window.state, window.workspace.grid, window.state.library.path
    infos = state.library.images.info(range(1, 12))
    state.library.collections.add("Most", [info.path for info in infos])
    state.refresh()
    settle_edits(qtbot, window)
    paint("bars", 41).save(query := tmp_path / "query.png")
    state.set_condition(filters := where(collection="Most", min_side=10))
    state.change(order="size")
    window.querying.search_for(OfferedPicture(query, query.name))
    settle_edits(qtbot, window)
    query.unlink()
    press(window, "Ctrl+S")
    name_it(qtbot, window, "Bars")
    window.workspace.header.size_slider.setValue(384)
    grid.select_id(int(grid.ids()[7]))
    grid.scroll_to_id(int(grid.ids()[4]))

    def place(window):
        grid, state = window.workspace.grid, window.state
        return (
            shown_names(window),
            grid.first_visible_id(),
            grid.current_id(),
            state.search.condition,
        )

    left = place(window)
    assert left[1] is not None
    window.libraries.open(shutil.copy(indexed_photos[1], tmp_path / "other.db"))
    settle_edits(qtbot, window)
    assert (state.search.query, state.search.condition) == (None, ANYTHING)
    window.libraries.open(path)
    settle_edits(qtbot, window)
    assert place(window) == left
    window.close()

    again = launch(library=path)
    assert (place(again), again.state.search.order) == (left, "size")
    assert again.state.search.condition == filters
    assert again.workspace.sidebar.tree.currentItem() is row_of(again)
    again.close()
    asked = launch(indexed_photos[0] / "discs" / "discs-0.png", path)
    assert (asked.state.search.query.name, asked.state.search.condition) == (
        "discs-0.png",
        ANYTHING,
    )


def test_reopening_returns_to_the_timeline_and_fetches_no_model(qtbot, launch, window, monkeypatch):
    monkeypatch.setattr(model_offer, "provide", lambda *_, **__: pytest.fail("It downloads."))
    grid, path = window.workspace.grid, window.state.library.path
    window.workspace.header.size_slider.setValue(384)
    grid.scroll_to_id(int(grid.ids()[6]))
    top = grid.first_visible_id()
    window.close()
    again = launch(library=path)
    assert again.workspace.grid.first_visible_id() == top is not None
    again.state.set_mode(SUBJECT)
    again.state.set_words("discs")
    again.close()
    last = launch(library=path)
    assert (last.workspace.header.box.text(), len(shown_names(last))) == ("discs", 6)
    assert last.state.pass_jobs.is_idle() and last.state.subjects is None
