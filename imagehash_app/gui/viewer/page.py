"""The page that shows one picture on a dark ground, and its keys."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QImage, QKeyEvent, QPalette
from PySide6.QtWidgets import QAbstractButton, QFrame, QGridLayout, QWidget

from imagehash_app.gui.grid.facts import stars
from imagehash_app.gui.theme import night_palette
from imagehash_app.gui.videos.frame_bar import FrameBar
from imagehash_app.gui.viewer.controls import Fader, NightButton
from imagehash_app.gui.viewer.details import Details
from imagehash_app.gui.viewer.neighbours import Neighbours
from imagehash_app.gui.viewer.stage import Stage
from imagehash_app.gui.widgets.basics import ElidedText, Text, column, restyle, row
from imagehash_app.gui.widgets.keys import PANS, STEPS, ZOOMS, CommandFrame, is_plain
from imagehash_app.gui.widgets.zoom_picture import Framing
from imagehash_app.gui.wording import file_name
from imagehash_app.library.places.places import title_of
from imagehash_app.records import ImageInfo

_Key = Qt.Key
_STEPS: dict[int, int] = {**STEPS, _Key.Key_Left: -1, _Key.Key_Right: 1}
_FRAME_STEPS: dict[int, int] = {
    **dict.fromkeys((_Key.Key_Less, _Key.Key_Comma), -1),
    **dict.fromkeys((_Key.Key_Greater, _Key.Key_Period), 1),
}


class ViewerPage(CommandFrame):
    stepped = Signal(int)
    shown = Signal(object)
    """The image on show, or None. It may be the same one again."""
    escaped = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.picture, self.frames, self.details = Stage(), FrameBar(), Details()
        self.neighbours, self.fader = Neighbours(), Fader(self)
        self.reveal_button = self.details.reveal_button
        self.bar, self.foot = self._build_bar(), QFrame()
        self.foot.setObjectName("viewerFoot")
        column(self.neighbours, self.frames, on=self.foot, margins=(0, 6, 0, 6))
        self._layers = QGridLayout()
        self._layers.setSpacing(0)
        self._layers.setRowStretch(1, 1)
        self._layers.addWidget(self.bar, 0, 0)
        self._layers.addWidget(self.foot, 2, 0)
        row(self._layers, self.details, on=self, spacing=0, stretch=self._layers)
        self.set_bare(False)
        self._darken()
        self._connect()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Viewer")

    def _build_bar(self) -> QWidget:
        self.back_button = NightButton("Back to the library", "left", "Esc")
        self.title, self.remark = ElidedText(kind="strong"), ElidedText(kind="muted")
        self.when, self.position, self.stars = (Text(kind="muted") for _ in range(3))
        self.zoom_button = NightButton("Switch between the whole picture and 100%", "zoom", "Z")
        self.slideshow_button = NightButton("Slideshow", "slideshow", "S")
        self.details_button = NightButton("Details", "info", "I")
        self.screen_button = NightButton()
        for switch in (self.slideshow_button, self.details_button):
            switch.setCheckable(True)
        self._actions = row(spacing=4)
        notes = (self.when, self.position, self.stars, self.remark)
        heading = column(self.title, row(*notes, spacing=14, stretch=self.remark))
        tools = (self.zoom_button, self.slideshow_button, self.screen_button, self.details_button)
        bar = QFrame()
        bar.setObjectName("viewerBar")
        parts = (self.back_button, 6, heading, self._actions, 16, *tools)
        row(*parts, on=bar, margins=(10, 8, 10, 8), spacing=4, stretch=heading)
        return bar

    def _darken(self) -> None:
        """The style sheet does not reach what widgets paint themselves."""
        night = night_palette()
        for painted in (self.neighbours, self.frames.strip, self.frames.line):
            painted.setPalette(night)
        night.setColor(QPalette.ColorRole.AlternateBase, QColor("black"))
        self.picture.setPalette(night)

    def _connect(self) -> None:
        picture, strip = self.picture, self.neighbours
        picture.rescaled.connect(self._show_zoom)
        picture.pointed_at.connect(self.fader.wake)
        picture.previous_button.clicked.connect(lambda: self.stepped.emit(-1))
        picture.next_button.clicked.connect(lambda: self.stepped.emit(1))
        strip.picked.connect(lambda place: self.stepped.emit(place - strip.place))
        self.zoom_button.clicked.connect(lambda: picture.toggle_actual_size())
        self.details_button.toggled.connect(self.details.setVisible)
        self.fader.rested.connect(self._hide_pointer)

    def add_actions(self, actions: Iterable[QAction]) -> None:
        """Show commands on the picture as buttons on the bar. Each needs an icon."""
        for action in actions:
            self._actions.addWidget(added := NightButton())
            added.setObjectName("action")
            added.stand_for(action)
        stops = [self.back_button, *self.bar.findChildren(NightButton, "action")]
        for earlier, later in pairwise(stops):
            QWidget.setTabOrder(earlier, later)

    def set_bare(self, is_bare: bool) -> None:
        """In full screen the picture takes all the room, and the controls lie on it and fade."""
        self.is_bare = is_bare
        self._layers.removeWidget(self.picture)
        self._layers.addWidget(self.picture, *((0, 0, 3, 1) if is_bare else (1, 0, 1, 1)))
        self.picture.lower()
        arrows = [self.picture.previous_button, self.picture.next_button]
        self.fader.take([*arrows, self.bar, self.foot] if is_bare else arrows)
        for part in (self.bar, self.foot):
            restyle(part, "floating", is_bare)
        if is_bare:
            self.screen_button.present("Leave full screen", "shrink", "F11")
        else:
            self.screen_button.present("Full screen", "expand", "F11")

    def show_position(self, ids: np.ndarray, place: int) -> None:
        self.position.setText(f"{place + 1:,} of {len(ids):,}")
        self.picture.previous_button.setEnabled(place > 0)
        self.picture.next_button.setEnabled(place + 1 < len(ids))
        self.neighbours.show_place(ids, place)

    def show_picture(self, info: ImageInfo, image: QImage, remark: str) -> None:
        """``image`` may be reduced. If it is null, ``remark`` stands in its place."""
        self.title.setText((info.place and title_of(info.place)) or file_name(info.path))
        # Seconds tell a burst's order.
        self.when.setText(f"{info.date.day} {info.date:%b %Y, %H:%M:%S}")
        self.stars.setText(stars(info.rating))
        self.stars.setVisible(bool(info.rating))
        self.remark.setText("" if image.isNull() else remark)
        self.details.show_image(info)
        self.neighbours.setVisible(info.duration is None)  # A video's frames take its place.
        self.picture.show_picture(image, QSize(info.width, info.height), remark)
        self.setAccessibleDescription(f"{file_name(info.path)}, {self.position.text()}")
        self._show_zoom()
        self.shown.emit(info)

    def clear(self) -> None:
        self.shown.emit(None)
        self.picture.set_framing(Framing())
        self.picture.show_picture(QImage(), QSize())
        self.frames.clear()
        self.neighbours.show_place(np.empty(0, np.int64), 0)
        for text in (self.title, self.when, self.stars, self.remark):
            text.setText("")

    def focusNextPrevChild(self, is_forward: bool) -> bool:
        self.fader.wake()  # Tab reaches only the controls that are in view.
        return super().focusNextPrevChild(is_forward)

    def _command_for(self, event: QKeyEvent) -> Callable[[], object] | None:
        key, is_shifted = event.key(), event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if key in ZOOMS:  # With Ctrl too: the thumbnails that it would resize are out of sight.
            return partial(self.picture.zoom_by, ZOOMS[key])
        if not is_plain(event) and key != _Key.Key_I:  # Ctrl+I too, as in the grid.
            return None
        if is_shifted and key in PANS:
            return partial(self.picture.pan_by, *PANS[key])
        if key in _STEPS:
            return partial(self.stepped.emit, _STEPS[key])
        if self.frames.video and key in _FRAME_STEPS:
            return partial(self.frames.step, _FRAME_STEPS[key])
        if key == _Key.Key_Escape:
            return (lambda: None) if event.isAutoRepeat() else self.escaped.emit
        pushed = self._buttons_by_key().get(key)
        # The key that opened the page must not go on to press a button by being held down.
        return pushed.click if pushed and not event.isAutoRepeat() else None

    def _buttons_by_key(self) -> dict[int, QAbstractButton]:
        is_playing = self.slideshow_button.isChecked()
        buttons: dict[int, QAbstractButton] = {
            _Key.Key_Space: self.slideshow_button if is_playing else self.back_button,
            _Key.Key_Z: self.zoom_button,
            _Key.Key_F: self.reveal_button,
            _Key.Key_I: self.details_button,
            _Key.Key_S: self.slideshow_button,
        }
        if self.frames.video and self.hasFocus():
            buttons |= dict.fromkeys((_Key.Key_Return, _Key.Key_Enter), self.frames.play_button)
        return buttons

    def _show_zoom(self) -> None:
        is_zoomed, style = self.picture.framing.zoom != 1, Qt.ToolButtonStyle
        self.zoom_button.setText(f"{self.picture.magnification():.0%}" if is_zoomed else "")
        self.zoom_button.setToolButtonStyle(
            style.ToolButtonTextBesideIcon if is_zoomed else style.ToolButtonIconOnly
        )

    def _hide_pointer(self, is_resting: bool) -> None:
        if is_resting and self.is_bare:
            self.picture.setCursor(Qt.CursorShape.BlankCursor)
        else:
            self.picture.fit_cursor()
