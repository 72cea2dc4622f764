"""The Help menu, and its sheet of keys: those of the menus, the grid and the pages."""

from collections.abc import Iterator
from importlib.metadata import version

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QBoxLayout,
    QDialog,
    QFrame,
    QMenu,
    QMenuBar,
    QScrollArea,
    QWidget,
)

from imagehash_app.gui import desktop
from imagehash_app.gui.labels.suggestion_queue import KINDS
from imagehash_app.gui.menus import add_command
from imagehash_app.gui.runtime import log_file
from imagehash_app.gui.shell.manual import ManualDialog
from imagehash_app.gui.widgets.basics import Text, button, column, key_cap, row
from imagehash_app.gui.widgets.dialogs import fit_over_window, message_box
from imagehash_app.gui.widgets.keys import DELETE_CAP

Keys = list[tuple[str, list[str]]]
"""What is done, and the keys that do it."""

_ZOOMING: Keys = [
    ("Whole picture or 100%", ["Z"]),
    ("Zoom in, out", ["+", "-"]),
    ("Pan", ["Shift+Arrows"]),
    ("Show in file manager", ["F"]),
]
_PAGE_KEYS: dict[str, Keys] = {
    "In the grid": [
        ("Move", ["Arrows", "PgUp", "PgDown"]),
        ("First, last", ["Home", "End"]),
        ("Extend the selection", ["Shift+Arrows"]),
        ("Select or deselect", ["Ctrl+Space"]),
        ("Select nothing", ["Esc"]),
        ("Open in the viewer", ["Enter", "Space"]),
    ],
    "On the timeline's months": [
        ("Newer or older month", ["↑", "↓"]),
        ("Newer or older year", ["PgUp", "PgDown"]),
        ("Go to its first image", ["Enter"]),
    ],
    "In the sidebar": [
        ("A row’s commands", ["Menu"]),
        ("Rename, delete", ["F2", DELETE_CAP]),
    ],
    "In the search box": [("Go to the results", ["Enter", "↓"]), ("Clear the words", ["Esc"])],
    "In the viewer": [
        ("Previous, next picture", ["←", "→"]),
        ("Ten back, ten on", ["PgUp", "PgDown"]),
        ("First, last", ["Home", "End"]),
        ("Video frames", ["<", ">"]),
        ("Play a video", ["Enter"]),
        *_ZOOMING,
        ("Details", ["I"]),
        ("Select its text, copy that", ["Ctrl+A", "Ctrl+C"]),
        ("Slideshow", ["S"]),
        ("Leave full screen, close", ["Esc"]),
        ("Close", ["Space"]),
    ],
    "On the query": [
        ("Start or move a rectangle", ["Arrows"]),
        ("Resize it", ["Shift+Arrows"]),
        ("Use the whole picture", ["Esc"]),
    ],
    "While labelling": [
        ("Highlight a label", ["↑", "↓"]),
        ("Add it and close", ["Enter"]),
        ("Add it and stay", ["Tab"]),
        ("Remove it", [DELETE_CAP]),
    ],
    "Reviewing suggestions": [
        ("Accept, reject", ["Y", "N"]),
        ("Skip", ["S", "→"]),
        ("Bring back the last skipped", ["←"]),
        ("Switch queue", ["1", "2", "3"]),
        *((kind.title, [kind.key]) for kind in KINDS[1:]),
        ("Close", ["Esc"]),
    ],
    "Reviewing duplicates": [
        ("Duplicates, similar shots", ["1", "2"]),
        ("Open on similar shots", ["Ctrl+Shift+D"]),
        ("Previous, next group", ["↑", "↓"]),
        ("Previous, next file", ["←", "→"]),
        ("Make it the keeper", ["K"]),
        ("Protect its folder", ["P"]),
        ("Mark for the trash, or unmark", ["S"]),
        ("Mark, and move on", ["X"]),
        ("Mark all the others", ["O"]),
        *_ZOOMING,
        ("Show the difference", ["D"]),
        ("Dismiss the group", ["N"]),
        ("Move to trash", [DELETE_CAP]),
        ("Move all marked to trash", ["A"]),
        ("Close", ["Esc"]),
    ],
}
_COLUMNS = 3


