"""Keys that several pages read alike."""

import sys
from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame

from imagehash_app.gui.widgets.zoom_picture import ZOOM_STEP

_Key = Qt.Key
_FAR = 1 << 30
STEPS: dict[int, int] = {
    _Key.Key_Up: -1,
    _Key.Key_Down: 1,
    _Key.Key_PageUp: -10,
    _Key.Key_PageDown: 10,
    _Key.Key_Home: -_FAR,
    _Key.Key_End: _FAR,
}
ZOOMS: dict[int, float] = {
    _Key.Key_Plus: ZOOM_STEP,
    _Key.Key_Equal: ZOOM_STEP,
    _Key.Key_Minus: 1 / ZOOM_STEP,
}
PANS: dict[int, tuple[int, int]] = {
    _Key.Key_Left: (-80, 0),
    _Key.Key_Right: (80, 0),
    _Key.Key_Up: (0, -80),
    _Key.Key_Down: (0, 80),
}

# The key that a Mac calls "delete" is Backspace to Qt, and most have no other.
ON_MAC = sys.platform == "darwin"
DELETE_CAP = "⌫" if ON_MAC else "Del"


def delete_shortcuts() -> tuple[str, ...]:
    return ("Backspace", "Del") if ON_MAC else ("Del",)


def is_delete(event: QKeyEvent) -> bool:
    return event.key() == _Key.Key_Delete or (ON_MAC and event.key() == _Key.Key_Backspace)


class KeyedFrame(QFrame):
    """Gets its own keys before the menus' shortcuts do, which would act on the grid."""

    def claims(self, event: QKeyEvent) -> bool:
        return is_plain(event)

    def event(self, event: QEvent) -> bool:
        is_offer = event.type() == QEvent.Type.ShortcutOverride
        if is_offer and isinstance(event, QKeyEvent) and self.claims(event):
            event.accept()
            return True
        return super().event(event)


class CommandFrame(KeyedFrame):
    """Claims only the keys that it has a command for. The others stay with the menus."""

    def claims(self, event: QKeyEvent) -> bool:
        return self._command_for(event) is not None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if command := self._command_for(event):
            command()
        else:
            event.ignore()

    def _command_for(self, event: QKeyEvent) -> Callable[[], object] | None:
        raise NotImplementedError


def is_plain(event: QEvent) -> bool:
    modifiers = Qt.KeyboardModifier
    chord = modifiers.ControlModifier | modifiers.AltModifier | modifiers.MetaModifier
    if not isinstance(event, QKeyEvent) or event.modifiers() & chord:
        return False
    return not _Key.Key_F1 <= event.key() <= _Key.Key_F35
