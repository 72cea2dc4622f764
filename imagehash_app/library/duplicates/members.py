"""Decides which files form a group, among the contents that the shortlist linked."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Set
from pathlib import Path

from imagehash_app.library.duplicates.companions import are_companions, shot_of
from imagehash_app.library.duplicates.keepers import File
from imagehash_app.search.duplicates.groups import gather

Matches = Callable[[File, File], bool]
Distinct = Mapping[bytes, Set[bytes]]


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
        self._shots: dict[Hashable, list[Path]] = {}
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
            self._shots.setdefault(shot_of(file.info.path), []).append(file.info.path)

    def _has_companion(self, file: File) -> bool:
        beside = self._shots.get(shot_of(file.info.path), ())
        return any(are_companions(file.info.path, path) for path in beside)


def _one_name_each(files: list[File]) -> list[File]:
    by_identity: dict[Hashable, File] = {}
    for file in files:
        by_identity.setdefault(file.identity, file)
    return list(by_identity.values())
