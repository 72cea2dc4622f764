"""Which of a folder's files add to an image's metadata: XMP, Takeout's JSON, a camera's notes."""

import os
import re
from collections.abc import Collection

from imagehash_app.imaging.formats import is_video_name
from imagehash_app.imaging.metadata.annotations import embedded_annotations, sidecar_annotations
from imagehash_app.imaging.metadata.movies import moi_annotations
from imagehash_app.imaging.metadata.neighbours import Owners, key_of
from imagehash_app.imaging.metadata.takeout import takeout_annotations

READERS = {
    b".xmp": sidecar_annotations,
    b".json": takeout_annotations,
    b".thm": embedded_annotations,
    b".moi": moi_annotations,
}
_OF_VIDEOS = (b".thm", b".moi")
_SUFFIXES = tuple(READERS)
_ENDING = re.compile(r"-[^\W\d_][^\d.(-]{0,16}(?=(\(\d+\))?\.\w+$)")
_LARGEST_TAKEOUT = 64 << 10


def is_sidecar(name: bytes) -> bool:
    return name.lower().endswith(_SUFFIXES)


class Sidecars:
    """Those of one folder."""

    def __init__(self) -> None:
        self._by_stem: dict[bytes, list[bytes]] = {}
        self._json: dict[str, bytes] = {}

    def __bool__(self) -> bool:
        return bool(self._by_stem or self._json)

    def add(self, name: bytes, stamp: tuple[int, int | None]) -> None:
        """``name`` is a relative path for a record in another part of a Takeout."""
        entry = b"%s/%d %d" % (name.replace(b"/", b"\0"), stamp[0], stamp[1] or 0)
        if not name.lower().endswith(b".json"):
            self._by_stem.setdefault(name.lower()[:-4], []).append(entry)
        elif stamp[0] <= _LARGEST_TAKEOUT:
            self._json.setdefault(os.fsdecode(os.path.basename(name)), entry)

    def signatures(self, images: Collection[bytes]) -> dict[bytes, bytes]:
        """For each image that has sidecars. It changes when one is made, edited or removed."""
        if not self:
            return {}
        takeout = self._takeout(images) if self._json else {}
        found = ((image, self._namesakes(image) + takeout.get(image, [])) for image in images)
        return {image: b"/".join(sorted(entries)) for image, entries in found if entries}

    def _namesakes(self, image: bytes) -> list[bytes]:
        """``a.jpg.xmp`` and ``a.xmp``, in any letter case."""
        stems = image.lower(), image.lower().rpartition(b".")[0]
        found = (entry for stem in stems for entry in self._by_stem.get(stem, ()))
        is_video = is_video_name(image.decode("latin-1"))
        return [
            e for e in found if is_video or not e.partition(b"/")[0].lower().endswith(_OF_VIDEOS)
        ]

    def _takeout(self, images: Collection[bytes]) -> dict[bytes, list[bytes]]:
        keys = {image: key_of(os.fsdecode(image)) for image in images}
        # An edit has no record of its own, and its ending is "-edited" in any language, or cut.
        # Its original may lie in another part.
        originals = {key: _ENDING.sub("", key) for key in keys.values()}
        owners = Owners({*originals, *originals.values()})
        by_key: dict[str, list[bytes]] = {}
        for name, entry in self._json.items():
            for key in set(owners.of(key_of(name))):
                by_key.setdefault(key, []).append(entry)
        found = (
            (image, by_key.get(key) or by_key.get(originals[key])) for image, key in keys.items()
        )
        return {image: entries for image, entries in found if entries}


def sidecar_names(signature: bytes) -> list[bytes]:
    return [name.replace(b"\0", b"/") for name in signature.split(b"/")[::2]] if signature else []
