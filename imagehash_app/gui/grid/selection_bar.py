"""Floats over the foot of the grid while something is selected: the count, and what to do."""

from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QToolButton

from imagehash_app.gui.grid.gestures import ThumbnailGrid
from imagehash_app.gui.widgets.basics import Text, icon_button, row

_LIFT = 8
_ICON = QSize(18, 18)


class SelectionBar(QFrame):
    """For the mouse. The keyboard has the same commands in the Image menu."""

    def __init__(self, grid: ThumbnailGrid) -> None:
        super().__init__(grid)
        self._grid = grid
        self.count = Text(kind="strong")
        self.clear_button = icon_button("Select none", "close")
        self.clear_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.clear_button.clicked.connect(lambda: grid.select_ids([]))
        self._row = row(self.clear_button, self.count, 10, on=self, margins=(8, 5, 8, 5), spacing=4)
        grid.selection_changed.connect(self._follow)
        grid.laid_out.connect(self._place)
        self.hide()

    def add_actions(self, actions: Iterable[QAction]) -> None:
        for action in actions:
            tool = QToolButton()
            tool.setDefaultAction(action)
            tool.setIconSize(_ICON)
            tool.setAccessibleName(action.iconText())
            tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self._row.addWidget(tool)

    def _follow(self) -> None:
        count = self._grid.selected_count()
        self.count.setText(f"{count:,} selected")
        self.setVisible(count > 0)
        self._place()

    def _place(self) -> None:
        if not self.isHidden():
            self.adjustSize()
            room = self._grid.viewport().size() - self.size()
            self.move(room.width() // 2, room.height() - _LIFT)
