"""The examples that refine the search, as small thumbnails under the query."""

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QScrollArea, QWidget

from imagehash_app.gui.background.thumbnails import to_qimage
from imagehash_app.gui.grid.tile import draw_picture
from imagehash_app.gui.resources import icon
from imagehash_app.gui.widgets.badges import draw_mark
from imagehash_app.gui.widgets.basics import SMOOTH, Text, column, icon_button, row
from imagehash_app.gui.wording import as_text, plain_tooltip
from imagehash_app.library.search.search import Mark, Marks

_CHIP = 50
_PITCH = _CHIP + 1
_BADGE = 19
_LINES_SHOWN = 3


class MarksPanel(QWidget):
    removed = Signal(object)
    """The mark whose thumbnail was clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.chips: dict[Mark, _Chip] = {}
        self.add_button = icon_button("Add a picture to this search", "plus")
        self.clear_button = icon_button("Clear the marks", "close")
        self._hint = Text("Press G on a good result for more like it, B for less.", "muted", True)
        self._sheet = QWidget()
        self._scroller = QScrollArea()
        self._scroller.setAccessibleName("Good and bad examples")
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.setWidget(self._sheet)
        heading = row(
            Text("REFINE", "section"), None, self.clear_button, self.add_button, spacing=2
        )
        column(heading, self._hint, self._scroller, on=self, margins=(0, 6, 0, 0), spacing=4)
        self.hide()

    def show_marks(self, marks: Marks) -> None:
        for gone in self.chips.keys() - set(marks):
            self.chips[gone].hide()
            self.chips[gone].deleteLater()
        in_order = sorted(marks, key=lambda mark: not mark.good)
        self.chips = {mark: self.chips.get(mark) or self._add_chip(mark) for mark in in_order}
        self._hint.setHidden(bool(marks))
        self._scroller.setVisible(bool(marks))
        self.clear_button.setVisible(bool(marks))
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _add_chip(self, mark: Mark) -> "_Chip":
        chip = _Chip(mark, self._sheet)
        chip.clicked.connect(lambda: self.removed.emit(mark))
        chip.show()
        return chip

    def _arrange(self) -> None:
        width = self.width() - self._scroller.verticalScrollBar().sizeHint().width()
        columns = max(1, width // _PITCH)
        previous: QWidget = self.add_button
        for place, chip in enumerate(self.chips.values()):
            chip.move(place % columns * _PITCH, place // columns * _PITCH)
            self.setTabOrder(previous, chip)
            previous = chip
        lines = -(-len(self.chips) // columns)
        self._sheet.resize(columns * _PITCH, lines * _PITCH)
        self._scroller.setFixedHeight(min(lines, _LINES_SHOWN) * _PITCH)


class _Chip(QAbstractButton):
    def __init__(self, mark: Mark, parent: QWidget) -> None:
        super().__init__(parent)
        self._good, picture = mark.good, to_qimage(mark.query.whole.example.pixels)
        side = min(picture.width(), picture.height())
        middle = picture.copy(
            (picture.width() - side) // 2, (picture.height() - side) // 2, side, side
        )
        pixels = round(_CHIP * self.devicePixelRatioF())
        self._square = middle.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
        self._cross = icon("close", QPalette.ColorRole.Text)
        name = f"Remove the {'good' if mark.good else 'bad'} example {mark.query.name}"
        self.setAccessibleName(as_text(name))
        self.setToolTip(plain_tooltip(name))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFixedSize(_CHIP, _CHIP)

    def paintEvent(self, event: QPaintEvent) -> None:
        picture = self.rect().adjusted(0, 0, -4, -4)
        with QPainter(self) as painter:
            painter.setRenderHints(SMOOTH)
            is_active = self.underMouse() or self.hasFocus()
            painter.setOpacity(0.3 if is_active else 1)
            draw_picture(painter, self._square, QRectF(picture))
            painter.setOpacity(1)
            if is_active:
                self._cross.paint(painter, picture.adjusted(13, 13, -13, -13))
            corner = _CHIP - _BADGE - 1
            draw_mark(painter, self.palette(), QRect(corner, corner, _BADGE, _BADGE), self._good)
