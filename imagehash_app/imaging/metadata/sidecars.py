"""Which of a folder's files add to an image's metadata: XMP sidecars and Takeout's JSON."""

import os
from collections.abc import Collection

from imagehash_app.imaging.metadata.neighbours import Owners, key_of

XMP_SUFFIX, JSON_SUFFIX = b".xmp", b".json"
_LARGEST_TAKEOUT = 64 << 10


def is_sidecar(name: bytes) -> bool:
    return name.lower().endswith((XMP_SUFFIX, JSON_SUFFIX))


class Sidecars:
    """Those of one folder."""

    def __init__(self) -> None:
        self._xmp_by_stem: dict[bytes, list[bytes]] = {}
        self._json: dict[str, bytes] = {}

    def __bool__(self) -> bool:
        return bool(self._xmp_by_stem or self._json)

    def add(self, name: bytes, stamp: tuple[int, int | None]) -> None:
        entry = b"%s/%d %d" % (name, stamp[0], stamp[1] or 0)
        if name.lower().endswith(XMP_SUFFIX):
            self._xmp_by_stem.setdefault(name.lower().removesuffix(XMP_SUFFIX), []).append(entry)
        elif stamp[0] <= _LARGEST_TAKEOUT:
            self._json[os.fsdecode(name)] = entry

    def signatures(self, images: Collection[bytes]) -> dict[bytes, bytes]:
        """For each image that has sidecars. It changes when one is made, edited or removed."""
        if not self:
            return {}
        takeout = self._takeout(images) if self._json else {}
        found = ((image, self._xmp(image) + takeout.get(image, [])) for image in images)
        return {image: b"/".join(sorted(entries)) for image, entries in found if entries}

    def _xmp(self, image: bytes) -> list[bytes]:
        """``a.jpg.xmp`` and ``a.xmp``, in any letter case."""
        stems = image.lower(), image.lower().rpartition(b".")[0]
        return [entry for stem in stems for entry in self._xmp_by_stem.get(stem, ())]

    def _takeout(self, images: Collection[bytes]) -> dict[bytes, list[bytes]]:
        keys = {image: key_of(os.fsdecode(image)) for image in images}
        owners = Owners(keys.values())
        by_key: dict[str, list[bytes]] = {}
        for name, entry in self._json.items():
            for key in set(owners.of(key_of(name))):
                by_key.setdefault(key, []).append(entry)
        return {image: by_key[key] for image, key in keys.items() if key in by_key}


def sidecar_names(signature: bytes) -> list[bytes]:
    return signature.split(b"/")[::2] if signature else []
