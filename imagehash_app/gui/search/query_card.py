"""The picture being searched for, or an invitation to give one."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette, QPen
from PySide6.QtWidgets import QWidget

from imagehash_app.gui.background.thumbnails import to_qimage
from imagehash_app.gui.resources import icon
from imagehash_app.gui.search.marks_panel import MarksPanel
from imagehash_app.gui.search.part_picker import KEYS_HINT, PartPicker
from imagehash_app.gui.widgets.basics import Text, button, column, icon_button, row
from imagehash_app.gui.widgets.picture import RADIUS
from imagehash_app.library.search.search import Query

_CHOOSE = "Choose a picture to search with"
_PICK = f"Drag to search for a part, or click to choose another picture.\n{KEYS_HINT}"


class QueryCard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.well = _Well()
        self.marks = MarksPanel()
        self.clear_button = icon_button("Take the picture out of the search", "close")
        heading = Text("SEARCH", "section")
        heading.setMinimumHeight(28)
        self.part_button = icon_button("Choose a part in a larger view", "crop")
        self.whole_button = button("Use the whole picture")
        self.whole_button.setToolTip("Esc")
        top = row(heading, None, self.part_button, self.clear_button, spacing=2)
        column(top, self.well, self.whole_button, self.marks, on=self, spacing=4)
        self.show_query(None)

    def show_query(self, query: Query | None) -> None:
        part = QRectF(*query.part) if query and query.part else None
        self.well.show_picture(to_qimage(query.whole.example.pixels) if query else None, part)
        self.well.setAccessibleDescription(query.name if query else "")
        self.well.setToolTip(_PICK if query else _CHOOSE)
        self.clear_button.setVisible(query is not None)
        self.part_button.setVisible(query is not None)
        self.whole_button.setVisible(part is not None)


class _Well(PartPicker):
    def __init__(self) -> None:
        super().__init__()
        self._icon = icon("image", QPalette.ColorRole.Highlight)
        self.setAccessibleName(_CHOOSE)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFixedHeight(156)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        palette, is_active = self.palette(), self.hasFocus() or self.underMouse()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            outline = QPen(palette.highlight() if is_active else palette.mid(), 1.5)
            if self.image is None:
                self._paint_invitation(painter)
                outline.setDashPattern([3, 3])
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
