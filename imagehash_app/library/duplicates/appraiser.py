"""Learns what the files of one search hold: in them, beside them, and in their names."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from imagehash_app.errors import LibraryError, UnreadableImage
from imagehash_app.imaging.inventory import (
    VERSION,
    Inventory,
    Item,
    attributes_of,
    exactly,
    read_inventory,
)
from imagehash_app.imaging.metadata import dates, typed_names
from imagehash_app.imaging.metadata.neighbours import Neighbours, Sidecar
from imagehash_app.library.duplicates.comparing import Original, opened
from imagehash_app.library.duplicates.picture_sets import PictureSets
from imagehash_app.library.duplicates.references import References
from imagehash_app.library.workers.pictures import open_local
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import ImageInfo
from imagehash_app.store import inventories

NAME_DATE = "a date in its name"
_LARGEST_READ_WHOLE = 16 << 20
_VIDEO_END_BYTES = 64 << 10


class Appraiser:
    """The library remembers what a content holds. The rest is looked for in every search."""

    def __init__(self, workspace: Workspace, sets: PictureSets) -> None:
        self._workspace = workspace
        self._can_write = True
        self._sets = sets
        self._references = References()
        self.neighbours = Neighbours()

    def inside(self, image: ImageInfo) -> Inventory | None:
        """What is in the file. None if that cannot be read now."""
        with self._workspace.store.read() as db:
            stored = inventories.of(db, image.digest, VERSION)
        if stored:
            held, covered = json.loads(stored)
            return Inventory(held, frozenset(covered))
        if image.online:
            thumbnail = self._workspace.thumbnails.get(image.digest)
            with suppress(UnreadableImage):
                found = self._workspace.decode(read_from_disk, image, thumbnail)
                self._remember(image, found)
                return found
        return None

    def outside(self, image: ImageInfo) -> Inventory:
        """What a file with the same bytes may lack. Raises ``OSError``."""
        path = image.path
        held = dict(map(_sidecar_item, self.neighbours.sidecars(path)))
        held.update(attributes_of(path))
        held.update(self._references.to(path))
        held.update(self._sets.parts_of(path))
        held.update(_name_items(path.name))
        covered = {f"word {word}" for word in typed_names.all_words(path.name)}
        return Inventory(
            held, frozenset(covered | ({NAME_DATE} if image.date_source != "mtime" else set()))
        )

    def _remember(self, image: ImageInfo, found: Inventory) -> None:
        if image.id < 0 or not self._can_write:
            return
        try:
            with self._workspace.store.write() as db:
                as_json = json.dumps([found.held, sorted(found.covered)])
                inventories.put(db, image.digest, VERSION, as_json)
        except LibraryError:  # A full disk only makes the next search slower.
            self._can_write = False


def read_from_disk(image: ImageInfo, thumbnail: bytes | None) -> Inventory:
    """A worker's task."""
    with opened(Original(image.path, image.digest)) as file:
        try:
            return read_inventory(file, image.format, image.digest, thumbnail)
        except Exception as error:  # Decoders raise nearly every type on damaged input.
            raise UnreadableImage(str(error)) from error


def _name_items(name: str) -> Iterator[Item]:
    yield from ((f"word {word}", "words in its name") for word in typed_names.typed_words(name))
    if dates.from_name(name) or typed_names.has_date(name):
        yield NAME_DATE, NAME_DATE


def _sidecar_item(sidecar: Sidecar) -> Item:
    return exactly("a video" if sidecar.is_video else "a sidecar", "sidecar", _essence_of(sidecar))


def _essence_of(sidecar: Sidecar) -> bytes:
    """Equal for identical sidecars. One that is unreadable or huge equals only itself.

    A video is known by its size and both ends, where its tables and metadata are: reading the Live
    Photos of a whole backup would take minutes in every search."""
    with suppress(OSError), open_local(sidecar.path) as file:
        size = os.fstat(file.fileno()).st_size
        if sidecar.is_video:
            head = file.read(_VIDEO_END_BYTES)
            file.seek(max(0, size - _VIDEO_END_BYTES))
            return b"%d %b%b" % (size, head, file.read())
        if size <= _LARGEST_READ_WHOLE:
            return os.fsencode(sidecar.path.suffix.lower()) + file.read()
    return os.fsencode(sidecar.path)
