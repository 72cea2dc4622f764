"""The faces in the viewer. Each shows its name under the pointer, and finds its person."""

from functools import partial

from PySide6.QtCore import QObject, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QWidget

from imagehash_app.gui.state import AppState
from imagehash_app.gui.viewer.page import ViewerPage
from imagehash_app.gui.widgets.basics import fill_rounded
from imagehash_app.gui.wording import as_text, shortened
from imagehash_app.records import ImageInfo
from imagehash_app.store.faces import Seen


class FaceTags(QObject):
    chosen = Signal(str)
    """A value for the field "person"."""

    def __init__(self, state: AppState, page: ViewerPage) -> None:
        super().__init__(state)
        self._state, self._stage = state, page.picture
        self._digest: bytes | None = None
        self.tags: list[_Tag] = []
        page.shown.connect(self._follow)
        self._stage.rescaled.connect(self._place)

    def _follow(self, image: ImageInfo | None) -> None:
        library, digest = self._state.library, image.picture_digest if image else None
        if digest != self._digest:
            self._digest = digest
            self._show([])
            self._state.reader.drop("faces")
            if library and digest:
                self._state.reader.ask("faces", partial(library.faces.seen_in, digest), self._show)

    def _show(self, faces: list[Seen]) -> None:
        for tag in self.tags:
            tag.hide()
            tag.deleteLater()
        self.tags = [_Tag(face, self._stage) for face in faces if face.group]
        for tag in self.tags:
            value = tag.face.name or f"#{tag.face.id}"
            tag.clicked.connect(lambda _=False, value=value: self.chosen.emit(value))
            tag.lower()
        self._place()

    def _place(self) -> None:
        """A picture that is zoomed is dragged, by its faces too."""
        for tag in self.tags:
            x, y, width, height = tag.face.box
            tag.cover(self._stage.place_of(QRectF(x - width / 2, y - height / 2, width, height)))
            tag.setVisible(self._stage.framing.zoom == 1)


class _Tag(QAbstractButton):
    def __init__(self, face: Seen, stage: QWidget) -> None:
        super().__init__(stage)
        self.face, self._ring = face, QRectF()
        self._name = shortened(as_text(face.name or "Find this person"))
        self.setAccessibleName(f"Find {as_text(face.name or 'this person')}")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def cover(self, face: QRectF) -> None:
        size = self.fontMetrics().size(0, self._name)
        aside = max(size.width() + 16 - face.width(), 4) / 2
        whole = face.adjusted(-aside, -2, aside, size.height() + 12).toRect()
        self.setGeometry(whole := whole & self.parentWidget().rect())  # type: ignore[union-attr]
        self._ring = face.translated(-whole.topLeft())

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (self.underMouse() or self.hasFocus()):
            return
        size = self.fontMetrics().size(0, self._name)
        label = QRectF(0, 0, size.width() + 14, size.height() + 6)
        label.moveTo((self.width() - label.width()) / 2, self.height() - label.height())
        with QPainter(self) as painter:
            fill_rounded(painter, label, QColor(0, 0, 0, 190), 6)
            painter.setPen(QPen(Qt.GlobalColor.white, 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(self._ring, 10, 10)
            painter.drawText(label, Qt.AlignmentFlag.AlignCenter, self._name)
