"""Small parts that the panels share. Every label here shows its text as plain text."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QToolButton,
    QWidget,
)

from imagehash_app.gui.resources import icon
from imagehash_app.gui.wording import as_text, plain_tooltip

Margins = tuple[int, int, int, int]
Part = QWidget | QLayout | int | None
"""In a row or a column, a number is a gap and None is a spring."""

_TYPE_SCALE = {"hero": 2.1, "title": 1.2, "strong": 1.0, "section": 0.85}


class Text(QLabel):
    """``kind`` is "muted" or one of the headings in the type scale."""

    def __init__(self, text: str = "", kind: str = "", wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        self.setProperty("kind", kind)
        if kind in _TYPE_SCALE:
            self.setFont(heading_font(self.font(), kind))

    def setText(self, text: str) -> None:
        super().setText(as_text(text))


class ElidedText(Text):
    """One line that gives way in the middle, and shows itself whole in a tooltip."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self.text()) + 2, metrics.height())

    def setText(self, text: str) -> None:
        super().setText(text.replace("\n", " "))
        self.setToolTip(plain_tooltip(text) if text else "")

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideMiddle, self.width()
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def heading_font(base: QFont, kind: str) -> QFont:
    font = QFont(base)
    font.setPointSizeF(base.pointSizeF() * _TYPE_SCALE[kind])
    font.setWeight(QFont.Weight.DemiBold)
    return font


def button(text: str, icon_name: str = "", primary: bool = False) -> QPushButton:
    # Qt sets an icon hard against the text.
    pushed = QPushButton(f" {text}" if icon_name else text)
    pushed.setAccessibleName(text.rstrip("…"))
    pushed.setProperty("primary", primary)
    pushed.setAutoDefault(True)  # Return presses the focused button, as Space does.
    pushed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon_name:
        role = QPalette.ColorRole.HighlightedText if primary else QPalette.ColorRole.Text
        pushed.setIcon(icon(icon_name, role))
    return pushed


def icon_button(name: str, icon_name: str) -> QToolButton:
    tool = QToolButton()
    tool.setIcon(icon(icon_name))
    tool.setAccessibleName(name)
    tool.setToolTip(name)
    return tool


def row(
    *parts: Part,
    on: QWidget | None = None,
    margins: Margins = (0, 0, 0, 0),
    spacing: int = 8,
    stretch: Part = None,
) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, on, margins, spacing, stretch)


def column(
    *parts: Part,
    on: QWidget | None = None,
    margins: Margins = (0, 0, 0, 0),
    spacing: int = 0,
    stretch: Part = None,
) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, on, margins, spacing, stretch)


def _box(
    direction: QBoxLayout.Direction,
    parts: tuple[Part, ...],
    on: QWidget | None,
    margins: Margins,
    spacing: int,
    stretch: Part,
) -> QBoxLayout:
    box = QBoxLayout(direction, on)
    box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, int):
            box.addSpacing(part)
        elif isinstance(part, QLayout):
            box.addLayout(part, part is stretch)
        else:
            box.addWidget(part, part is stretch)
    return box
