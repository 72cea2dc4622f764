"""A group of duplicates or of similar shots, and which of its files may go to the trash."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from imagehash_app.library.duplicates.keepers import File, reason_to_keep
from imagehash_app.records import ImageInfo


@dataclass(frozen=True)
class Group:
    """``images`` starts with the keeper, and ``reason`` says why that one. ``protected`` holds
    the ids of those in protected folders, and ``spared`` of those outside a compared folder.
    In an exact group all have the same bytes, and a similar one has the sharpest first.
    ``doubts`` says, by id, why a file is not known to hold the keeper's picture. ``derived``
    holds the ids of those that were re-saved or enlarged from another of the group."""

    kind: Literal["exact", "near", "similar"]
    images: tuple[ImageInfo, ...]
    reason: str
    protected: frozenset[int]
    spared: frozenset[int] = frozenset()
    doubts: Mapping[int, str] = field(default_factory=dict, hash=False)
    derived: frozenset[int] = frozenset()

    @property
    def paths(self) -> list[Path]:
        return [image.path for image in self.images]

    @property
    def keep(self) -> Path:
        return self.images[0].path

    def losses(self, keeper: ImageInfo, image: ImageInfo) -> tuple[str, ...]:
        """In plain words, what ``image`` holds and ``keeper`` lacks. The disk is not asked."""
        is_larger = image.width * image.height > keeper.width * keeper.height
        return ("more pixels",) if is_larger and image.id not in self.derived else ()

    @property
    def surplus(self) -> list[ImageInfo]:
        """The files that are proposed for the trash."""
        if self.kind == "similar":
            return []
        staying = self.protected | self.spared | self.doubts.keys()
        keeper, *others = self.images
        return [each for each in others if each.id not in staying and not self.losses(keeper, each)]

    @property
    def savings(self) -> int:
        return sum(image.size for image in self.surplus)


class Groups(list[Group]):
    """``unread`` gives the cause for each file of a compared folder that could not be read."""

    def __init__(self, groups: Iterable[Group], unread: Mapping[Path, str]) -> None:
        super().__init__(groups)
        self.unread = unread


def as_group(files: list[File]) -> Group:
    images = tuple(file.info for file in files)
    is_comparison = any(file.is_inside for file in files)
    return Group(
        kind="exact" if len({image.digest for image in images}) == 1 else "near",
        images=images,
        reason=reason_to_keep(files[0], files[1]),
        protected=frozenset(file.info.id for file in files if file.is_protected),
        spared=frozenset(file.info.id for file in files if is_comparison and not file.is_inside),
        doubts={file.info.id: file.doubt for file in files if file.doubt},
        derived=frozenset(file.info.id for file in files if file.is_derived),
    )
