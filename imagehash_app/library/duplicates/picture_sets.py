"""Whether a picture has a part in a set: as a frame of a sequence, or as another one's mask.

Such a file may equal another and still be missed, like a held frame or an empty mask.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from imagehash_app.imaging.file_system import native
from imagehash_app.imaging.formats import is_picture_name, suffixes
from imagehash_app.imaging.inventory import Item, exactly
from imagehash_app.imaging.metadata.typed_names import typed_words

SEQUENCE = "a place in a sequence of frames"
_NUMBERED = re.compile(r"(.*?)(\d+)(\.\w+)", re.DOTALL)
_LEAST_FRAMES = 3
_EXACT_FORMATS = suffixes("png tif tiff bmp tga gif pgm ppm pbm pfm")
_ROLE = (
    r"(mask|matte|trimap|seg|segmentation|annotation|label|labelid|gt|ground.?truth|depth|alpha"
    r"|disparity|normal|target|instance|semantic)s?"
)
_ROLE_FOLDER = re.compile(
    rf"(.*[-_ ])?({_ROLE}|segmentation\w+|gt[A-Z]\w+)([-_ ].*)?", re.IGNORECASE
)
_ROLE_IN_A_NAME = re.compile(
    rf"(^|[-_. ]){_ROLE}([-_. ]?\d{{1,2}})?$|^{_ROLE}[-_. ]", re.IGNORECASE
)
_DEEPEST_MASK = 3


class Neighbour(NamedTuple):
    """A picture of a folder."""

    content_id: int
    digest: bytes
    dimensions: tuple[int, int]
    taken: datetime | None


class PictureSets:
    """``members`` gives a folder's pictures by name, and ``look_alike`` compares two contents."""

    def __init__(
        self,
        members: Callable[[Path], Mapping[str, Neighbour]],
        look_alike: Callable[[int, int], bool],
    ) -> None:
        self._members = cache(members)
        self._look_alike = look_alike
        self._runs = cache(self._find_runs)
        self._listed = cache(_listed)

    def parts_of(self, path: Path) -> Iterator[Item]:
        """Two files share an item if they have the same part in equal sets."""
        if (run := self._runs(path.parent).get(path.name)) and self._is_frame(path, run[0]):
            yield from (exactly(SEQUENCE, path.name, digest) for digest in run[1])
        if path.suffix.lower() in _EXACT_FORMATS or _ROLE_IN_A_NAME.search(path.stem):
            for picture in self._masked_by(path):
                size = b"%d" % os.path.getsize(native(picture))
                yield exactly(f"its part as the mask of {picture.name}", picture.name, size)

    def _find_runs(self, folder: Path) -> dict[str, tuple[list[str], set[bytes]]]:
        """For each name in a run of numbers and of one size: its neighbours, and the digests of
        itself and the nearest other pictures, by which the run is known."""
        members, found = self._members(folder), {}
        matches = filter(None, map(_NUMBERED.fullmatch, members))
        ordered = sorted((each[1], each[3], int(each[2][-18:]), each[0]) for each in matches)
        keyed = (
            ((start, suffix, number - place, members[name].dimensions), name)
            for place, (start, suffix, number, name) in enumerate(ordered)
        )
        for _, run in groupby(keyed, key=lambda each: each[0]):
            if len(names := [name for _, name in run]) >= _LEAST_FRAMES:
                shots = [digest for digest, _ in groupby(members[name].digest for name in names)]
                shot = 0
                for at, name in enumerate(names):
                    shot += members[name].digest != shots[shot]
                    neighbours = names[max(0, at - 1) : at] + names[at + 1 : at + 2]
                    found[name] = neighbours, set(shots[max(0, shot - 1) : shot + 2])
        return found

    def _is_frame(self, path: Path, neighbours: list[str]) -> bool:
        """Cameras and messengers number all their files, so theirs must differ in their times."""
        members = self._members(path.parent)
        own, others = members[path.name], [members[name] for name in neighbours]
        has_a_word = bool(re.search(r"[^\W\d_]{2}", path.stem))
        if has_a_word and not typed_words(path.name) and path.suffix.lower() not in _EXACT_FORMATS:
            others = [each for each in others if each.taken and own.taken not in (None, each.taken)]
        return "frame" in path.stem.lower() or any(
            self._look_alike(own.content_id, each.content_id) for each in others
        )

    def _masked_by(self, path: Path) -> Iterator[Path]:
        """The pictures of its name beside it, or in the same place beside its folder of masks."""
        stem, members = _ROLE_IN_A_NAME.sub("", path.stem), self._members(path.parent)
        beside = self._listed(path.parent)[0]
        if not stem:  # As in case-1/image.png and case-1/mask.png.
            yield from (path.with_name(each[0]) for each in beside.values() if len(beside) < 9)
        for name in beside.get(stem, ()):
            pair = [members[each].content_id for each in (name, path.name) if each in members]
            if stem != path.stem or (len(pair) == 2 and not self._look_alike(*pair)):
                yield path.with_name(name)
        for masks in path.parents[:_DEEPEST_MASK]:
            if _ROLE_FOLDER.fullmatch(masks.name):
                for folder in self._folders_beside(masks, path.parent.relative_to(masks)):
                    yield from (folder / name for name in self._listed(folder)[0].get(stem, ()))

    def _folders_beside(self, masks: Path, below: Path) -> Iterator[Path]:
        others = [
            name for name in self._listed(masks.parent)[1] if not _ROLE_FOLDER.fullmatch(name)
        ]
        for top in (masks.parent, *(masks.parent / name for name in others)):
            yield from {top, top / below}


def _listed(folder: Path) -> tuple[dict[str, list[str]], list[str]]:
    """Its pictures' names by their stems, and the names of its sub-folders."""
    pictures: dict[str, list[str]] = {}
    _, folders, names = next(os.walk(native(folder)), ("", [], []))
    for name in filter(is_picture_name, names):
        pictures.setdefault(name.rpartition(".")[0], []).append(name)
    return pictures, folders
