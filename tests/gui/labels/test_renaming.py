from PySide6.QtWidgets import QMessageBox

from imagehash_app.gui.widgets.naming import NameDialog
from imagehash_app.library.search.conditions import where
from tests.gui.driver import choose_in_row_menu
from tests.gui.keys import press, settle_edits


def answer(qtbot, window, name):
    dialog = next(each for each in window.findChildren(NameDialog) if each.isVisible())
    dialog.field.setText(name)
    verb = dialog.agree.text()
    dialog.agree.click()
    settle_edits(qtbot, window)
    return verb


def test_a_label_is_renamed_merged_and_deleted_from_the_sidebar(qtbot, window):
    state, tree = window.state, window.workspace.sidebar.tree
    tree.setCurrentItem(tree.items[where(label="bars")])
    tree.setFocus()
    press(window, "F2")
    assert answer(qtbot, window, "<b>stripes") == "Rename"
    assert (state.search.condition.value("label"), window.workspace.grid.count()) == (
        "<b>stripes",
        6,
    )
    for step, shown in ((window.undo_stack.undo, "bars"), (window.undo_stack.redo, "<b>stripes")):
        step()
        settle_edits(qtbot, window)
        assert state.search.condition.value("label") == shown

    choose_in_row_menu(window, "Merge Label")
    assert answer(qtbot, window, "DISCS") == "Merge"
    assert state.overview.labels == {"discs": 12}

    choose_in_row_menu(window, "Delete Label")
    box = window.findChild(QMessageBox)
    assert "12 images" in box.informativeText()
    next(each for each in box.buttons() if each.text() == "Delete").click()
    settle_edits(qtbot, window)
    assert (state.overview.labels, window.workspace.grid.count()) == ({}, 12)

    for _ in range(3):
        window.undo_stack.undo()
    settle_edits(qtbot, window)
    assert state.overview.labels == {"bars": 6, "discs": 6}
