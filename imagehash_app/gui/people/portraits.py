"""Loads the faces that are on screen, off the GUI thread."""

from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, QSize, Signal
from PySide6.QtGui import QImage

from imagehash_app.errors import AppError
from imagehash_app.gui.state import AppState
from imagehash_app.library.app_library import AppLibrary

_MOST_KEPT, _AT_A_TIME = 400, 4


class Portraits(QObject):
    loaded = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._state = state
        self._images: OrderedDict[int, QImage] = OrderedDict()
        self._is_loading = False
        state.library_changed.connect(self._forget)

    def picture(self, face_id: int) -> QImage | None:
        return self._images.get(face_id) or None

    def request(self, face_ids: Sequence[int], box: QSize) -> None:
        """Those that arrive cause a repaint, which asks for the next."""
        missing = [each for each in face_ids if each not in self._images][:_AT_A_TIME]
        if missing and not self._is_loading and (library := self._state.library):
            self._is_loading = True
            self._state.reader.ask("portraits", partial(_load, library, missing), self._keep)

    def _keep(self, images: dict[int, QImage]) -> None:
        self._is_loading = False
        self._images.update(images)
        while len(self._images) > _MOST_KEPT:
            self._images.popitem(last=False)
        self.loaded.emit()

    def _forget(self) -> None:
        self._is_loading = False
        self._images.clear()


def _load(library: AppLibrary, face_ids: list[int]) -> dict[int, QImage]:
    images = {face_id: QImage() for face_id in face_ids}
    for face_id, image in images.items():
        with suppress(AppError):
            image.loadFromData(library.faces.portrait(face_id) or b"")
    return images
