"""What a drop or a paste holds: folders to index, or pictures to search with."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtGui import QImage

from imagehash_app.errors import InvalidRequest, UnreadableImage
from imagehash_app.gui.grid.drag import IMAGE_IDS_MIME, dragged_pictures, local_path
from imagehash_app.gui.marks import OfferedPicture, check_count
from imagehash_app.imaging.file_system import native
from imagehash_app.imaging.formats import is_video_name

_BROWSER_FORMATS = {"text/html", "text/x-moz-url", "chromium/x-renderer-taint"}
_LARGEST_READ_AT_ONCE = 64 * 2**20


def may_be_usable(mime: QMimeData) -> bool:
    """True also for a bare web address, which is accepted in order to be explained."""
    return mime.hasUrls() or mime.hasImage() or mime.hasText() or mime.hasFormat(IMAGE_IDS_MIME)


@dataclass(frozen=True)
class Dropped:
    """Either pictures or folders."""

    pictures: Sequence[OfferedPicture] = ()
    folders: Sequence[Path] = ()


def unpack(mime: QMimeData, unnamed: str, own_tiles: bool = False) -> Dropped:
    """The folders, or else the pictures. Tile ids mean something only in their own window."""
    if own_tiles and mime.hasFormat(IMAGE_IDS_MIME):
        return Dropped(dragged_pictures(mime))
    urls = mime.urls() or [_url_in(mime.text())]
    paths = [local_path(url) for url in urls if url.isLocalFile()]
    if folders := [path for path in paths if os.path.isdir(native(path))]:
        return Dropped(folders=folders)
    if files := [path for path in paths if os.path.isfile(native(path))]:
        check_count(len(files))
        return Dropped([OfferedPicture(_secure(file, mime), file.name) for file in files])
    return Dropped([_lone_picture(mime, urls, paths, unnamed)])


def _lone_picture(
    mime: QMimeData, urls: list[QUrl], paths: list[Path], unnamed: str
) -> OfferedPicture:
    if mime.hasImage() and not (pixels := QImage(mime.imageData())).isNull():
        return OfferedPicture(_to_pillow(pixels), unnamed)
    if paths:
        return OfferedPicture(
            paths[0], paths[0].name
        )  # The decoder will say what is wrong with it.
    if urls[0].scheme() == "data":
        return OfferedPicture(_embedded_bytes(urls[0]), unnamed)
    if urls[0].scheme() in ("http", "https", "blob"):
        raise InvalidRequest(
            "That is only a web address, and this app does not go online. "
            "Choose Copy Image in your browser and paste it here, or save the picture first."
        )
    raise InvalidRequest("That is not a picture or a folder. Drop or paste one of those.")


def _url_in(text: str) -> QUrl:
    line = text.strip().partition("\n")[0].strip('"\r')
    return QUrl.fromLocalFile(line) if os.path.isabs(line) else QUrl(line)


def _secure(path: Path, mime: QMimeData) -> Path | bytes:
    """A browser may delete its temporary file as soon as the drop returns, so read that now."""
    from_browser = not _BROWSER_FORMATS.isdisjoint(mime.formats())
    if not from_browser and not path.is_relative_to(tempfile.gettempdir()):
        return path
    return held_in_memory(path)


def held_in_memory(path: Path) -> Path | bytes:
    """The file's bytes or, if it is a video, is large or cannot be read, still its path."""
    if is_video_name(path.name):
        return path
    try:
        file = native(path)
        return file.read_bytes() if file.stat().st_size <= _LARGEST_READ_AT_ONCE else path
    except OSError:
        return path


def _embedded_bytes(url: QUrl) -> bytes:
    from urllib.request import urlopen  # Slow to load.

    try:
        with urlopen(bytes(url.toEncoded().data()).decode()) as content:
            return content.read()
    except ValueError as error:
        raise UnreadableImage("The picture in that data: address is damaged.") from error


def _to_pillow(image: QImage) -> Image.Image:
    rgba = image.convertToFormat(QImage.Format.Format_RGBA8888)
    size = (rgba.width(), rgba.height())
    return Image.frombytes(
        "RGBA", size, bytes(rgba.constBits()), "raw", "RGBA", rgba.bytesPerLine()
    )
