"""Dragging tiles out, to other programs or to other parts of the window, and what a drag holds."""

import json
import os
from itertools import zip_longest
from pathlib import Path
from urllib.parse import unquote_to_bytes

from PySide6.QtCore import QMimeData, QPointF, QRectF, QSize, Qt, QUrl
from PySide6.QtGui import QDrag, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from imagehash_app.gui.background.thumbnails import TileLoader, fitted
from imagehash_app.gui.desktop import url_of
from imagehash_app.gui.grid.tile import draw_picture
from imagehash_app.gui.marks import OfferedPicture
from imagehash_app.gui.widgets.basics import SMOOTH

IMAGE_IDS_MIME = "application/x-imagehash-app-image-ids"
_TIMES_MIME = "application/x-imagehash-app-times"
_PROCESS_MIME = "application/x-imagehash-app-process"
# Paths are read as the drag starts, while the window waits.
MAX_DRAGGED = 10_000
_PREVIEW = QSize(96, 96)


def drag_data(loader: TileLoader, ids: list[int]) -> QMimeData:
    data = QMimeData()
    data.setData(IMAGE_IDS_MIME, ",".join(map(str, ids)).encode("ascii"))
    data.setData(_TIMES_MIME, json.dumps(list(map(loader.time_of, ids))).encode("ascii"))
    data.setData(_PROCESS_MIME, b"%d" % os.getpid())
    if urls := [url_of(info.path) for info in loader.read_infos(ids) if info.online]:
        data.setUrls(urls)
    return data


def dragged_ids(data: QMimeData) -> list[int]:
    return [int(each) for each in bytes(data.data(IMAGE_IDS_MIME).data()).split(b",") if each]


def dragged_pictures(data: QMimeData) -> list[OfferedPicture]:
    """A video's is the frame on its tile."""
    times = json.loads(bytes(data.data(_TIMES_MIME).data()) or "[]")
    return [OfferedPicture(each, time=time) for each, time in zip_longest(dragged_ids(data), times)]


def own_tiles(data: QMimeData) -> list[int]:
    """The ids of tiles from another window would stand for other images."""
    is_own = bytes(data.data(_PROCESS_MIME).data()) == b"%d" % os.getpid()
    return dragged_ids(data) if is_own else []


def dragged_files(data: QMimeData) -> list[Path]:
    return [local_path(url) for url in data.urls() if url.isLocalFile()]


def local_path(url: QUrl) -> Path:
    if os.name == "nt":
        return Path(url.toLocalFile())
    # toLocalFile would lose the bytes of a name that is not UTF-8.
    encoded = url.path(QUrl.ComponentFormattingOption.FullyEncoded)
    return Path(os.fsdecode(unquote_to_bytes(encoded)))


def drag_out(source: QWidget, data: QMimeData, picture: QImage | None) -> None:
    drag = QDrag(source)
    drag.setMimeData(data)
    if picture is not None:
        drag.setPixmap(_preview(picture, source.devicePixelRatioF()))
    # Offered a move, a file manager would take the user's photos out of their folders.
    drag.exec(Qt.DropAction.CopyAction)


def _preview(picture: QImage, pixel_ratio: float) -> QPixmap:
    size = fitted(picture.size(), _PREVIEW)
    preview = QPixmap(size * pixel_ratio)
    preview.setDevicePixelRatio(pixel_ratio)
    preview.fill(Qt.GlobalColor.transparent)
    with QPainter(preview) as painter:
        painter.setRenderHints(SMOOTH)
        draw_picture(painter, picture, QRectF(QPointF(), size.toSizeF()))
    return preview
