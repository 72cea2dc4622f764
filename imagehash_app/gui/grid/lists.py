"""The images that commands act on, in the grid and in the viewer alike."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction

from imagehash_app.gui.background.thumbnails import Moment
from imagehash_app.gui.grid.gestures import ThumbnailGrid
from imagehash_app.gui.marks import OfferedPicture


class ActiveList(QObject):
    """The grid's images and selection, with the frame that the viewer has stepped to."""

    current_changed = Signal()
    selection_changed = Signal()
    activated = Signal()
    context_menu_requested = Signal(object)

    def __init__(self, grid: ThumbnailGrid) -> None:
        super().__init__(grid)
        self.widget = grid
        self.stepped_to: Moment | None = None
        """A frame that the viewer shows in place of the tile's."""
        grid.current_changed.connect(self.current_changed)
        grid.selection_changed.connect(self.selection_changed)
        grid.activated.connect(self.activated)
        grid.context_menu_requested.connect(self.context_menu_requested)

    def add_key(self, command: QAction) -> None:
        """For a shortcut that works only while the grid has the focus."""
        self.widget.addAction(command)

    def ids(self) -> np.ndarray:
        return self.widget.ids()

    def current_row(self) -> int | None:
        return self.widget.current_row()

    def current_id(self) -> int | None:
        return self.widget.current_id()

    def selected_ids(self) -> list[int]:
        return self.widget.selected_ids()

    def chosen_ids(self) -> list[int]:
        return self.widget.chosen_ids()

    def moment(self, image_id: int) -> Moment:
        """With the time of the frame on show, if it is a video."""
        if self.stepped_to and self.stepped_to[0] == image_id:
            return self.stepped_to
        return image_id, self.widget.time_of(image_id)

    def picture(self, image_id: int) -> OfferedPicture:
        return OfferedPicture(image_id, time=self.moment(image_id)[1])

    def select_all(self) -> None:
        self.widget.select_all()

    def step_past(self, leaving: Sequence[int]) -> None:
        """These images are about to go. Select the next that stays, or else the last, so that the
        keyboard and the viewer keep their place."""
        staying = np.flatnonzero(~np.isin(self.ids(), leaving))
        if len(staying) and (row := self.current_row()) is not None:
            successor = staying[min(int(np.searchsorted(staying, row)), len(staying) - 1)]
            self.widget.select_id(int(self.ids()[successor]))
