"""The text in the viewer. Lines that matched are lit up, and any can be selected and copied."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
)
from PySide6.QtWidgets import QWidget

from imagehash_app.gui.state import AppState
from imagehash_app.gui.viewer.page import ViewerPage
from imagehash_app.gui.widgets.basics import faded
from imagehash_app.gui.wording import as_text, counted
from imagehash_app.records import ImageInfo, Line

_LIT, _SELECTED = QColor(255, 196, 0), QColor(40, 120, 255)
_Type, _Key = QEvent.Type, QKeySequence.StandardKey


class TextOverlay(QWidget):
    """It lets the mouse through, and watches the picture's events: a drag that starts on a line
    selects, and any other pans."""

    def __init__(self, state: AppState, page: ViewerPage) -> None:
        super().__init__(page.picture)
        self._state, self._page, self._stage = state, page, page.picture
        self._shown: object = None
        self.lines: Sequence[Line] = ()
        self.lit: Sequence[Line] = ()
        self.selected: Sequence[Line] = ()
        self._anchor: int | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.lower()
        page.shown.connect(self._follow)
        for watched in (page, self._stage):
            watched.installEventFilter(self)

    def _follow(self, image: ImageInfo | None) -> None:
        state, digest = self._state, image.picture_digest if image else None
        if (shown := (digest, state.results.by_text)) != self._shown:
            self._shown = shown
            self._show(None, [])
            state.reader.drop("text")
            if state.library and image and digest:
                work = partial(state.library.texts.lines_in, digest)
                state.reader.ask("text", work, partial(self._show, image))

    def _show(self, image: ImageInfo | None, lines: list[Line]) -> None:
        matches = self._state.results.by_text
        self.lit = (
            matches.among(lines) if matches and image and matches.content_of(image.id) else ()
        )
        self.lines, self.selected, self._anchor = lines, (), None
        self._page.details.show_text("\n".join(line.text for line in lines))
        self.setGeometry(self._stage.rect())
        self.update()

    def shape_of(self, line: Line) -> QPolygonF:
        whole = self._stage.place_of(QRectF(0, 0, 1, 1))
        steps = (QPointF(x * whole.width(), y * whole.height()) for x, y in line.corners)
        return QPolygonF([whole.topLeft() + step for step in steps])

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            lit = [line for line in self.lit if line not in self.selected]
            for lines, colour in ((lit, _LIT), (self.selected, _SELECTED)):
                painter.setPen(QPen(colour, 2, j=Qt.PenJoinStyle.RoundJoin))
                painter.setBrush(faded(colour, 0.28))
                for line in lines:
                    painter.drawPolygon(self.shape_of(line))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == _Type.Resize:
            self.setGeometry(self._stage.rect())
        elif isinstance(event, QKeyEvent):
            return self._takes_key(event)
        elif isinstance(event, QMouseEvent) and watched is self._stage and self.lines:
            return self._takes_mouse(event)
        return False

    def _takes_key(self, event: QKeyEvent) -> bool:
        """With nothing selected, Copy stays the picture's."""
        is_copy = bool(self.selected) and event.matches(_Key.Copy)
        if not (is_copy or (self.lines and event.matches(_Key.SelectAll))):
            return False
        if event.type() == _Type.KeyPress and is_copy:
            text = "\n".join(as_text(line.text) for line in self.selected)
            QGuiApplication.clipboard().setText(text)
            self._state.informed.emit(f"Copied {counted(len(self.selected), 'line')} of text.")
        elif event.type() == _Type.KeyPress:
            self._select(self.lines)
        event.accept()
        return True

    def _takes_mouse(self, event: QMouseEvent) -> bool:
        row = self._row_at(event.position())
        if event.type() == _Type.MouseButtonPress and event.button() == Qt.MouseButton.LeftButton:
            self._anchor = row
            self._select(())
        elif not event.buttons():
            self._anchor = None
            if row is None:
                self._stage.fit_cursor()
            else:
                self._stage.setCursor(Qt.CursorShape.IBeamCursor)
        if self._anchor is not None and row is not None:
            self._select(self.lines[min(row, self._anchor) : max(row, self._anchor) + 1])
        return self._anchor is not None and event.type() == _Type.MouseMove

    def _row_at(self, point: QPointF) -> int | None:
        rule = Qt.FillRule.OddEvenFill
        under = (self.shape_of(line).containsPoint(point, rule) for line in self.lines)
        return next((row for row, is_under in enumerate(under) if is_under), None)

    def _select(self, lines: Sequence[Line]) -> None:
        self.selected = lines
        self.update()
