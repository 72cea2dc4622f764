"""The filter bar's controls. Each has a ``value``, which is None when it lets everything pass."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QListView

from imagehash_app.gui.wording import as_text

_TYPING_PAUSE_MILLISECONDS = 350


class EntryBox(QLineEdit):
    """Typed text. ``parse`` raises ``ValueError`` for what ``advice`` should correct."""

    chosen = Signal()

    def __init__(
        self, name: str, placeholder: str, parse: Callable[[str], Any] = str, advice: str = ""
    ) -> None:
        super().__init__()
        self._parse = parse
        self.setAccessibleName(name)
        self.setToolTip(f"{name}. {advice}" if advice else name)
        self.setPlaceholderText(placeholder)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self.chosen)
        self.textEdited.connect(lambda: self._pause.start())
        self.editingFinished.connect(self._finish)

    def fit(self, longest: str) -> None:
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(longest) + 22)

    def value(self) -> Any:
        text = self.text().strip()
        return self._parse(text) if text else None

    def show_value(self, value: object) -> None:
        self._pause.stop()
        self.setText("" if value is None else str(value))

    def _finish(self) -> None:
        if self._pause.isActive():
            self._pause.stop()
            self.chosen.emit()


class ChoiceBox(QComboBox):
    chosen = Signal()

    def __init__(self, name: str, anything: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setView(QListView())  # The style sheet does not reach the rows of the usual one.
        self.view().setAccessibleName(name)
        self.setMaxVisibleItems(16)
        self.addItem(anything)
        self.activated.connect(self.chosen)

    def offer(self, titles: Mapping[Any, str]) -> None:
        """The chosen value stays on offer, since it is still in force."""
        chosen = self.value()
        while self.count() > 1:
            self.removeItem(1)
        for value, title in titles.items():
            self.addItem(as_text(title), value)
        self.show_value(chosen)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        self.view().setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)

    def value(self) -> Any:
        return self.currentData()

    def show_value(self, value: object) -> None:
        if value is not None and self.findData(value) < 0:
            self.addItem(as_text(str(value)), value)
        self.setCurrentIndex(0 if value is None else self.findData(value))
