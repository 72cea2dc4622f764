"""Filling the inspector with the grid's current image."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QImage

from imagehash_app.errors import UnreadableImage
from imagehash_app.gui.background.thumbnails import to_qimage
from imagehash_app.gui.grid.gestures import ThumbnailGrid
from imagehash_app.gui.grid.inspector import Inspector
from imagehash_app.gui.state import AppState
from imagehash_app.library.library import Library
from imagehash_app.records import ImageInfo

_PREVIEW_PIXELS = 1200
_Details = tuple[ImageInfo, np.ndarray | None, QImage]


class Inspecting(QObject):
    """Shows the facts and the thumbnail at once, and a sharp preview when it has been decoded."""

    def __init__(self, state: AppState, grid: ThumbnailGrid, inspector: Inspector) -> None:
        super().__init__(state)
        self._state, self._grid, self._inspector = state, grid, inspector
        self._previewed: bytes | None = None
        grid.current_changed.connect(self._fetch)
        state.results_changed.connect(self._fetch)

    def _fetch(self) -> None:
        library, image_id = self._state.library, self._grid.current_id()
        if library and image_id is not None:
            self._state.reader.ask("details", partial(_details, library, image_id), self._show)
        else:
            self._state.reader.drop("details")
            self._show(None)

    def _show(self, details: _Details | None) -> None:
        state = self._state
        if details is None or state.library is None:
            self._previewed = None
            self._inspector.show_nothing()
            return
        info, code, thumbnail = details
        ranking = state.results.ranking
        bits = ranking.bits if ranking else state.model.bits if state.model else 0
        self._inspector.show_image(info, _offline_root(state, info))
        self._inspector.show_changes(state.results.changes.get(info.id, ""))
        code = None if state.is_finding_copies else code
        self._inspector.code.show_code(code, ranking.query_code if ranking else None, bits)
        if info.digest != self._previewed:
            self._previewed = info.digest
            self._inspector.preview.set_image(thumbnail)
            state.reader.ask("preview", partial(_preview, state.library, info.id), self._sharpen)

    def _sharpen(self, preview: QImage | None) -> None:
        if preview is not None:
            self._inspector.preview.set_image(preview)


def _offline_root(state: AppState, info: ImageInfo) -> Path | None:
    if info.online or state.overview is None:
        return None
    status = state.overview.status
    return max(set(status.offline) & set(status.folders) & set(info.path.parents), default=None)


def _details(library: Library, image_id: int) -> _Details | None:
    found = library.images.info([image_id])
    if not found:
        return None
    thumbnail = QImage()
    with suppress(UnreadableImage):
        thumbnail.loadFromData(library.images.thumbnail(image_id))
    return found[0], library.code(image_id), thumbnail


def _preview(library: Library, image_id: int) -> QImage | None:
    try:
        return to_qimage(library.images.preview(image_id, _PREVIEW_PIXELS))
    except UnreadableImage:
        return None
