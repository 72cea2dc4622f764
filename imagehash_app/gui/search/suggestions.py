"""The list under the search box, which completes a word with the library's own names."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem

from imagehash_app.gui.resources import icon
from imagehash_app.gui.search.chips import SYMBOLS
from imagehash_app.gui.widgets.basics import RIGHT
from imagehash_app.gui.wording import as_text
from imagehash_app.library.search.fields import FIELDS
from imagehash_app.library.search.sentences.suggestions import Completion

_WIDEST = 420
_Key = Qt.Key


class SuggestionList(QTreeWidget):
    """It lies over the window and never takes the focus, so the typing goes on."""

    taken = Signal(str)
    """The whole sentence."""

    def __init__(self, box: QLineEdit) -> None:
        super().__init__()
        self._box = box
        self.completions: Sequence[Completion] = ()
        self.setAccessibleName("Suggestions")
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.clicked.connect(lambda index: self._take(index.row()))
        self.setParent(box.window())
        self.hide()
        box.installEventFilter(self)

    def show_completions(self, completions: Sequence[Completion]) -> None:
        self.completions = completions
        self.clear()
        for each in completions:
            note = f"{FIELDS[each.field].title} · {each.images:,}"
            item = QTreeWidgetItem(self, [as_text(each.words), note])
            item.setIcon(0, icon(SYMBOLS.get(each.field, "filter")))
            item.setTextAlignment(1, RIGHT)
            item.setForeground(1, self.palette().placeholderText())
        box, height = self._box, self.sizeHintForRow(0) * len(completions) + 2 * self.frameWidth()
        self.move(box.mapTo(box.window(), QPoint(0, box.height() + 3)))
        self.resize(min(box.width(), _WIDEST), max(height, 0))
        self.setVisible(bool(completions) and box.hasFocus())
        self.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._box and self.isVisible():
            if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
                return self._press(event.key())
            if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Resize):
                self.hide()
        return super().eventFilter(watched, event)

    def _press(self, key: int) -> bool:
        """Whether the key was for the list."""
        row = self.currentIndex().row()
        if key in (_Key.Key_Down, _Key.Key_Up):
            row = min(row + (1 if key == _Key.Key_Down else -1), len(self.completions) - 1)
            self.setCurrentIndex(self.model().index(row, 0))
        elif key in (_Key.Key_Return, _Key.Key_Enter, _Key.Key_Tab) and row >= 0:
            self._take(row)
        elif key == _Key.Key_Escape:
            self.hide()
        else:
            return False
        return True

    def _take(self, row: int) -> None:
        self.hide()
        self.taken.emit(self.completions[row].sentence)
