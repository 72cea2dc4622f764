"""Learns what the files of one search hold, in them and beside them."""

import json
import os
from contextlib import suppress

from imagehash_app.errors import LibraryError, UnreadableImage
from imagehash_app.imaging.holdings import VERSION, Holdings, read_holdings
from imagehash_app.imaging.metadata.neighbours import Neighbours, Sidecar
from imagehash_app.library.workers.pictures import digest_of, open_local
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import ImageInfo
from imagehash_app.store import holdings

_LARGEST_READ_WHOLE = 16 << 20
_VIDEO_END_BYTES = 64 << 10


class Appraiser:
    """The library remembers what a content holds. Sidecars are looked for in every search."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._can_write = True
        self.neighbours = Neighbours()

    def holdings(self, image: ImageInfo) -> Holdings | None:
        """None if they cannot be read now."""
        with self._workspace.store.read() as db:
            stored = holdings.of(db, image.digest, VERSION)
        if stored:
            held, covered = json.loads(stored)
            return Holdings(held, frozenset(covered))
        if image.online:
            thumbnail = self._workspace.thumbnails.get(image.digest)
            with suppress(UnreadableImage):
                found = self._workspace.decode(read_from_disk, image, thumbnail)
                self._remember(image, found)
                return found
        return None

    def _remember(self, image: ImageInfo, found: Holdings) -> None:
        if image.id < 0 or not self._can_write:
            return
        try:
            with self._workspace.store.write() as db:
                as_json = json.dumps([found.held, sorted(found.covered)])
                holdings.put(db, image.digest, VERSION, as_json)
        except LibraryError:  # A full disk only makes the next search slower.
            self._can_write = False


def read_from_disk(image: ImageInfo, thumbnail: bytes | None) -> Holdings:
    """A worker's task."""
    try:
        with open_local(image.path) as file:
            if digest_of(file) == image.digest:
                return read_holdings(file, image.format, image.digest, thumbnail)
    except Exception as error:  # Decoders raise nearly every type on damaged input.
        raise UnreadableImage(str(error)) from error
    raise UnreadableImage("The file has changed.")


def essence_of(sidecar: Sidecar) -> bytes:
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
