"""Every key of the window: the menus' own, and those that the grid and the pages handle."""

from collections.abc import Iterator

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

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
        ("Open in the default program", ["Enter"]),
    ],
    "In the viewer": [
        ("Previous, next picture", ["←", "→"]),
        ("Ten back, ten on", ["PgUp", "PgDown"]),
        ("First, last", ["Home", "End"]),
        *_ZOOMING,
        ("Close", ["Space", "Esc"]),
    ],
    "In the tray": [("Search with it", ["Enter"]), ("Take it out", ["Del"])],
    "On the query": [
        ("Start or move a rectangle", ["Arrows"]),
        ("Resize it", ["Shift+Arrows"]),
        ("Use the whole picture", ["Esc"]),
    ],
    "While labelling": [
        ("Highlight a label", ["↑", "↓"]),
        ("Add it and close", ["Enter"]),
        ("Add it and stay", ["Tab"]),
        ("Remove it", ["Del"]),
    ],
    "Reviewing suggestions": [
        ("Accept, reject", ["Y", "N"]),
        ("Skip", ["S", "→"]),
        ("Bring back the last skipped", ["←"]),
        ("Switch queue", ["1", "2"]),
        ("Close", ["Esc"]),
    ],
    "Reviewing duplicates": [
        ("Previous, next group", ["↑", "↓"]),
        ("Previous, next file", ["←", "→"]),
        ("Keep, spare, protect", ["K", "S", "P"]),
        *_ZOOMING,
        ("Show the difference", ["D"]),
        ("Not duplicates", ["N"]),
        ("Move to trash", ["Del"]),
        ("Trash all exact duplicates", ["A"]),
        ("Close", ["Esc"]),
    ],
}


def commands(menu: QMenu | QMenuBar) -> Iterator[QAction]:
    """Those of its sub-menus too."""
    for action in menu.actions():
        if isinstance(submenu := action.menu(), QMenu):
            yield from commands(submenu)
        else:
            yield action


def all_keys(bar: QMenuBar) -> dict[str, Keys]:
    """By where they work. A command's first shortcut is its usual one on this system."""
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
