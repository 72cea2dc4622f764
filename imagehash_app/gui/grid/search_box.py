"""The search box: words, searched for as they are typed."""

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QLineEdit

from imagehash_app.gui.widgets.basics import icon_button, key_cap, row

SHORTCUT = QKeySequence("Ctrl+K")
_PAUSE_MILLISECONDS = 300
_ICON_ROOM = 26
_Key = Qt.Key


class SearchBox(QLineEdit):
    asked = Signal(str)
    """The words, once the typing pauses."""
    entered = Signal()
    left = Signal()
    """The user is done with the box, and wants the results."""
    picture_pasted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Search by words")
        self.setAcceptDrops(False)  # The window takes drops, as pictures.
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._ask)
        self._cap = key_cap(SHORTCUT.toString(QKeySequence.SequenceFormat.NativeText))
        self.clear_button = icon_button("Clear the words", "close")
        self.clear_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.clear_button.setCursor(Qt.CursorShape.ArrowCursor)
        self.clear_button.clicked.connect(self._erase)
        self.picture_button = icon_button("Search with a picture (Ctrl+O)", "image")
        self.picture_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.picture_button.setCursor(Qt.CursorShape.ArrowCursor)
        glass = icon_button("Search", "search")
        glass.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        glass.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        row(
            glass,
            None,
            self._cap,
            self.clear_button,
            self.picture_button,
            on=self,
            margins=(5, 0, 7, 0),
            spacing=4,
        )
        self.textEdited.connect(lambda: self._pause.start())
        self.textChanged.connect(self._show_ornaments)
        self._show_ornaments()

    def words(self) -> str:
        return " ".join(self.text().split())

    def show_words(self, words: str) -> None:
        self._pause.stop()
        if words != self.words():
            self.setText(words)

    def is_being_typed_in(self) -> bool:
        return self._pause.isActive()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if QKeySequence(event.keyCombination()) == SHORTCUT:
                return False  # On Linux it would delete the rest of the line.
            if event.key() == _Key.Key_Escape:
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == _Key.Key_Escape and self.text():
            self._erase()
        elif event.key() in (_Key.Key_Escape, _Key.Key_Return, _Key.Key_Enter, _Key.Key_Down):
            self._ask()
            self.left.emit()
        elif event.matches(QKeySequence.StandardKey.Paste) and clipboard_holds_pictures():
            self._ask()
            self.picture_pasted.emit()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._show_ornaments()
        self.entered.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._show_ornaments()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show_ornaments()

    def _ask(self) -> None:
        self._pause.stop()
        self.asked.emit(self.words())

    def _erase(self) -> None:
        self.clear()
        self._ask()

    def _show_ornaments(self) -> None:
        self.clear_button.setVisible(bool(self.text()))
        key = self._cap.sizeHint().width() + 8
        words = self.fontMetrics().horizontalAdvance(self.placeholderText())
        has_room = words + key + 3 * _ICON_ROOM <= self.width()
        shows_key = has_room and not self.text() and not self.hasFocus()
        self._cap.setVisible(shows_key)
        right = key if shows_key else _ICON_ROOM if self.text() else 0
        self.setTextMargins(_ICON_ROOM, 0, right + _ICON_ROOM, 0)


def clipboard_holds_pictures() -> bool:
    mime = QGuiApplication.clipboard().mimeData()
    return bool(mime and (mime.hasImage() or any(url.isLocalFile() for url in mime.urls())))
