"""Drawing the grid's headings, and the one that stays at the top while its section scrolls."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QWidget

from imagehash_app.gui.grid.layout import GridLayout
from imagehash_app.gui.grid.sections import Heading, Sections
from imagehash_app.gui.widgets.basics import LEFT, heading_font

_SPACE = 8
_STUMP = 70
"""A note that is cut narrower than this says nothing."""


def heading_height(font: QFont) -> int:
    return QFontMetrics(font).height() + 10


class Headings:
    """The headings of one layout."""

    def __init__(self, sections: Sections, layout: GridLayout, font: QFont) -> None:
        self._sections, self.layout = sections, layout
        self._font, self._title_font = font, heading_font(font, "strong")

    def draw(self, painter: QPainter, palette: QPalette, top: int, bottom: int) -> None:
        """Those between two heights of the sheet, of which ``top`` is the painter's 0."""
        for band in self.layout.bands_between(top, bottom):
            self.draw_band(painter, palette, band, self.layout.heading_rect(band).top() - top)

    def draw_band(self, painter: QPainter, palette: QPalette, band: int, top: int) -> None:
        """Each heading runs from its first tile to the next heading."""
        layout, rows = self.layout, self.layout.rows_of(band)
        numbers = self._sections.numbers_between(rows.start, rows.stop)
        lefts = [layout.rect(int(self._sections.starts[number])).left() for number in numbers]
        for number, left, end in zip(numbers, lefts, [*lefts[1:], layout.width], strict=True):
            room = QRect(left + _SPACE, top + 1, end - left - _SPACE - 2, layout.heading_height)
            self._draw(painter, palette, room, self._sections.heading(number))

    def _draw(self, painter: QPainter, palette: QPalette, room: QRect, heading: Heading) -> None:
        metrics, cut = QFontMetrics(self._title_font), Qt.TextElideMode.ElideRight
        is_tight = heading.short_title and metrics.horizontalAdvance(heading.title) > room.width()
        title = metrics.elidedText(
            heading.short_title if is_tight else heading.title, cut, room.width()
        )
        painter.setFont(self._title_font)
        painter.setPen(palette.text().color())
        painter.drawText(room, LEFT, title)
        room.setLeft(room.left() + metrics.horizontalAdvance(title) + _SPACE)
        metrics, note = QFontMetrics(self._font), heading.note
        while " · " in note and metrics.horizontalAdvance(note) > room.width():
            note = note.rpartition(" · ")[0]  # Its last parts go whole.
        if note and room.width() >= min(metrics.horizontalAdvance(note), _STUMP):
            painter.setFont(self._font)
            painter.setPen(palette.placeholderText().color())
            painter.drawText(room, LEFT, metrics.elidedText(note, cut, room.width() + 1))


class PinnedHeading(QWidget):
    """Lies over the top of the viewport, once that has been scrolled."""

    def __init__(self, viewport: QWidget) -> None:
        super().__init__(viewport)
        self.shown: tuple[Headings, int] | None = None
        """With the number of the band."""
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # So it outlasts a scroll.
        self.hide()

    def follow(self, headings: Headings | None, top: int, width: int) -> None:
        """The next band's heading pushes it out."""
        self.setVisible(headings is not None and top > 0)
        if headings:
            layout, height = headings.layout, headings.layout.heading_height
            bands = layout.bands_between(top, top + height)
            offset = layout.heading_rect(bands[1]).top() - top - height if len(bands) > 1 else 0
            self.setGeometry(0, offset, width, height)
            if (headings, bands[0]) != self.shown:
                self.shown = headings, bands[0]
                self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            if self.shown:
                self.shown[0].draw_band(painter, self.palette(), self.shown[1], 0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click must not reach the tile that is hidden below."""
