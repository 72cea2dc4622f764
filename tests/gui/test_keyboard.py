from collections import defaultdict

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QLabel, QWidget

from imagehash_app.gui.menus import add_command
from imagehash_app.gui.shortcuts import commands
from imagehash_app.gui.widgets.shortcuts_dialog import ShortcutsDialog
from tests.gui.driver import command
from tests.gui.keys import press


def is_nameless(widget):
    """A widget that hands its focus on is not a control itself."""
    if widget.focusPolicy() == Qt.FocusPolicy.NoFocus or widget.focusProxy():
        return False
    return not QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name).strip()


def ancestry(widget):
    name = type(widget).__name__
    return f"{ancestry(widget.parentWidget())} > {name}" if widget.parentWidget() else name


def test_every_control_has_a_name_and_every_shortcut_one_command(window):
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
