"""Back and Forward, through searches."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent

from imagehash_app.gui.menus import add_command
from imagehash_app.gui.search.trail import Trail

if TYPE_CHECKING:
    from imagehash_app.gui.main_window import MainWindow

BACK, FORWARD = -1, 1
_MOUSE_BUTTONS = {Qt.MouseButton.BackButton: BACK, Qt.MouseButton.ForwardButton: FORWARD}


class History(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window.state)
        self._window, self._state = window, window.state
        self._grid, header = window.workspace.grid, window.workspace.header
        self._trail = Trail(self._state.request)
        self._is_restoring = False
        self._awaited_tile: int | None = None
        menu = window.menus.view
        menu.addSeparator()
        self._commands = {
            BACK: add_command(menu, "&Back", partial(self.go, BACK), "Alt+Left"),
            FORWARD: add_command(menu, "For&ward", partial(self.go, FORWARD), "Alt+Right"),
        }
        window.menus.of_grid.add(*self._commands.values())
        for direction, tool in ((BACK, header.back_button), (FORWARD, header.forward_button)):
            tool.clicked.connect(self._commands[direction].trigger)
            self._commands[direction].enabledChanged.connect(tool.setEnabled)
        self._state.library_changed.connect(self._forget)
        self._state.request_changed.connect(self._record)
        self._state.results_changed.connect(self._return_to_tile)
        self._grid.current_changed.connect(self._note_tile)
        window.installEventFilter(self)
        self._enable()

    def go(self, direction: int) -> None:
        if not self._commands[direction].isEnabled():
            return
        step = self._trail.move(direction)
        self._awaited_tile = step.image_id
        for topic in ("query", "part"):  # Either would arrive later, and take over.
            self._state.reader.drop(topic)
        self._is_restoring = True
        self._state.restore(step.request)
        self._is_restoring = False
        step.request = self._state.request  # Its folder or label may have gone since.
        self._enable()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._window and event.type() == QEvent.Type.Show:
            # The native window sees a click before any widget can take it for its own.
            self._window.windowHandle().installEventFilter(self)
        if not isinstance(event, QMouseEvent) or event.button() not in _MOUSE_BUTTONS:
            return False
        if event.type() == QEvent.Type.MouseButtonPress:
            self.go(_MOUSE_BUTTONS[event.button()])
        return True

    def _record(self) -> None:
        if not self._is_restoring:
            self._awaited_tile = None
            self._trail.record(self._state.request)
            self._enable()

    def _forget(self) -> None:
        self._trail = Trail(self._state.request)

    def _note_tile(self) -> None:
        if (image_id := self._grid.current_id()) is not None:
            self._trail.current.image_id = image_id

    def _return_to_tile(self) -> None:
        if self._awaited_tile is not None and len(self._state.results.ids):
            self._grid.select_id(self._awaited_tile)
            self._awaited_tile = None

    def _enable(self) -> None:
        for direction, command in self._commands.items():
            command.setEnabled(self._trail.can_move(direction))
