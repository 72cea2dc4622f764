"""Turns whatever the user offers as a query into pixels, through the library's own decoder."""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.decode import DETAIL_SIZE, WORKING_SIZE, normalise
from imagehash_app.imaging.file_system import native
from imagehash_app.imaging.formats import is_video_name
from imagehash_app.library import locations
from imagehash_app.library.images.images import Images
from imagehash_app.library.paths import image_at
from imagehash_app.library.workers.pictures import from_thumbnail, read_picture, read_poster
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import Example, Origin
from imagehash_app.store import videos

PictureSource = str | os.PathLike[str] | bytes | Image.Image | Example
"""A file's path, a file's bytes, a picture in memory, or one that has been read already."""

_VIDEOS_ARE_OFF = (
    "It is a video, and videos are off in this library. Search with a screenshot of it, "
    "or turn them on with “imagehash-app index --videos”."
)


class Examples:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._images = Images(workspace)

    def read(self, query: PictureSource, name: str | None = None) -> Example:
        """``name`` is what an error calls the picture; by default, its path."""
        if isinstance(query, Example):
            return query
        if isinstance(query, Image.Image):
            return Example(normalise(query))
        if isinstance(query, bytes | bytearray | memoryview):
            return Example(*self._decode(bytes(query), name or "That picture"))
        path = locations.absolute(query)
        with self._workspace.store.read() as db:
            image_id = image_at(db, path)
        if image_id and not os.path.exists(native(path)):  # Its drive is offline.
            return self.of(image_id)
        try:
            return Example(*self._decode(path, name or str(path)), path, image_id)
        except UnreadableImage:
            if is_video_name(path.name) and os.path.isfile(native(path)):
                return self._of_video(path, image_id, name or str(path))
            raise

    def _of_video(self, path: Path, image_id: int | None, name: str) -> Example:
        """Its poster."""
        with self._workspace.store.read() as db:
            is_on = videos.is_on(db)
        try:
            if not is_on:
                raise UnreadableImage(_VIDEOS_ARE_OFF)
            if image_id:
                digest = self._images.one(image_id).digest
                with suppress(UnreadableImage):  # It has changed since it was indexed.
                    if pixels := self._images.frame(digest, WORKING_SIZE):
                        return Example(pixels, digest, path, image_id)
            return Example(self._workspace.decode(read_poster, path), None, path)
        except UnreadableImage as error:
            raise UnreadableImage(f"{name} cannot be read. {error}") from error

    def read_all(self, queries: PictureSource | Iterable[PictureSource]) -> list[Example]:
        if isinstance(queries, str | bytes) or not isinstance(queries, Iterable):
            return [self.read(queries)]
        return [self.read(query) for query in queries]

    def of(self, image_id: int) -> Example:
        """An indexed image, online or not."""
        return self.of_frame(image_id, None)

    def of_frame(self, image_id: int, time: float | None) -> Example:
        """A video's stored frame. Its digest is the frame's own."""
        info = self._images.one(image_id, time)
        pixels = from_thumbnail(self._images.thumbnail(image_id, time))
        return Example(pixels, info.picture_digest, info.path, image_id)

    def in_detail(self, example: Example, source: Origin | None) -> Image.Image:
        """The example, large enough to cut parts from. ``source`` is what it was read from.

        If the file is gone or now holds another picture, the working copy has to do.
        """
        source = example.path if source is None else source
        if isinstance(source, Image.Image):
            return normalise(source, DETAIL_SIZE)
        if source is not None:
            with suppress(UnreadableImage):
                if example.digest and (frame := self._images.frame(example.digest, DETAIL_SIZE)):
                    return frame
                pixels, digest = self._workspace.decode(read_picture, source, DETAIL_SIZE)
                if digest == example.digest:
                    return pixels
        return example.pixels

    def _decode(self, source: os.PathLike[str] | bytes, name: str) -> tuple[Image.Image, bytes]:
        try:
            return self._workspace.decode(read_picture, source, WORKING_SIZE)
        except UnreadableImage as error:
            raise UnreadableImage(f"{name} cannot be read. {error}") from error


def part_of(picture: Image.Image, box: tuple[float, float, float, float]) -> Example:
    """``box`` is the left, top, right and bottom edges, in fractions of the picture."""
    left, top, right, bottom = np.multiply(box, picture.size * 2).round(3)
    edges = math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)
    return Example(normalise(picture.crop(edges)))
