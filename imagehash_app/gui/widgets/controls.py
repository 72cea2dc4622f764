"""Parts for pages that are worked by keyboard."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QButtonGroup, QFrame, QPushButton, QWidget

from imagehash_app.gui.widgets.basics import Text, button, row


def key_cap(key: str) -> Text:
    cap = Text(key, "key")
    cap.setAlignment(Qt.AlignmentFlag.AlignCenter)
    font = cap.font()
    font.setPointSizeF(font.pointSizeF() * 0.85)
    cap.setFont(font)
    cap.setFixedHeight(cap.fontMetrics().height() + 4)
    return cap


def key_hint(key: str, meaning: str) -> QBoxLayout:
    return row(key_cap(key), Text(meaning, "muted"), spacing=5)


def key_button(text: str, key: str, primary: bool = False) -> QPushButton:
    """A button that shows its key. Handling the key is left to its page."""
    pushed = button(text, primary=primary)
    pushed.setProperty("keyed", True)
    pushed.setAccessibleDescription(f"Key: {key}")
    row(None, key_cap(key), on=pushed, margins=(12, 10, 10, 10))
    return pushed


def segmented(group: QButtonGroup, titles: Iterable[str], style_name: str) -> QFrame:
    """A row of buttons of which one is down. They join ``group``, numbered from 0."""
    switch = QFrame()
    switch.setObjectName(style_name)
    for number, title in enumerate(titles):
        choice = button(title)
        choice.setCheckable(True)
        group.addButton(choice, number)
    row(*group.buttons(), on=switch, margins=(3, 3, 3, 3), spacing=2)
    return switch


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet selects on. Qt does not notice by itself."""
    widget.setProperty(name, value)
    widget.style().polish(widget)
    widget.update()
