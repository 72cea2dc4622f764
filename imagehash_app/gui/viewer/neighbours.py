"""The strip of the pictures before and after the one on show."""

from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QPen, QResizeEvent

from imagehash_app.errors import AppError
from imagehash_app.gui.background.thumbnails import Moment
from imagehash_app.gui.grid.lists import ActiveList
from imagehash_app.gui.state import AppState
from imagehash_app.gui.videos.filmstrip import Picker, draw_rounded, filling
from imagehash_app.gui.widgets.basics import SMOOTH, fill_rounded
from imagehash_app.library.app_library import AppLibrary

_SIDE, _GAP, _GROWTH = 48, 3, 5
_PITCH = _SIDE + _GAP
_DIMMED = 0.7


class Neighbours(Picker):
    """The picture on show stands in the middle, a little larger."""

    moved = Signal()

    def __init__(self) -> None:
        super().__init__("Pictures around this one", _SIDE + 2 * _GROWTH + 4)
        self.ids: np.ndarray = np.empty(0, np.int64)
        self.thumbnails: dict[int, QImage] = {}

    def show_place(self, ids: np.ndarray, place: int) -> None:
        self.ids, self.place = ids, place
        self.update()
        self.moved.emit()

    def places(self, beyond: int = 0) -> range:
        """Those in view, and so many more on each side."""
        reach = self.width() // (2 * _PITCH) + 1 + beyond
        return range(max(self.place - reach, 0), min(self.place + reach + 1, len(self.ids)))

    def cell(self, place: int) -> QRectF:
        steps = place - self.place
        left = (self.width() - _SIDE) // 2 + steps * _PITCH + 2 * _GROWTH * int(np.sign(steps))
        cell = QRectF(left, (self.height() - _SIDE) // 2, _SIDE, _SIDE)
        return cell if steps else cell.adjusted(-_GROWTH, -_GROWTH, _GROWTH, _GROWTH)

    def place_at(self, x: float) -> int | None:
        return next((at for at in self.places() if 0 <= self.cell(at).right() - x < _PITCH), None)

    def picture_pixels(self) -> QSize:
        return QSize(1, 1) * round((_SIDE + 2 * _GROWTH) * self.devicePixelRatioF())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.moved.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(SMOOTH)
            for place in self.places():
                painter.setOpacity(1 if place == self.place else _DIMMED)
                image = self.thumbnails.get(int(self.ids[place]), QImage())
                if image.isNull():
                    fill_rounded(painter, self.cell(place), self.palette().button(), 4)
                else:
                    draw_rounded(painter, image, self.cell(place))
            painter.setOpacity(1)
            painter.setPen(QPen(self.palette().highlightedText(), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(self.cell(self.place), 4, 4)


class NeighbourLoader(QObject):
    """Only the thumbnails in view and just beyond it are held."""

    def __init__(self, state: AppState, images: ActiveList, strip: Neighbours) -> None:
        super().__init__(state)
        self._state, self._list, self._strip = state, images, strip
        strip.moved.connect(self._load)

    def _load(self) -> None:
        library, strip, held = self._state.library, self._strip, self._strip.thumbnails
        near = [int(strip.ids[place]) for place in strip.places(beyond=2)]
        strip.thumbnails = {each: held[each] for each in near if each in held}
        missing = [(each, self._list.widget.time_of(each)) for each in near if each not in held]
        if library and missing:
            work = partial(_thumbnails, library, missing, strip.picture_pixels())
            self._state.reader.ask("neighbours", work, self._keep)
        else:
            self._state.reader.drop("neighbours")

    def _keep(self, thumbnails: dict[int, QImage]) -> None:
        self._strip.thumbnails |= thumbnails
        self._strip.update()


def _thumbnails(library: AppLibrary, moments: list[Moment], size: QSize) -> dict[int, QImage]:
    """One that cannot be had is null, and is not asked for again."""
    found = {image_id: QImage() for image_id, _ in moments}
    for image_id, time in moments:
        with suppress(AppError):
            found[image_id] = filling(library.images.thumbnail(image_id, time), size)
    return found
