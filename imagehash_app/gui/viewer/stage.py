"""The viewer's picture, with what lies on it: the arrows, and news in full screen."""

import math

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import (
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QTransform,
)

from imagehash_app.gui.viewer.controls import NightButton
from imagehash_app.gui.widgets.basics import ElidedText
from imagehash_app.gui.widgets.zoom_picture import Framing, ZoomPicture

_DISSOLVE_MS, _NEWS_MS = 400, 2500
_ARROW, _INSET = 44, 16
_NEWS_TOP = 76
"""Below the bar."""


class Stage(ZoomPicture):
    """A framing is relative to the fit. This keeps 100% true when the picture or the view
    changes size."""

    rescaled = Signal()
    pointed_at = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.dissolves = False
        """Whether one picture melts into the next."""
        self._is_at_actual_size = False
        self._former, self._pointer = QPixmap(), QPointF()
        self._dissolving = QVariantAnimation(self, startValue=1.0, endValue=0.0)
        self._dissolving.setDuration(_DISSOLVE_MS)
        self._dissolving.valueChanged.connect(lambda _: self.update())
        self.previous_button = NightButton("Previous picture", "previous", "←")
        self.next_button = NightButton("Next picture", "right", "→")
        for arrow in (self.previous_button, self.next_button):
            arrow.setParent(self)
            arrow.setObjectName("viewerArrow")
            arrow.setFixedSize(_ARROW, _ARROW)
            arrow.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The arrow keys serve the keyboard.
        self.news = ElidedText()
        self.news.setParent(self)
        self.news.setObjectName("viewerNews")
        self.news.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.news.hide()
        self._news_timer = QTimer(self, singleShot=True, interval=_NEWS_MS)
        self._news_timer.timeout.connect(self.news.hide)
        self.setMouseTracking(True)

    def place_of(self, part: QRectF) -> QRectF:
        """Where a part of the picture lies, given in fractions of it."""
        whole = self._place()
        return QTransform(whole.width(), 0, 0, whole.height(), whole.x(), whole.y()).mapRect(part)

    def tell(self, news: str) -> None:
        self.news.setText(news)
        self.news.resize((self.news.sizeHint() + QSize(32, 16)).boundedTo(self.size()))
        self.news.move((self.width() - self.news.width()) // 2, _NEWS_TOP)
        self.news.show()
        self._news_timer.start()

    def set_framing(self, framing: Framing) -> None:
        super().set_framing(framing)
        self._is_at_actual_size = framing.zoom != 1 and math.isclose(self.magnification(), 1)
        self.rescaled.emit()

    def show_picture(self, image: QImage, full_size: QSize, message: str = "") -> None:
        if self.dissolves and image.cacheKey() != self.image.cacheKey():
            self._former = QPixmap(self.size() * self.devicePixelRatioF())
            self._former.setDevicePixelRatio(self.devicePixelRatioF())
            with QPainter(self._former) as painter:
                self._draw(painter)
            self._dissolving.stop()
            self._dissolving.start()
        super().show_picture(image, full_size, message)
        self._hold_actual_size()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._draw(painter)
            if self._dissolving.state() == QVariantAnimation.State.Running:
                painter.setOpacity(self._dissolving.currentValue())
                painter.drawPixmap(0, 0, self._former)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        # Qt also reports a move when a control vanishes from under the pointer.
        if event.globalPosition() != self._pointer:
            self._pointer = event.globalPosition()
            self.pointed_at.emit()
        if event.buttons():
            super().mouseMoveEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        top = (self.height() - _ARROW) // 2
        self.previous_button.move(_INSET, top)
        self.next_button.move(self.width() - _INSET - _ARROW, top)
        self._hold_actual_size()
        self.rescaled.emit()

    def _hold_actual_size(self) -> None:
        if self._is_at_actual_size:
            super().set_framing(Framing(self._actual_zoom(), self.framing.x, self.framing.y))
