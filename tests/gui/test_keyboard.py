import re
from collections import defaultdict

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QAbstractButton, QLabel, QMenu, QWidget

from imagehash_app.gui.menus import add_command
from imagehash_app.gui.shell.help import ShortcutsDialog, commands
from imagehash_app.library.search.conditions import where
from tests.gui.driver import command, settle
from tests.gui.keys import press, settle_edits


def is_nameless(widget):
    """A widget that hands its focus on is not a control itself."""
    takes_focus = widget.focusPolicy() != Qt.FocusPolicy.NoFocus and not widget.focusProxy()
    is_button = isinstance(widget, QAbstractButton) and not widget.isHidden()
    if not takes_focus and not is_button:
        return False
    return not QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name).strip()


def ancestry(widget):
    name = type(widget).__name__
    return f"{ancestry(widget.parentWidget())} > {name}" if widget.parentWidget() else name


def test_every_control_has_a_name_and_every_shortcut_one_command(window):
    press(window, "Home", "L", "Esc")
    window.preferring.ask()
    command(window.menus.help, "Keyboard").trigger()
    assert [ancestry(each) for each in window.findChildren(QWidget) if is_nameless(each)] == []

    owners = defaultdict(list)
    for action in set(commands(window.menuBar())):
        for keys in action.shortcuts():
            owners[keys.toString()].append(action.text())
    assert owners["Ctrl+,"] == ["Pre&ferences…"]
    assert {keys: texts for keys, texts in owners.items() if len(texts) > 1} == {}


def test_help_lists_the_menus_as_they_are(launch):
    window = launch()
    add_command(window.menus.view, "Stand on &End…", print, "F7")
    press(window, "F1")
    texts = [label.text() for label in window.findChild(ShortcutsDialog).findChildren(QLabel)]
    assert texts[texts.index("Stand on End") + 1] == "F7"
    assert {"View Full Size", "Whole picture or 100%"} <= set(texts)


def test_help_names_a_command_apart_from_its_state(qtbot, window):
    press(window, "Home", "T", "F1")
    settle_edits(qtbot, window)
    assert window.undo_stack.undo_action.text() == "&Undo Add to Favourites"
    texts = [label.text() for label in window.findChild(ShortcutsDialog).findChildren(QLabel)]
    assert texts[texts.index("Ctrl+Z") - 1] == "Undo"
    assert texts[texts.index("Ctrl+E") - 1] == "Export Results"


def test_the_menus_have_about_sixty_entries_and_none_twice(window):
    tops = [entry for title in window.menuBar().actions() for entry in title.menu().actions()]
    assert sum(each.isVisible() and not each.isSeparator() for each in tops) <= 64
    assert len(every := list(commands(window.menuBar()))) == len(set(every))


def test_no_two_commands_of_a_menu_share_a_mnemonic(window):
    for menu in (window.menuBar(), *window.menuBar().findChildren(QMenu)):
        letters = re.findall("&(.)", " ".join(each.text().lower() for each in menu.actions()))
        assert len(letters) == len(set(letters)), menu.accessibleName()


def test_commands_rest_while_their_part_of_the_window_is_out_of_sight(qtbot, window):
    of_picture = {"Find Similar", "Copy Path", "More Like", "Label Selection", "Search for Copies"}
    of_grid = {"Select All", "Larger Thumbnails", "Sidebar", "Filters", "Back"}

    def enabled_after(*keys):
        for key in keys:
            press(window, key)
            settle_edits(qtbot, window)
        names = of_picture | of_grid | {"Clear Marks"}
        return {name for name in names if command(window.menuBar(), name).isEnabled()}

    assert enabled_after("Home", "Ctrl+F") == of_picture | of_grid
    assert enabled_after("Space") == of_picture
    assert enabled_after("Ctrl+D") == set()
    assert enabled_after("Esc") == of_picture | of_grid


def test_duplicates_can_be_exported_while_the_grid_is_empty(qtbot, window):
    window.state.set_condition(where(name="no such name"))
    settle(qtbot, window)
    export = command(window.menus.file, "Results as CSV")
    assert not export.isEnabled()
    press(window, "Ctrl+D")
    assert export.isEnabled()


def test_a_folder_that_holds_everything_has_no_rest_to_be_compared_with(window, photos):
    compare = command(window.menus.folder, "Compare with the Rest")
    window.state.set_condition(where(folder=photos))
    assert not compare.isEnabled()
    window.state.set_condition(where(folder=photos / "bars"))
    assert compare.isEnabled()
