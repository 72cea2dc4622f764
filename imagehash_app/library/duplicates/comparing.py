"""Worker tasks that look at whole files. A worker keeps the last few, for their next pairs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.decode import decode
from imagehash_app.imaging.stored import Stored, decode_stored
from imagehash_app.library.workers.pictures import digest_of, open_local, reason_for
from imagehash_app.matching.duplicates import likeness
from imagehash_app.matching.duplicates.verdict import Verdict, judge

KEPT_PIXELS = 40_000_000
KEPT_PICTURES = 64


class Original(NamedTuple):
    path: Path
    digest: bytes


class _Recent(threading.local):
    def __init__(self) -> None:
        self._pictures: dict[bytes, Stored] = {}

    def pair(self, originals: tuple[Original, Original], allow_large: bool) -> list[Stored]:
        found = [self._pictures.pop(each.digest, None) for each in originals]
        self._make_room()
        for picture, original in zip(found, originals, strict=True):
            if picture is None:
                with opened(original) as file:
                    picture = decode_stored(file, allow_large)
            self._pictures[original.digest] = picture
        return [self._pictures[each.digest] for each in originals]

    def _make_room(self) -> None:
        kept = self._pictures
        while len(kept) > KEPT_PICTURES or sum(each.area for each in kept.values()) > KEPT_PIXELS:
            del kept[next(iter(kept))]


_recent = _Recent()


def compare(first: Original, second: Original, allow_large: bool) -> Verdict:
    return judge(*_recent.pair((first, second), allow_large))


def measure_sharpness(original: Original, allow_large: bool) -> float:
    with opened(original) as file:
        return likeness.sharpness(decode(file, likeness.SHARPNESS_SIDE, allow_large).pixels)


@contextmanager
def opened(original: Original) -> Iterator[BinaryIO]:
    try:
        with open_local(original.path) as file:
            if digest_of(file) != original.digest:
                raise UnreadableImage("It has changed since it was indexed.")
            yield file
    except OSError as error:
        raise UnreadableImage(reason_for(error)) from error
