"""What the user has decided about each group of duplicates or shots. Files are known by their
paths, since one that returns from the trash may have a new id."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from functools import cached_property
from pathlib import Path

from imagehash_app.library.duplicates.groups import Group, Groups
from imagehash_app.records import ImageInfo


class Tier(IntEnum):
    DUPLICATES = 0
    SIMILAR = 1


class Fate(Enum):
    KEEPER = "Keeper"
    TRASH = "Marked for trash"
    UNMARKED = "Unmarked"
    PROTECTED = "Protected"


@dataclass(eq=False)
class Case:
    """One group under review. After a change, ``Review.update`` sets the last three fields."""

    group: Group
    images: list[ImageInfo]
    keeper: ImageInfo
    choices: dict[Path, bool] = field(default_factory=dict)
    """Whether a file is to go, where the user has said."""
    seen: set[Path] = field(default_factory=set)
    gone: set[Path] = field(default_factory=set)
    taken: set[Path] = field(default_factory=set)
    """Those that went to the trash from a group of the other tier."""
    refusals: dict[Path, str] = field(default_factory=dict)
    is_distinct: bool = False
    doomed: list[ImageInfo] = field(default_factory=list)
    gain: int = 0
    is_open: bool = False

    @property
    def is_similar(self) -> bool:
        return self.group.kind == "similar"

    @property
    def tier(self) -> Tier:
        return Tier.SIMILAR if self.is_similar else Tier.DUPLICATES

    def present(self) -> list[ImageInfo]:
        if not (absent := self.gone | self.taken):
            return self.images
        return [image for image in self.images if image.path not in absent]

    def reason(self) -> str:
        is_proposed = self.keeper.path == self.group.keep
        return self.group.reason if is_proposed else "Your choice"

    def caution(self, image: ImageInfo) -> str:
        """What might be lost with the file. Empty for the keeper, and for one that adds nothing."""
        if image is self.keeper:
            return ""
        keeper, found = self._as_found(self.keeper), self._as_found(image)
        return "" if self.twin_of(image) else self.group.caution_alone(keeper, found)

    def twin_of(self, image: ImageInfo) -> ImageInfo | None:
        """The identical file that stays in its place, if the keeper does not."""
        twin = self.group.twins(self._as_found(self.keeper)).get(self._as_found(image).id)
        if twin is None or self.choices.get(twin.path):
            return None
        return next((each for each in self.present() if each.path == twin.path), None)

    def is_proposed(self, image: ImageInfo) -> bool:
        """Whether it goes, unless the user says otherwise or its folder is protected."""
        is_spared = self.is_similar or self._as_found(image).id in self.group.spared
        return not (is_spared or self.caution(image))

    def lose(self, path: Path, keeper: ImageInfo) -> None:
        """A redo can take a file that has since been made the keeper."""
        self.gone.add(path)
        self.refusals.pop(path, None)
        if self.keeper.path == path:
            self.keeper = next(image for image in self.images if image.path == keeper.path)

    def take_back(self, restored: dict[Path, ImageInfo]) -> None:
        self.gone -= restored.keys()
        self.images = [restored.get(image.path, image) for image in self.images]

    def follow(self, other: "Case") -> None:
        """Catch up with the moves of a case that shares files with this one."""
        theirs = {image.path: image for image in other.images}
        back = {path: theirs[path] for path in (self.taken & theirs.keys()) - other.gone}
        self.taken = (self.taken - back.keys()) | (other.gone & self._found.keys())
        self.images = [back.get(image.path, image) for image in self.images]
        present = self.present()
        kept = [image for image in present if image.path == self.keeper.path]
        unmarked = [image for image in present if not self.choices.get(image.path)]
        self.keeper = (kept or unmarked or present or [self.keeper])[0]

    def _as_found(self, image: ImageInfo) -> ImageInfo:
        """With the id by which the group knows it."""
        return self._found[image.path]

    @cached_property
    def _found(self) -> dict[Path, ImageInfo]:
        return {image.path: image for image in self.group.images}


class DuplicatesReview:
    """``open`` holds the unsettled cases of the tier on show."""

    def __init__(
        self, groups: Groups, protected: Iterable[Path], tier: Tier, with_similar: bool = True
    ) -> None:
        self._with_similar = with_similar
        self.cases = [Case(group, list(group.images), group.images[0]) for group in groups]
        self.unread = groups.unread
        self.tier = tier
        self.open: list[Case] = []
        self.rows: dict[Case, int] = {}
        """Each open case's place in ``open``."""
        self._folders = _prefixes(protected)
        self._overlaps = _overlaps(self.cases)
        self.update(self.cases)

    def turn_to(self, tier: Tier) -> None:
        self.tier = tier
        self._list()

    def has_sought(self, tier: Tier) -> bool:
        return self._with_similar or tier is Tier.DUPLICATES

    def count(self, tier: Tier) -> int:
        return sum(case.is_open and case.tier is tier for case in self.cases)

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
        is_marked = case.choices.get(image.path, case.is_proposed(image))
        return Fate.TRASH if is_marked else Fate.UNMARKED

    def update(self, changed: Iterable[Case]) -> None:
        touched = dict.fromkeys(changed)
        for case in list(touched):
            for other in self._overlaps.get(case, ()):
                other.follow(case)
                touched[other] = None
        for case in touched:
            self._tally(case)
        if any(
            (case.is_open and case.tier is self.tier) != (case in self.rows) for case in touched
        ):
            self._list()

    def gain(self) -> int:
        return sum(case.gain for case in self.open)

    def marked(self) -> list[Case]:
        """The open groups of duplicates in which a file is to go."""
        return [case for case in self.open if case.doomed and not case.is_similar]

    def _tally(self, case: Case) -> None:
        present = case.present()
        case.doomed = [each for each in present if self.fate(case, each) is Fate.TRASH]
        case.gain = sum(image.size for image in case.doomed)
        # A move to the trash closes the case, unless a file that should go is still here.
        is_settled = case.is_distinct or bool(case.gone and not case.doomed)
        case.is_open = not is_settled and len(present) > 1

    def _list(self) -> None:
        self.open = [case for case in self.cases if case.is_open and case.tier is self.tier]
        self.rows = {case: row for row, case in enumerate(self.open)}


def _overlaps(cases: list[Case]) -> dict[Case, set[Case]]:
    """A picture that has duplicates may also be one of several similar shots."""
    shots = {image.path: case for case in cases if case.is_similar for image in case.images}
    overlaps: dict[Case, set[Case]] = defaultdict(set)
    for case in cases:
        for image in case.images:
            if (other := shots.get(image.path, case)) is not case:
                overlaps[case].add(other)
                overlaps[other].add(case)
    return dict(overlaps)


def _prefixes(folders: Iterable[Path]) -> tuple[str, ...]:
    return tuple(os.path.join(folder, "") for folder in folders)