def add_help(menu: QMenu, bar: QMenuBar) -> None:
    window = bar.window()
    add_command(menu, "&Manual", lambda: _show_manual(window))
    add_command(
        menu, "&Keyboard Shortcuts", lambda: ShortcutsDialog(window, all_keys(bar)).open(), "F1"
    )
    add_command(menu, "Show &Log", lambda: desktop.open_with_system(log_file().absolute()))
    add_command(menu, "&About ImageHash", lambda: _show_about(window))


def _show_manual(window: QWidget) -> None:
    """It stays open beside the window, so that its steps can be followed."""
    manual = window.findChild(ManualDialog) or ManualDialog(window)
    manual.show()
    manual.raise_()
    manual.activateWindow()


def _show_about(window: QWidget) -> None:
    message_box(
        window,
        "About",
        f"ImageHash {version('imagehash-app')}",
        "Find any photo, by example or by words. "
        "Your photos stay on this computer, and are never changed.\n\n"
        "Searches compare short binary codes, which are learned from your own library.\n\n"
        "Place names are from GeoNames (geonames.org), under the CC BY 4.0 licence.",
    ).open()


def commands(menu: QMenu | QMenuBar) -> Iterator[QAction]:
    """A menu's commands, including those of its sub-menus."""
    for action in menu.actions():
        if isinstance(submenu := action.menu(), QMenu):
            yield from commands(submenu)
        else:
            yield action


def all_keys(bar: QMenuBar) -> dict[str, Keys]:
    """Every key, grouped by where it works. Of a command's shortcuts, only the first."""
    menus = {
        f"{title.iconText()} menu": [
            (action.iconText().rstrip("…"), [_native(action.shortcut())])
            for action in commands(menu)
            if not action.shortcut().isEmpty()
        ]
        for title in bar.actions()
        if isinstance(menu := title.menu(), QMenu)
    }
    return {title: keys for title, keys in menus.items() if keys} | _PAGE_KEYS


def _native(keys: QKeySequence) -> str:
    return keys.toString(QKeySequence.SequenceFormat.NativeText)


class ShortcutsDialog(QDialog):
    def __init__(self, window: QWidget, groups: dict[str, Keys]) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Keyboard Shortcuts")
        sheet = QWidget()
        columns = [column(*part, None, spacing=22) for part in _dealt(groups)]
        row(*columns, on=sheet, margins=(20, 20, 16, 12), spacing=24)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setAccessibleName("Keyboard shortcuts")
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(sheet)
        close, foot = button("Close"), QFrame()
        close.clicked.connect(self.reject)
        foot.setObjectName("verdict")
        row(None, close, on=foot, margins=(16, 10, 16, 10))
        column(scroller, foot, on=self, stretch=scroller)
        scroller.setFocus()
        wanted = sheet.sizeHint() + QSize(60, foot.sizeHint().height())
        fit_over_window(self, wanted)


def _dealt(groups: dict[str, Keys]) -> list[list[QBoxLayout]]:
    """In order, into columns of about one length. A heading takes the room of two lines."""
    total, used = sum(len(keys) + 2 for keys in groups.values()), 0
    columns: list[list[QBoxLayout]] = [[] for _ in range(_COLUMNS)]
    for title, keys in groups.items():
        lines = len(keys) + 2
        columns[int((used + lines / 2) / total * _COLUMNS)].append(_group(title, keys))
        used += lines
    return columns


def _group(title: str, keys: Keys) -> QBoxLayout:
    lines = (row(Text(what), 12, None, *map(key_cap, caps), spacing=4) for what, caps in keys)
    return column(Text(title.upper(), "section"), 2, *lines, spacing=5)
