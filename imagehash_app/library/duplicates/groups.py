"""Forms groups of duplicates among the files of contents that the shortlist linked."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from imagehash_app.library.duplicates.companions import are_companions
from imagehash_app.library.duplicates.keepers import File, reason_to_keep
from imagehash_app.records import ImageInfo
from imagehash_app.search.duplicates.groups import gather

Matches = Callable[[File, File], bool]
Distinct = Mapping[bytes, Set[bytes]]


@dataclass(frozen=True)
class Group:
    """``images`` starts with the keeper, and ``reason`` says why that one. ``protected`` holds
    the ids of those in protected folders, and ``spared`` of those outside a compared folder.
    In an exact group all have the same bytes."""

    kind: Literal["exact", "near"]
    images: tuple[ImageInfo, ...]
    reason: str
    protected: frozenset[int]
    spared: frozenset[int] = frozenset()

    @property
    def paths(self) -> list[Path]:
        return [image.path for image in self.images]

    @property
    def keep(self) -> Path:
        return self.images[0].path

    @property
    def surplus(self) -> list[ImageInfo]:
        """The files that are proposed for the trash."""
        staying = self.protected | self.spared
        return [image for image in self.images[1:] if image.id not in staying]

    @property
    def savings(self) -> int:
        return sum(image.size for image in self.surplus)


def groups_among(
    files: Mapping[int, list[File]],
    links: Mapping[int, Set[int]],
    distinct: Distinct,
    matches: Matches,
) -> Iterator[list[File]]:
    """Groups, each with its keeper first. ``files`` and ``links`` go by content id."""
    best_first = {content: _one_name_each(sorted(held)) for content, held in files.items()}
    free = set(best_first)
    for centre in sorted(best_first, key=lambda content: best_first[content][0]):
        if centre not in free or best_first[centre][0].is_inside:
            continue
        members = _Members(best_first, distinct, matches, centre)
        gather(centre, links, free, members.admit)
        if len(members.files) > 1:
            yield sorted(members.files)


def as_group(files: list[File]) -> Group:
    images = tuple(file.info for file in files)
    is_comparison = any(file.is_inside for file in files)
    return Group(
        kind="exact" if len({image.digest for image in images}) == 1 else "near",
        images=images,
        reason=reason_to_keep(files[0], files[1]),
        protected=frozenset(file.info.id for file in files if file.is_protected),
        spared=frozenset(file.info.id for file in files if is_comparison and not file.is_inside),
    )


class _Members:
    """A growing group. Contents join whole, so that a RAW and its JPEG that were copied together
    make two exact groups."""

    def __init__(
        self, held: Mapping[int, list[File]], distinct: Distinct, matches: Matches, centre: int
    ) -> None:
        self._held = held
        self._distinct = distinct
        self._matches = matches
        self._barred: set[bytes] = set()
        self._shots: dict[tuple[Path, str], list[Path]] = {}
        self.files: list[File] = []
        self._add(held[centre])

    def admit(self, content: int) -> bool:
        files = self._held[content]
        if files[0].info.digest in self._barred or any(map(self._has_companion, files)):
            return False
        if not self._matches(self.files[0], files[0]):
            return False
        self._add(files)
        return True

    def _add(self, files: list[File]) -> None:
        for file in files:
            if file.info.digest in self._barred or self._has_companion(file):
                continue
            self.files.append(file)
            self._barred.update(self._distinct.get(file.info.digest, ()))
            self._shots.setdefault(_shot(file), []).append(file.info.path)

    def _has_companion(self, file: File) -> bool:
        beside = self._shots.get(_shot(file), ())
        return any(are_companions(file.info.path, path) for path in beside)


def _shot(file: File) -> tuple[Path, str]:
    return file.info.path.parent, file.info.path.stem.casefold()


def _one_name_each(files: list[File]) -> list[File]:
    by_identity: dict[Hashable, File] = {}
    for file in files:
        by_identity.setdefault(file.identity, file)
    return list(by_identity.values())
