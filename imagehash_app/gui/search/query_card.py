"""The picture being searched for. Without one it takes no room."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from imagehash_app.gui.background.thumbnails import to_qimage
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
        heading = Text("YOUR PICTURE", "section")
        heading.setMinimumHeight(28)
        self.part_button = icon_button("Choose a part in a larger view", "crop")
        self.whole_button = button("Use the whole picture")
        self.whole_button.setToolTip("Esc")
        top = row(heading, None, self.part_button, self.clear_button, spacing=2)
        self._picture = QWidget()
        column(top, self.well, self.whole_button, on=self._picture, spacing=4)
        column(self._picture, self.marks, on=self, spacing=4)
        self.show_query(None)

    def show_query(self, query: Query | None) -> None:
        part = QRectF(*query.part) if query and query.part else None
        self.well.show_picture(to_qimage(query.whole.example.pixels) if query else None, part)
        self.well.setAccessibleDescription(query.name if query else "")
        self._picture.setVisible(query is not None)
        self.whole_button.setVisible(part is not None)


class _Well(PartPicker):
    def __init__(self) -> None:
        super().__init__()
        self.setToolTip(_PICK)
        self.setAccessibleName(_CHOOSE)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFixedHeight(156)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hasFocus() or self.underMouse():
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(self.palette().highlight(), 1.5))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), RADIUS, RADIUS)
