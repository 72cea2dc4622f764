"""Loads what the tiles on screen need, off the GUI thread."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from PIL import Image
from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QImage

from imagehash_app.errors import AppError
from imagehash_app.gui.background.jobs import Lane
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.records import ImageInfo

CACHE_BYTES = 100_000_000
_MAX_INFOS = 10_000
# Charged to every cache entry, so that failures and specks cannot pile up without bound.
_ENTRY_BYTES = 2_000

_log = logging.getLogger(__name__)

Moment = tuple[int, float | None]
"""An image's id and, for a video's frame, its time."""


def to_qimage(picture: Image.Image) -> QImage:
    """An opaque copy that owns its pixels."""
    pixels = picture.convert("RGB").tobytes()
    width, height = picture.size
    shared = QImage(pixels, width, height, 3 * width, QImage.Format.Format_RGB888)
    return shared.convertToFormat(QImage.Format.Format_RGB32)


def fitted(picture: QSize, box: QSize) -> QSize:
    """The largest size of the picture's shape inside ``box``, at least one pixel each way."""
    return picture.scaled(box, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """``image`` was reduced to fit ``box``. It is None when it could not be loaded."""

    image: QImage | None
    box: QSize

    @property
    def cost(self) -> int:
        return _ENTRY_BYTES + (0 if self.image is None else self.image.sizeInBytes())


class TileLoader(Lane):
    """Feeds the grid on screen, which calls ``request`` and paints whatever has arrived.

    Only the GUI thread touches the caches. Details are kept by id and time, and thumbnails by
    content.
    """

    loaded = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._library: AppLibrary | None = None
        self._wanted: Sequence[int] = ()
        self._box = QSize()
        self._times: Mapping[int, float] = {}
        self._infos: OrderedDict[Moment, ImageInfo | None] = OrderedDict()
        self._outdated: set[Moment] = set()
        self._thumbnails: OrderedDict[bytes, Thumbnail] = OrderedDict()
        self._cached_bytes = 0
        # Details have their own lane, so that names appear while a slow disk yields pictures.
        self._info_lane = ThreadPoolExecutor(1, "tile-info")
        self._thumbnail_lane = ThreadPoolExecutor(2, "tile-thumbnail")
        self._info_job: Future | None = None
        self._thumbnail_jobs: dict[bytes, Future] = {}

    def set_library(self, library: AppLibrary | None) -> None:
        """On return, no thread uses the previous library, and it can be closed."""
        jobs = [job for job in (self._info_job, *self._thumbnail_jobs.values()) if job]
        wait([job for job in jobs if not job.cancel()])
        self._library, self._wanted, self._info_job = library, (), None
        for held in (self._thumbnail_jobs, self._infos, self._outdated, self._thumbnails):
            held.clear()
        self._cached_bytes = 0
        self.loaded.emit()

    def refresh(self) -> None:
        """Read details again and retry failures. What is known stays on show meanwhile."""
        self._outdated = set(self._infos)
        for digest in [key for key, held in self._thumbnails.items() if held.image is None]:
            self._forget_thumbnail(digest)
        self._schedule()

    def reload(self) -> None:
        """Load the pictures again too. They stay on show until then."""
        for digest, held in self._thumbnails.items():
            self._thumbnails[digest] = Thumbnail(held.image, QSize())
        self._schedule()

    def shutdown(self) -> None:
        self.set_library(None)
        self._info_lane.shutdown()
        self._thumbnail_lane.shutdown()

    def request(self, ids: Sequence[int], box: QSize) -> None:
        """Load these, first to last, to fit ``box`` device pixels. Earlier requests lapse."""
        if (ids, box) != (self._wanted, self._box):
            self._wanted, self._box = ids, box
            self._schedule()

    def set_times(self, times: Mapping[int, float]) -> None:
        """The frames that stand for videos from now on, by id. Other videos show their posters."""
        self._times = times
        self._schedule()

    def time_of(self, image_id: int) -> float | None:
        return self._times.get(image_id)

    def info(self, image_id: int) -> ImageInfo | None:
        return self._infos.get((image_id, self.time_of(image_id)))

    def thumbnail(self, info: ImageInfo) -> Thumbnail | None:
        """None until loaded. Just after a change of size, it may still have the old one."""
        return self._thumbnails.get(info.picture_digest)

    def picture(self, image_id: int) -> QImage | None:
        thumbnail = (info := self.info(image_id)) and self.thumbnail(info)
        return thumbnail.image if thumbnail else None

    def read_infos(self, ids: Sequence[int]) -> list[ImageInfo]:
        """Read at once, in the caller's thread, for a gesture that cannot wait."""
        return [] if self._library is None else self._library.images.info(ids)

    def _schedule(self) -> None:
        if self._library is not None:
            self._schedule_infos(self._library)
            self._schedule_thumbnails(self._library)

    def _schedule_infos(self, library: AppLibrary) -> None:
        wanted = [(image_id, self.time_of(image_id)) for image_id in self._wanted]
        for known in filter(self._infos.__contains__, wanted):
            self._infos.move_to_end(known)
        missing = [key for key in wanted if key not in self._infos or key in self._outdated]
        if missing and self._info_job is None:
            self._info_job = self._info_lane.submit(_load_infos, library, missing)
            self._when_done(self._info_job, self._deliver, self._store_infos, self._outdated)

    def _schedule_thumbnails(self, library: AppLibrary) -> None:
        wanted = self._wanted_by_digest()
        for digest, job in list(self._thumbnail_jobs.items()):
            if digest not in wanted and job.cancel():
                del self._thumbnail_jobs[digest]
        for digest, info in wanted.items():
            if digest in self._thumbnails:
                self._thumbnails.move_to_end(digest)
            self._start_thumbnail(library, digest, info)

    def _wanted_by_digest(self) -> dict[bytes, ImageInfo]:
        return {info.picture_digest: info for info in map(self.info, self._wanted) if info}

    def _start_thumbnail(self, library: AppLibrary, digest: bytes, info: ImageInfo) -> None:
        held = self._thumbnails.get(digest)
        if digest in self._thumbnail_jobs or (held and held.box == self._box):
            return
        job = self._thumbnail_lane.submit(_load_thumbnail, library, info, self._box)
        self._thumbnail_jobs[digest] = job
        self._when_done(job, self._deliver, self._store_thumbnail, digest)

    def _deliver(self, store: Callable[[Future, Any], None], key: object, job: Future) -> None:
        if not job.cancelled():
            store(job, key)
            self.loaded.emit()

    def _store_infos(self, job: Future, outdated: set[Moment]) -> None:
        if job is not self._info_job:
            return
        self._info_job = None
        for moment, info in job.result().items():
            self._infos[moment] = info
            # A refresh replaces the set: details that were read before it stay outdated.
            if outdated is self._outdated:
                self._outdated.discard(moment)
            else:
                self._outdated.add(moment)
        while len(self._infos) > _MAX_INFOS:
            self._outdated.discard(self._infos.popitem(last=False)[0])
        self._schedule()

    def _store_thumbnail(self, job: Future, digest: bytes) -> None:
        if job is not self._thumbnail_jobs.get(digest):
            return
        thumbnail = self._thumbnail_jobs.pop(digest).result()
        self._forget_thumbnail(digest)
        self._thumbnails[digest] = thumbnail
        self._cached_bytes += thumbnail.cost
        if self._cached_bytes > CACHE_BYTES:
            self._evict()
        # The tiles may have changed size while this batch was loading.
        if not self._thumbnail_jobs:
            self._schedule()

    def _evict(self) -> None:
        """Drop the least recently wanted, with room to spare, and none that is wanted now."""
        wanted = self._wanted_by_digest()
        for digest in [key for key in self._thumbnails if key not in wanted]:
            if self._cached_bytes <= 0.9 * CACHE_BYTES:
                break
            self._forget_thumbnail(digest)

    def _forget_thumbnail(self, digest: bytes) -> None:
        if held := self._thumbnails.pop(digest, None):
            self._cached_bytes -= held.cost


def _load_infos(library: AppLibrary, moments: list[Moment]) -> dict[Moment, ImageInfo | None]:
    infos: dict[int, ImageInfo] = {}
    try:
        infos = {info.id: info for info in infos_at(library, moments)}
    except AppError as error:
        _log.warning("Could not read the details of %d images: %s", len(moments), error)
    return {moment: infos.get(moment[0]) for moment in moments}


def infos_at(library: AppLibrary, moments: Sequence[Moment]) -> list[ImageInfo]:
    times = {image_id: time for image_id, time in moments if time is not None}
    return library.images.info([image_id for image_id, _ in moments], times)


def _load_thumbnail(library: AppLibrary, info: ImageInfo, box: QSize) -> Thumbnail:
    try:
        jpeg = library.images.thumbnail(info.id, info.time)
        picture = Image.open(BytesIO(jpeg), formats=["JPEG"])
        picture.thumbnail((box.width(), box.height()), Image.Resampling.BICUBIC)
        return Thumbnail(to_qimage(picture), box)
    except (AppError, OSError) as error:
        _log.info("No thumbnail for image %d: %s", info.id, error)
        return Thumbnail(None, box)
