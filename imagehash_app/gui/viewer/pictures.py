"""The viewer's pictures: the thumbnail, then the file, then its neighbours ahead of need."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, QSize
from PySide6.QtGui import QImage

from imagehash_app.errors import AppError
from imagehash_app.gui.background.thumbnails import Moment, fitted, infos_at, to_qimage
from imagehash_app.gui.state import AppState
from imagehash_app.gui.viewer.page import ViewerPage
from imagehash_app.gui.widgets.zoom_picture import Preview, failed_preview, full_side
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.records import ImageInfo

# At four bytes a pixel, this holds the two neighbours of a zoomed picture to 400 MB.
_MOST_NEIGHBOUR_PIXELS = 50_000_000
_HELD_WHILE_ZOOMED = 3


@dataclass(frozen=True)
class _Neighbourhood:
    images: list[ImageInfo]
    thumbnail: QImage
    times: list[float]
    """Of a video's frames."""


class ViewerPictures(QObject):
    def __init__(self, state: AppState, page: ViewerPage) -> None:
        super().__init__(state)
        self._state, self._page = state, page
        self._images: list[ImageInfo] = []
        """The one on show, then its neighbours."""
        self._thumbnail = QImage()
        self._loaded: dict[object, Preview] = {}
        self._asked: tuple[object, int] | None = None
        page.picture.rescaled.connect(self._load_next)

    def show(self, moments: Sequence[Moment], found: float | None) -> None:
        """Show the first, and get the others ready. ``found`` is the search's moment in it."""
        self._show_if_ready(moments[0][0])
        if library := self._state.library:
            work = partial(_neighbourhood, library, moments)
            self._state.reader.ask("viewer-details", work, partial(self._adopt, found))

    def clear(self) -> None:
        for topic in ("viewer-details", "viewer-picture"):
            self._state.reader.drop(topic)
        self._images, self._loaded, self._asked = [], {}, None
        self._page.clear()

    def _show_if_ready(self, image_id: int) -> None:
        """A photo that was decoded ahead does not wait for the library to be read."""
        for place, image in enumerate(self._images):
            if (
                place
                and image.id == image_id
                and not image.duration
                and _key(image) in self._loaded
            ):
                self._images.insert(0, self._images.pop(place))
                self._page.frames.clear()
                self._show()
                return

    def _adopt(self, found: float | None, around: _Neighbourhood | None) -> None:
        if around is None:  # It has left the library, and the grid is about to say so.
            return
        is_zoomed = self._page.picture.framing.zoom != 1
        self._images = around.images[: _HELD_WHILE_ZOOMED if is_zoomed else None]
        self._thumbnail = around.thumbnail
        if self._images[0].duration is None:
            self._page.frames.clear()
        else:
            self._page.frames.show_video(self._images[0], around.times, found)
        wanted = set(map(_key, self._images))
        self._loaded = {key: held for key, held in self._loaded.items() if key in wanted}
        self._show()
        self._load_next()

    def _show(self) -> None:
        current = self._images[0]
        held = self._loaded.get(_key(current), Preview(0, self._thumbnail))
        is_coming = held.side < self._side_for(current)
        self._page.show_picture(current, held.image, "Loading…" if is_coming else held.remark)

    def _side_for(self, image: ImageInfo) -> int:
        """Enough to fill the screen, or every pixel once it is zoomed."""
        if self._page.picture.framing.zoom != 1:
            return full_side(image)
        screen = self._page.screen()
        size = fitted(QSize(image.width, image.height), screen.size() * screen.devicePixelRatio())
        return min(full_side(image), max(size.width(), size.height()))

    def _load_next(self) -> None:
        library = self._state.library
        is_zoomed = self._page.picture.framing.zoom != 1
        for image in self._images[: _HELD_WHILE_ZOOMED if is_zoomed else None]:
            side, held = self._side_for(image), self._loaded.get(_key(image))
            if library and (held is None or held.side < side):
                if self._asked != (_key(image), side):
                    self._asked = (_key(image), side)
                    work, keep = partial(_load, library, image, side), partial(self._keep, image)
                    self._state.reader.ask("viewer-picture", work, keep)
                    self._show()
                return

    def _keep(self, image: ImageInfo, loaded: Preview) -> None:
        self._asked = None
        if _key(image) in map(_key, self._images):
            self._loaded[_key(image)] = loaded
        self._show()
        self._load_next()


def _key(image: ImageInfo) -> object:
    """What its pixels depend on. A new label or star costs no decoding."""
    return image.picture_digest, image.online


def _neighbourhood(library: AppLibrary, moments: Sequence[Moment]) -> _Neighbourhood | None:
    found = infos_at(library, moments)
    if not found or (current := found[0]).id != moments[0][0]:
        return None
    thumbnail = QImage()
    with suppress(AppError):
        thumbnail.loadFromData(library.images.thumbnail(current.id, current.time))
    neighbours = [each for each in found[1:] if each.width * each.height <= _MOST_NEIGHBOUR_PIXELS]
    times = [] if current.duration is None else library.images.frame_times(current.id)
    later = [time for time in times if time > (current.time or 0)]
    next_frame = infos_at(library, [(current.id, later[0])]) if later else []
    return _Neighbourhood([current, *next_frame, *neighbours], thumbnail, times)


def _load(library: AppLibrary, image: ImageInfo, side: int) -> Preview:
    try:
        picture = library.images.preview(image.id, side, image.time)
    except AppError as error:
        return failed_preview(side, error)
    return Preview(side, to_qimage(picture), _shortfall(image, side, picture.size))


def _shortfall(image: ImageInfo, side: int, size: tuple[int, int]) -> str:
    """A warning if the picture shown has fewer pixels than the file, and so looks less sharp."""
    if not image.online:
        return "Offline: this is only its thumbnail"
    if max(size) < side or side == full_side(image) < max(image.width, image.height):
        return f"Only {size[0]:,} × {size[1]:,} pixels of it can be shown"
    return ""
