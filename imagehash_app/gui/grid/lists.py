"""The list of images that commands act on: the grid, or another that the user has turned to."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QAction

from imagehash_app.gui.background.thumbnails import Moment
from imagehash_app.gui.grid.gestures import ThumbnailGrid
from imagehash_app.gui.grid.strip import Strip
from imagehash_app.gui.marks import OfferedPicture

ImageList = ThumbnailGrid | Strip


class ActiveList(QObject):
    """Stands for the list that last took the focus or a selection. Only that one shows a
    selection, so what a command will act on is never in doubt."""

    current_changed = Signal()
    selection_changed = Signal()
    activated = Signal()
    context_menu_requested = Signal(object)
    switched = Signal(object)

    def __init__(self, grid: ThumbnailGrid) -> None:
        super().__init__(grid)
        self.widget: ImageList = grid
        self._grid = grid
        self._lists: list[ImageList] = []
        self._keys: list[QAction] = []
        self.stepped_to: Moment | None = None
        """A frame that the viewer shows in place of the tile's."""
        self.add(grid)

    def add(self, images: ImageList) -> None:
        self._lists.append(images)
        images.installEventFilter(self)
        images.addActions(self._keys)
        images.current_changed.connect(partial(self._follow_current, images))
        images.selection_changed.connect(partial(self._follow_selection, images))
        (images.opened if isinstance(images, Strip) else images.activated).connect(self.activated)
        images.context_menu_requested.connect(self.context_menu_requested)

    def add_key(self, command: QAction) -> None:
        """For a shortcut that works only while a list has the focus."""
        self._keys.append(command)
        for images in self._lists:
            images.addAction(command)

    def ids(self) -> np.ndarray:
        return self.widget.ids()

    def current_row(self) -> int | None:
        return self.widget.current_row()

    def current_id(self) -> int | None:
        return self.widget.current_id()

    def selected_ids(self) -> list[int]:
        return self.widget.selected_ids()

    def chosen_ids(self) -> list[int]:
        """What a command acts on: the selection or, without one, the current image."""
        current = self.current_id()
        return self.selected_ids() or ([] if current is None else [current])

    def moment(self, image_id: int) -> Moment:
        """With the time of the frame on show, if it is a video."""
        if self.stepped_to and self.stepped_to[0] == image_id:
            return self.stepped_to
        return image_id, self.widget.time_of(image_id)

    def picture(self, image_id: int) -> OfferedPicture:
        return OfferedPicture(image_id, time=self.moment(image_id)[1])

    def select_all(self) -> None:
        self.widget.select_all()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, ImageList):
            if event.type() == QEvent.Type.FocusIn:
                self._switch_to(watched)
            elif event.type() == QEvent.Type.Hide and watched is self.widget:
                self._give_up_if_put_away()
        return False

    def _give_up_if_put_away(self) -> None:
        """A list that is only behind another page, such as the viewer, stays in use."""
        page = self._grid.parentWidget()
        if page and not self.widget.isVisibleTo(page):
            self._switch_to(self._grid)

    def _follow_current(self, images: ImageList, *_: object) -> None:
        if images is self.widget:
            self.current_changed.emit()

    def _follow_selection(self, images: ImageList) -> None:
        if images is self.widget:
            self.selection_changed.emit()
        elif images.has_selection():
            self._switch_to(images)

    def _switch_to(self, images: ImageList) -> None:
        if images is self.widget:
            return
        former, self.widget = self.widget, images
        former.select_ids([])
        if former.hasFocus():
            images.setFocus()
        self.switched.emit(images)
        self.current_changed.emit()
        self.selection_changed.emit()
