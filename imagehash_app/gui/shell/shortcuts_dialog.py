"""The sheet of keyboard shortcuts."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QDialog, QFrame, QScrollArea, QWidget

from imagehash_app.gui.shell.shortcuts import Keys
from imagehash_app.gui.widgets.basics import Text, button, column, row
from imagehash_app.gui.widgets.controls import key_cap

_COLUMNS = 3


class ShortcutsDialog(QDialog):
    def __init__(self, window: QWidget, groups: dict[str, Keys]) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Keyboard Shortcuts")
        sheet = QWidget()
        columns = [column(*part, None, spacing=22) for part in _dealt(groups)]
        row(*columns, on=sheet, margins=(24, 20, 24, 12), spacing=40)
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
        self.resize(wanted.boundedTo(window.size() * 0.92))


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
