"""Browsing a library: which images there are, and what each looks like."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
from PIL import Image

from imagehash_app.errors import InvalidRequest, LibraryError, UnreadableImage
from imagehash_app.imaging.decode import WORKING_SIZE, decode_cut_out, decode_with_alpha
from imagehash_app.library.search.conditions import ANYTHING, Condition
from imagehash_app.library.search.evaluation import matching
from imagehash_app.library.workers.pictures import (
    as_thumbnail,
    from_thumbnail,
    read_file,
    read_picture,
    read_source,
)
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import ImageInfo
from imagehash_app.store import contents, frames, images, videos

_ROWS_PER_READ = 2000


class Images:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def ids(self, condition: Condition = ANYTHING) -> np.ndarray:
        """By folder and name or, within a collection, in its order."""
        with self._workspace.store.read() as db:
            return matching(db, condition)

    def each(self, ids: Sequence[int] | np.ndarray) -> Iterator[ImageInfo]:
        """As ``info``, for any number of images."""
        for first in range(0, len(ids), _ROWS_PER_READ):
            yield from self.info(ids[first : first + _ROWS_PER_READ])

    def frame_times(self, image_id: int) -> list[float]:
        """Of a video's stored frames, in order. A picture has none."""
        with self._workspace.store.read() as db:
            return frames.times_in(db, image_id)

    def videos_waiting(self) -> int:
        """How many videos the scans have met and left out, apart from those of Live Photos."""
        with self._workspace.store.read() as db:
            return videos.waiting(db)

    def info(self, ids: Iterable[int], times: Mapping[int, float] | None = None) -> list[ImageInfo]:
        """In the order asked for, without those that are no longer indexed. A video is at its
        poster, or at the stored frame nearest to the time that is given for its id."""
        with self._workspace.store.read() as db:
            return images.info_at(db, ids, times or {})

    def one(self, image_id: int, time: float | None = None) -> ImageInfo:
        for info in self.info([image_id], None if time is None else {image_id: time}):
            return info
        raise InvalidRequest("That image is no longer in the library.")

    def thumbnail(self, image_id: int, time: float | None = None) -> bytes:
        """JPEG bytes, made again from the file if the cache has lost them."""
        info = self.one(image_id, time)
        if jpeg := self._workspace.thumbnails.get(info.picture_digest):
            return jpeg
        pixels, digest = self._read(info, WORKING_SIZE)
        jpeg = as_thumbnail(pixels)
        if digest == info.picture_digest:
            with suppress(LibraryError):  # A full disk is no reason to hide the picture.
                self._workspace.thumbnails.put({digest: jpeg})
        return jpeg

    def thumbnail_pixels(self, info: ImageInfo) -> Image.Image:
        """The library is asked again only if the cache has no sound thumbnail."""
        cached = self._workspace.thumbnail(info.picture_digest)
        return cached or from_thumbnail(self.thumbnail(info.id, info.time))

    def preview(self, image_id: int, longest_side: int, time: float | None = None) -> Image.Image:
        """The file's own pixels or, if it cannot be read now, its thumbnail's."""
        info = self.one(image_id, time)
        if info.online:
            with suppress(UnreadableImage):
                return self._read(info, longest_side)[0]
        return from_thumbnail(self.thumbnail(image_id, time))

    def cut_out(self, image_id: int, longest_side: int, time: float | None = None) -> Image.Image:
        """The file's own pixels, with their alpha. A thumbnail never stands in for them."""
        info = self.one(image_id, time)
        try:
            if info.duration is not None:
                return self._read(info, longest_side)[0]
            return self._workspace.decode(read_file, decode_cut_out, info.path, longest_side)
        except UnreadableImage as error:
            raise UnreadableImage(f"{info.path} cannot be read. {error}") from error

    def preview_with_alpha(
        self, image_id: int, longest_side: int, time: float | None = None
    ) -> tuple[Image.Image, Image.Image | None]:
        """The preview, and where its ground shows through, if the file can be read and says."""
        info = self.one(image_id)
        if info.duration is not None:
            return self.preview(image_id, longest_side, time), None
        if info.online:
            with suppress(UnreadableImage):
                return self._workspace.decode(read_file, decode_with_alpha, info.path, longest_side)
        return from_thumbnail(self.thumbnail(image_id)), None

    def frame(self, digest: bytes, longest_side: int) -> Image.Image | None:
        """The pixels of a video's stored frame, from its file. None for any other digest."""
        with self._workspace.store.read() as db:
            sources = contents.sources(db, [contents.id_of(db, digest) or 0])
        if not sources or sources[0].time is None:
            return None
        return self._workspace.decode(read_source, sources[0], longest_side)

    def _read(self, info: ImageInfo, longest_side: int) -> tuple[Image.Image, bytes]:
        """The pixels, and the digest of what they were read from."""
        if info.duration is not None and (pixels := self.frame(info.picture_digest, longest_side)):
            return pixels, info.picture_digest
        return self._workspace.decode(read_picture, info.path, longest_side)
