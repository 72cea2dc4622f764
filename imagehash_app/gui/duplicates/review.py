"""What the user has decided about each group of duplicates. Files are known by their paths,
since one that returns from the trash may have a new id."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from imagehash_app.library.duplicates import Group
from imagehash_app.records import ImageInfo


class Fate(Enum):
    KEEPER = "Keep"
    TRASH = "To the trash"
    SPARED = "Spared"
    PROTECTED = "Protected"


@dataclass(eq=False)
class Case:
    """One group under review. After a change, ``Review.update`` sets the last three fields."""

    group: Group
    images: list[ImageInfo]
    keeper: ImageInfo
    spared: set[Path] = field(default_factory=set)
    gone: set[Path] = field(default_factory=set)
    refusals: dict[Path, str] = field(default_factory=dict)
    is_distinct: bool = False
    doomed: list[ImageInfo] = field(default_factory=list)
    gain: int = 0
    is_open: bool = False

    @property
    def is_exact(self) -> bool:
        return self.group.kind == "exact"

    def present(self) -> list[ImageInfo]:
        if not self.gone:
            return self.images
        return [image for image in self.images if image.path not in self.gone]

    def reason(self) -> str:
        is_proposed = self.keeper.path == self.group.images[0].path
        return self.group.reason if is_proposed else "Your choice"

    def lose(self, path: Path, keeper: ImageInfo) -> None:
        """A redo can take a file that has since been made the keeper."""
        self.gone.add(path)
        self.refusals.pop(path, None)
        if self.keeper.path == path:
            self.keeper = next(image for image in self.images if image.path == keeper.path)

    def take_back(self, restored: dict[Path, ImageInfo]) -> None:
        self.gone -= restored.keys()
        self.images = [restored.get(image.path, image) for image in self.images]


class Review:
    def __init__(self, groups: list[Group], protected: Iterable[Path]) -> None:
        self.cases = [Case(group, list(group.images), group.images[0]) for group in groups]
        self.open: list[Case] = []
        self.rows: dict[Case, int] = {}
        """Each open case's place in ``open``."""
        self._folders = _prefixes(protected)
        for case in self.cases:
            case.spared = {image.path for image in case.images if image.id in case.group.spared}
        self.update(self.cases)

    def protect(self, folders: Iterable[Path]) -> None:
        if (prefixes := _prefixes(folders)) != self._folders:
            self._folders = prefixes
            self.update(self.cases)

    def is_in_protected_folder(self, image: ImageInfo) -> bool:
        return str(image.path).startswith(self._folders)

    def fate(self, case: Case, image: ImageInfo) -> Fate:
        if image is case.keeper:
            return Fate.KEEPER
        if self.is_in_protected_folder(image):
            return Fate.PROTECTED
        return Fate.SPARED if case.spared and image.path in case.spared else Fate.TRASH

    def update(self, changed: Iterable[Case]) -> None:
        is_list_stale = False
        for case in changed:
            case.doomed = [each for each in case.present() if self.fate(case, each) is Fate.TRASH]
            case.gain = sum(image.size for image in case.doomed)
            # A move to the trash closes the case, unless a file that should go is still here.
            case.is_open = not case.is_distinct and (not case.gone or bool(case.doomed))
            is_list_stale |= case.is_open != (case in self.rows)
        if is_list_stale:
            self.open = [case for case in self.cases if case.is_open]
            self.rows = {case: row for row, case in enumerate(self.open)}

    def gain(self) -> int:
        return sum(case.gain for case in self.open)

    def exact(self) -> list[Case]:
        return [case for case in self.open if case.doomed and case.is_exact]


def _prefixes(folders: Iterable[Path]) -> tuple[str, ...]:
    return tuple(os.path.join(folder, "") for folder in folders)
