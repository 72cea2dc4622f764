"""The page that shows one picture at full size, and its keys."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QLayout, QSizePolicy, QWidget

from imagehash_app.gui.videos.frame_bar import FrameBar
from imagehash_app.gui.widgets.basics import (
    ElidedText,
    Text,
    button,
    column,
    icon_button,
    key_hint,
    row,
)
from imagehash_app.gui.widgets.keys import PANS, STEPS, ZOOMS, KeyedFrame, is_plain
from imagehash_app.gui.widgets.pages import back_button
from imagehash_app.gui.widgets.zoom_picture import Framing, ZoomPicture
from imagehash_app.gui.wording import file_name
from imagehash_app.records import ImageInfo

_Key = Qt.Key
_STEPS: dict[int, int] = {**STEPS, _Key.Key_Left: -1, _Key.Key_Right: 1}
_FRAME_STEPS: dict[int, int] = {
    **dict.fromkeys((_Key.Key_Less, _Key.Key_Comma), -1),
    **dict.fromkeys((_Key.Key_Greater, _Key.Key_Period), 1),
}
_HINTS = {"← →": "Step", "Z": "Fit or 100%", "T": "Favourite", "Space": "Close"}


class SteadyPicture(ZoomPicture):
    """A framing is relative to the fit. This keeps 100% true when the picture or the view
    changes size."""

    rescaled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._is_at_actual_size = False

    def set_framing(self, framing: Framing) -> None:
        super().set_framing(framing)
        self._is_at_actual_size = framing.zoom != 1 and math.isclose(self.magnification(), 1)
        self.rescaled.emit()

    def show_picture(self, image: QImage, full_size: QSize, message: str = "") -> None:
        super().show_picture(image, full_size, message)
        self._hold_actual_size()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._hold_actual_size()
        self.rescaled.emit()

    def _hold_actual_size(self) -> None:
        if self._is_at_actual_size:
            super().set_framing(Framing(self._actual_zoom(), self.framing.x, self.framing.y))


class ViewerPage(KeyedFrame):
    stepped = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.picture = SteadyPicture()
        self.picture.rescaled.connect(self._show_zoom)
        self.frames = FrameBar()
        bar, foot = self._build_bar(), self._build_foot()
        column(bar, self.picture, self.frames, foot, on=self, stretch=self.picture)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Viewer")

    def _build_bar(self) -> QWidget:
        self.back_button = back_button()
        self.name, self.position = ElidedText(kind="title"), Text(kind="muted")
        self.previous_button = icon_button("Previous picture", "previous")
        self.next_button = icon_button("Next picture", "right")
        for turner, step in ((self.previous_button, -1), (self.next_button, 1)):
            turner.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The arrow keys serve the keyboard.
            turner.clicked.connect(lambda _=False, step=step: self.stepped.emit(step))
        self.zoom_button = button("Zoom: fit")
        self.zoom_button.setAccessibleName("Switch between the whole picture and 100%")
        self.zoom_button.setToolTip(f"{self.zoom_button.accessibleName()} (Z)")
        self.zoom_button.setMinimumWidth(self.fontMetrics().horizontalAdvance("Zoom: 1600%") + 32)
        self.zoom_button.clicked.connect(lambda: self.picture.toggle_actual_size())
        self.reveal_button = button("Show in file manager", "folder")
        self.reveal_button.setToolTip("Show in file manager (F)")
        bar = QFrame()
        bar.setObjectName("duplicatesBar")
        turning = row(self.previous_button, self.position, self.next_button, spacing=2)
        commands = (self.zoom_button, self.reveal_button)
        parts = (self.back_button, 8, self.name, turning, 6, *commands)
        row(*parts, on=bar, margins=(16, 10, 16, 10), stretch=self.name)
        return bar

    def _build_foot(self) -> QWidget:
        self.facts, self.remark = ElidedText(), ElidedText(kind="muted")
        foot = QFrame()
        foot.setObjectName("verdict")
        foot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        hints = (key_hint(*hint) for hint in _HINTS.items())
        parts: list[QWidget | QLayout] = [self.facts, self.remark, *hints]
        row(*parts, on=foot, margins=(16, 8, 16, 8), spacing=14, stretch=self.remark)
        return foot

    def show_position(self, place: int, count: int) -> None:
        self.position.setText(f"{place + 1:,} of {count:,}")
        self.previous_button.setEnabled(place > 0)
        self.next_button.setEnabled(place + 1 < count)

    def show_picture(self, info: ImageInfo, image: QImage, remark: str) -> None:
        """``image`` may be reduced. If it is null, ``remark`` stands in its place."""
        when = f"{info.date.day} {info.date:%b %Y, %H:%M:%S}"  # Seconds tell a burst's order.
        facts = (f"{info.width:,} × {info.height:,}", when, info.camera)
        self.name.setText(file_name(info.path))
        self.facts.setText("  ·  ".join(filter(None, facts)))
        self.remark.setText("" if image.isNull() else remark)
        self.reveal_button.setEnabled(info.online)
        self.picture.show_picture(image, QSize(info.width, info.height), remark)
        self._show_zoom()

    def clear(self) -> None:
        self.picture.set_framing(Framing())
        self.picture.show_picture(QImage(), QSize())
        self.frames.clear()
        for text in (self.name, self.facts, self.remark):
            text.setText("")

    def claims(self, event: QKeyEvent) -> bool:
        """Other keys stay with the menus, whose commands then act on the picture that is shown."""
        return self._command_for(event) is not None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if command := self._command_for(event):
            command()
        else:
            event.ignore()

    def _command_for(self, event: QKeyEvent) -> Callable[[], object] | None:
        key, is_shifted = event.key(), event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if key in ZOOMS:  # With Ctrl too: the thumbnails that it would resize are out of sight.
            return partial(self.picture.zoom_by, ZOOMS[key])
        if not is_plain(event):
            return None
        if is_shifted and key in PANS:
            return partial(self.picture.pan_by, *PANS[key])
        if key in _STEPS:
            return partial(self.stepped.emit, _STEPS[key])
        if self.frames.video and key in _FRAME_STEPS:
            return partial(self.frames.step, _FRAME_STEPS[key])
        buttons = {
            _Key.Key_Space.value: self.back_button,
            _Key.Key_Escape.value: self.back_button,
            _Key.Key_Z.value: self.zoom_button,
            _Key.Key_F.value: self.reveal_button,
        }
        if self.frames.video and self.hasFocus():
            buttons |= dict.fromkeys((_Key.Key_Return, _Key.Key_Enter), self.frames.play_button)
        # The Space that opened the page must not close it by being held down.
        return buttons[key].click if key in buttons and not event.isAutoRepeat() else None

    def _show_zoom(self) -> None:
        zoom = "fit" if self.picture.framing.zoom == 1 else f"{self.picture.magnification():.0%}"
        self.zoom_button.setText(f"Zoom: {zoom}")
