"""Decides which files form a group, among the contents that the shortlist linked.

Files and links go by content id.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Set
from pathlib import Path

from imagehash_app.library.duplicates.companions import are_companions, shot_of
from imagehash_app.library.duplicates.keepers import File
from imagehash_app.library.duplicates.verifier import Unverified, Verifier
from imagehash_app.matching.duplicates.groups import gather
from imagehash_app.matching.duplicates.verdict import Ancestor, Difference, Verdict

Links = Mapping[int, Set[int]]
Distinct = Mapping[bytes, Set[bytes]]


def duplicates_among(
    files: Mapping[int, list[File]], links: Links, distinct: Distinct, verifier: Verifier
) -> Iterator[list[File]]:
    """Groups, each with its keeper first. Every member has been compared with that keeper."""
    held = {content: _one_name_each(sorted(each)) for content, each in files.items()}
    search = _Search(held, links, distinct, verifier)
    for centre in sorted(held, key=lambda content: _promise(held[content][0])):
        # A search that moves on to a better keeper may leave its first centre behind.
        while centre in search.free and not held[centre][0].is_inside:
            if len(group := search.group_near(centre)) > 1:
                yield group


def similar_among(
    files: Mapping[int, File], links: Links, distinct: Distinct, verifier: Verifier
) -> Iterator[list[File]]:
    """Groups, each with its sharpest first. A shot need only resemble one other, as in a pan."""
    free = set(files)
    for start in sorted(files, key=lambda content: files[content].info.path):
        if start not in free:
            continue
        free.remove(start)
        members, contents = _Members(distinct, [files[start]]), [start]
        for content in contents:
            for other in sorted(links[content] & free):
                file = files[other]
                if members.allows([file]) and verifier.are_similar(files[content], file):
                    free.remove(other)
                    members.add([file])
                    contents.append(other)
        if len(contents) > 1:
            yield sorted(
                members.files,
                key=lambda file: (file.info.damaged, -verifier.sharpness(file), file.info.path),
            )


class _Search:
    def __init__(
        self, held: Mapping[int, list[File]], links: Links, distinct: Distinct, verifier: Verifier
    ) -> None:
        self._held = held
        self._content_of = {files[0].info.digest: content for content, files in held.items()}
        self._links = links
        self._distinct = distinct
        self._verifier = verifier
        self._verdicts: dict[int, dict[int, Verdict]] = defaultdict(dict)
        self.free = set(held)

    def group_near(self, centre: int) -> list[File]:
        """Comparing may show that another file is the better keeper: the group is then gathered
        anew around that one."""
        tried = set()
        while True:
            tried.add(centre)
            contents, files = self._gather(centre)
            best = self._content_of[min(files).info.digest]
            if best in tried:
                self.free -= contents
                return [files[0], *sorted(files[1:])]
            centre = best

    def _gather(self, centre: int) -> tuple[set[int], list[File]]:
        members = _Members(self._distinct, self._held[centre])
        doubts: dict[int, str | None] = {centre: None}

        def admit(content: int) -> bool:
            # A damaged file stands in for no other, even as the library's only copy of it.
            if self._held[centre][0].info.damaged or not members.allows(self._held[content]):
                return False
            is_same, doubt = self._compare(centre, content)
            is_same = is_same and not self._belongs_elsewhere(content, centre)
            if is_same:
                members.add(self._held[content])
                doubts[content] = doubt
            return is_same

        gather(centre, self._links, self.free, admit)
        for content, doubt in doubts.items():
            known = self._verdicts[content]
            verdicts = {
                self._held[id_][0].info.digest: known[id_] for id_ in known if id_ in doubts
            }
            for file in self._held[content]:
                file.doubt, file.verdicts = doubt, verdicts
        return set(doubts), members.files

    def _belongs_elsewhere(self, content: int, centre: int) -> bool:
        """Whether it only resembles the centre, and is a plain copy of a file that does not."""
        verdict = self._verdicts[content].get(centre)
        if verdict is None or verdict.difference is Difference.NONE:
            return False
        for other in sorted(self._links[content] & self.free - {centre}):
            self._compare(content, other)
            if self._verdicts[content].get(other) == Verdict(Difference.NONE, Ancestor.SECOND):
                return not self._compare(centre, other)[0]
        return False

    def _compare(self, centre: int, other: int) -> tuple[bool, str | None]:
        """Whether they belong together, and why that is in doubt."""
        try:
            verdict = self._verifier.verdict(
                *(_at_hand(self._held[id_]) for id_ in (centre, other))
            )
        except Unverified as cause:
            return True, f"Only the thumbnails were compared: {cause}."
        self._verdicts[centre][other], self._verdicts[other][centre] = verdict, verdict.swapped()
        return verdict.is_one_picture, None


class _Members:
    """A growing group. Contents join whole, so that a RAW and its JPEG that were copied together
    make two exact groups."""

    def __init__(self, distinct: Distinct, first: list[File]) -> None:
        self._distinct = distinct
        self._barred: set[bytes] = set()
        self._shots: dict[Hashable, list[Path]] = {}
        self.files: list[File] = []
        self.add(first)

    def allows(self, files: list[File]) -> bool:
        return files[0].info.digest not in self._barred and not any(map(self._has_companion, files))

    def add(self, files: list[File]) -> None:
        for file in files:
            if self.allows([file]):
                self.files.append(file)
                self._barred.update(self._distinct.get(file.info.digest, ()))
                self._shots.setdefault(shot_of(file.info.path), []).append(file.info.path)

    def _has_companion(self, file: File) -> bool:
        beside = self._shots.get(shot_of(file.info.path), ())
        return any(are_companions(file.info.path, path) for path in beside)


def _promise(file: File) -> tuple[bool, bool, int, int, Path]:
    """Likely keepers first, by what is known without opening a file."""
    info = file.info
    return info.damaged, file.status is None, -info.width * info.height, -info.size, info.path


def _at_hand(files: list[File]) -> File:
    return next((file for file in files if file.status), files[0])


def _one_name_each(files: list[File]) -> list[File]:
    by_identity: dict[Hashable, File] = {}
    for file in files:
        by_identity.setdefault(file.identity, file)
    return list(by_identity.values())
