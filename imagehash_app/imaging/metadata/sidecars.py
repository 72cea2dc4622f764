"""Which XMP sidecars belong to an image: ``a.jpg.xmp`` and ``a.xmp``, in any letter case."""

SIDECAR_SUFFIX = ".xmp"

_SUFFIX = SIDECAR_SUFFIX.encode()


def is_sidecar(name: bytes) -> bool:
    return name.lower().endswith(_SUFFIX)


class Sidecars:
    """Those of one folder."""

    def __init__(self) -> None:
        self._by_stem: dict[bytes, list[bytes]] = {}

    def __bool__(self) -> bool:
        return bool(self._by_stem)

    def add(self, name: bytes, stamp: tuple[int, int | None]) -> None:
        entry = b"%s/%d %d" % (name, stamp[0], stamp[1] or 0)
        self._by_stem.setdefault(name.lower().removesuffix(_SUFFIX), []).append(entry)

    def signature(self, image: bytes) -> bytes:
        """It changes when one of the image's sidecars is made, edited or removed."""
        if not self._by_stem:
            return b""
        stems = image.lower(), image.lower().rpartition(b".")[0]
        return b"/".join(sorted(entry for stem in stems for entry in self._by_stem.get(stem, ())))


def sidecar_names(signature: bytes) -> list[bytes]:
    return signature.split(b"/")[::2] if signature else []
