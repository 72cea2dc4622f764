"""The picture being searched for, or an invitation to give one."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QPalette, QPen
from PySide6.QtWidgets import QAbstractButton, QWidget

from imagehash_app.gui.resources import icon
from imagehash_app.gui.widgets.basics import Text, column, icon_button, row
from imagehash_app.gui.widgets.marks_panel import MarksPanel
from imagehash_app.gui.widgets.picture import RADIUS, paint_picture


class QueryCard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.well = _Well()
        self.marks = MarksPanel()
        self.clear_button = icon_button("Clear the search", "close")
        heading = Text("SEARCH", "section")
        heading.setMinimumHeight(28)
        column(row(heading, None, self.clear_button), self.well, self.marks, on=self, spacing=4)
        self.show_query(None, "")

    def show_query(self, picture: QImage | None, name: str) -> None:
        self.well.image = picture
        self.well.setAccessibleDescription(name)
        self.well.update()
        self.clear_button.setVisible(picture is not None)


class _Well(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.image: QImage | None = None
        self._icon = icon("image", QPalette.ColorRole.Highlight)
        self.setAccessibleName("Choose a picture to search with")
        self.setToolTip("Choose a picture to search with")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFixedHeight(156)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, is_active = self.palette(), self.hasFocus() or self.underMouse()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            outline = QPen(palette.highlight() if is_active else palette.mid(), 1.5)
            if self.image is None:
                self._paint_invitation(painter)
                outline.setDashPattern([3, 3])
            else:
                paint_picture(painter, self, self.image)
            if self.image is None or is_active:
                painter.setPen(outline)
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), RADIUS, RADIUS)

    def _paint_invitation(self, painter: QPainter) -> None:
        middle, line = self.rect().center(), self.fontMetrics().height() + 3
        self._icon.paint(painter, QRect(middle.x() - 15, middle.y() - 40, 30, 30))
        lines = [
            ("Drop a picture here", self.palette().text()),
            ("or paste one, or click to open", self.palette().placeholderText()),
        ]
        for number, (text, brush) in enumerate(lines):
            painter.setPen(brush.color())
            place = QRect(0, middle.y() + number * line, self.width(), line)
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
