"""The viewer's buttons, and the fading that clears them from the picture."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import QAction, QActionEvent, QIcon, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QGraphicsOpacityEffect,
    QStyle,
    QStyleOptionToolButton,
    QToolButton,
    QWidget,
)

from imagehash_app.gui.resources import icon

_IDLE_MS, _FADE_MS = 2500, 250


class NightButton(QToolButton):
    """Its icon takes the colour of its text, since the theme's may be dark on dark."""

    def __init__(self, name: str = "", icon_name: str = "", key: str = "") -> None:
        super().__init__()
        self.setIconSize(QSize(20, 20))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if icon_name:
            self.present(name, icon_name, key)

    def present(self, name: str, icon_name: str, key: str) -> None:
        self.setIcon(icon(icon_name))
        self._name(name, key)

    def actionEvent(self, event: QActionEvent) -> None:
        super().actionEvent(event)
        if event.type() == QEvent.Type.ActionChanged:
            self.stand_for(self.defaultAction())

    def stand_for(self, action: QAction) -> None:
        self.setDefaultAction(action)
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self._name(action.text().replace("&", "").rstrip("…"), key)

    def _name(self, name: str, key: str) -> None:
        self.setAccessibleName(name)
        self.setToolTip(f"{name} ({key})" if key else name)

    def paintEvent(self, event: QPaintEvent) -> None:
        self.initStyleOption(option := QStyleOptionToolButton())
        state = QIcon.State.On if self.isChecked() else QIcon.State.Off
        glyph = self.icon().pixmap(self.iconSize(), self.devicePixelRatioF(), state=state)
        if not glyph.isNull():
            with QPainter(glyph) as tinter:
                tinter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
                tinter.fillRect(glyph.rect(), self.palette().buttonText())
            option.icon = QIcon(glyph)
        with QPainter(self) as painter:
            self.style().drawComplexControl(
                QStyle.ComplexControl.CC_ToolButton, option, painter, self
            )


class Fader(QObject):
    """Hides controls once the pointer rests, unless it or the focus is on one of them."""

    rested = Signal(bool)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._controls: Sequence[QWidget] = ()
        self.idle = QTimer(self, singleShot=True, interval=_IDLE_MS)
        self.idle.timeout.connect(self._fade)
        self.fading = QVariantAnimation(self, startValue=1.0, endValue=0.0, duration=_FADE_MS)
        self.fading.valueChanged.connect(self._set_opacity)
        self.fading.finished.connect(self.rest)

    def take(self, controls: Sequence[QWidget]) -> None:
        """Those that it had before stay in view."""
        self.wake()
        self._controls = controls

    def wake(self) -> None:
        self.fading.stop()
        self._set_opacity(1.0)
        for control in self._controls:
            control.show()
        self.idle.start()
        self.rested.emit(False)

    def rest(self) -> None:
        self.idle.stop()
        for control in self._controls:
            control.hide()
        self.rested.emit(True)

    def _fade(self) -> None:
        if any(map(_is_in_use, self._controls)):
            self.idle.start()
        else:
            self.fading.start()

    def _set_opacity(self, opacity: float) -> None:
        for control in self._controls:
            if not isinstance(effect := control.graphicsEffect(), QGraphicsOpacityEffect):
                control.setGraphicsEffect(effect := QGraphicsOpacityEffect(control))
            effect.setOpacity(opacity)
            effect.setEnabled(opacity < 1)  # An effect blurs text and slows painting.


def _is_in_use(control: QWidget) -> bool:
    focus = control.window().focusWidget()
    return control.underMouse() or bool(focus and control.isAncestorOf(focus))
