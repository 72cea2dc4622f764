"""Which of several duplicates to keep, and why."""

import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from imagehash_app.imaging.file_system import is_link, native, real_path
from imagehash_app.imaging.inventory import Inventory
from imagehash_app.imaging.metadata.typed_names import is_named_as_a_copy
from imagehash_app.imaging.readers.jpeg import has_end_marker
from imagehash_app.library.duplicates.appraiser import Appraiser
from imagehash_app.library.workers.pictures import open_local
from imagehash_app.matching.duplicates.verdict import Ancestor, Difference, Verdict
from imagehash_app.records import ImageInfo


@dataclass(eq=False)
class File:
    """A possible duplicate. The better keeper sorts first; the disk is asked only as needed.

    ``is_inside`` says that it lies in the folder that is compared with the rest. The pixels
    settle the last two: ``verdicts`` has those on it and others of its group, by their digests, and
    ``doubt`` says why it is not known to hold the keeper's picture.
    """

    info: ImageInfo
    taken: datetime | None
    is_inside: bool
    is_protected: bool
    appraiser: Appraiser
    verdicts: dict[bytes, Verdict] = field(default_factory=dict)
    doubt: str | None = None

    def __lt__(self, other: "File") -> bool:
        return _decide(self, other)[0]

    @property
    def dimensions(self) -> tuple[int, int]:
        return self.info.width, self.info.height

    @cached_property
    def status(self) -> os.stat_result | None:
        try:
            return os.stat(native(self.info.path)) if self.info.online else None
        except OSError:
            return None

    @property
    def identity(self) -> Hashable:
        """The same for all the names of one file. Some network drives give no inode numbers."""
        if self.status is None:
            return self.info.path
        if self.status.st_ino:
            return self.status.st_dev, self.status.st_ino
        return real_path(self.info.path)

    @cached_property
    def is_intact(self) -> bool:
        if self.status is None or self.status.st_size != self.info.size:
            return False
        try:
            with open_local(self.info.path) as file:
                return self.info.format != "JPEG" or has_end_marker(file)
        except OSError:
            return False

    @cached_property
    def is_link(self) -> bool:
        return is_link(self.info.path)

    @cached_property
    def inside(self) -> Inventory | None:
        """What is in the file, or None if that cannot be read now."""
        return self.appraiser.inside(self.info)

    @cached_property
    def outside(self) -> Inventory | None:
        """What is beside it and in its name, or None if that cannot be read now."""
        try:
            return self.appraiser.outside(self.info) if self.status else None
        except OSError:
            return None

    @property
    def is_beside_its_raw(self) -> bool:
        return self.outside is not None and self.appraiser.neighbours.has_raw(self.info.path)


def _standing(file: File, rival: File) -> tuple[bool, bool]:
    """Whether it is shown to be a copy of no other file, and to be the source of one. Files with
    equal pixels stand alike, although only one of them was compared with the rest."""
    if file.verdicts.get(rival.info.digest) == Verdict(Difference.NONE):
        return True, True
    sources = {each.source for each in file.verdicts.values() if each.difference is Difference.NONE}
    return Ancestor.SECOND not in sources, Ancestor.FIRST in sources


def _beyond(own: Inventory | None, other: Inventory | None) -> int:
    return len(own.beyond(other)) if own and other else 0


def _holds_more(file: File, rival: File) -> int:
    """Files with the same bytes are not opened."""
    is_twin = file.info.digest == rival.info.digest
    return _beyond(file.outside, rival.outside) + (
        0 if is_twin else _beyond(file.inside, rival.inside)
    )


def _has_more_detail(file: File, rival: File) -> bool:
    verdict = file.verdicts.get(rival.info.digest)
    return verdict is not None and verdict.source == Ancestor.FIRST


def _is_larger_source(file: File, rival: File) -> bool:
    return file.dimensions > rival.dimensions and _has_more_detail(file, rival)


# In order of weight; each scores a file against its rival. Size and fineness count only where the
# pixels bear them out.
_MERITS: tuple[tuple[str, Callable[[File, File], Any]], ...] = (
    ("outside the compared folder", lambda file, _: not file.is_inside),
    ("intact", lambda file, _: not file.info.damaged),
    ("not a link", lambda file, _: not file.is_link),
    ("protected", lambda file, _: file.is_protected),
    ("online", lambda file, _: file.status is not None),
    ("intact", lambda file, _: file.is_intact),
    ("original format", lambda file, _: file.info.format == "RAW"),
    ("source of the others", _standing),
    ("most pixels", _is_larger_source),
    ("original format", lambda file, _: file.info.format in ("PSD", "KRA", "ORA")),
    ("holds the most", _holds_more),
    ("most detail", _has_more_detail),
    ("beside its RAW file", lambda file, _: file.is_beside_its_raw),
    ("original format", lambda file, _: file.info.format == "HEIF"),
    ("not named as a copy", lambda file, _: not is_named_as_a_copy(file.info.path.name)),
    ("oldest", lambda file, _: -int(file.status.st_mtime) if file.status else 0),
    ("shortest name", lambda file, _: -len(file.info.path.name)),
)


def reason_to_keep(keeper: File, runner_up: File) -> str:
    reason = _decide(keeper, runner_up)[1]
    is_plainer = reason == "source of the others" and _is_larger_source(keeper, runner_up)
    return "most pixels" if is_plainer else reason


def _decide(one: File, other: File) -> tuple[bool, str]:
    """Whether the first is the better, and the merit that settles it."""
    for reason, merit in _MERITS:
        if (mine := merit(one, other)) != (theirs := merit(other, one)):
            return mine > theirs, reason
    return one.info.path < other.info.path, "first by path"
