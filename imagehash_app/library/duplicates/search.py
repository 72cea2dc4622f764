"""One search for duplicates. Only the files of a few linked contents are looked at together."""

import os
from collections.abc import Iterator
from pathlib import Path

from imagehash_app.imaging.walk import relative_folder
from imagehash_app.library.duplicates.appraiser import Appraiser
from imagehash_app.library.duplicates.groups import Group, as_group
from imagehash_app.library.duplicates.keepers import File
from imagehash_app.library.duplicates.members import groups_among
from imagehash_app.library.duplicates.shortlist import shortlist
from imagehash_app.library.duplicates.verifier import Verifier
from imagehash_app.library.duplicates.visitors import Visitors
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.search.duplicates.groups import components, links_of
from imagehash_app.store import duplicates, images
from imagehash_app.store.folders import protections


class DuplicateSearch:
    def __init__(
        self,
        workspace: Workspace,
        visitors: Visitors,
        against: Path | None,
        progress: ProgressCallback,
    ) -> None:
        self._store = workspace.store
        self._visitors = visitors
        self._against = [os.fsencode(against)] if against else []
        self._progress = progress
        self._position = Progress("Comparing images")
        self._appraiser = Appraiser(workspace)
        self._verifier = Verifier(workspace, visitors)
        with self._store.read() as db:
            self._distinct = duplicates.distinct_from(db)
            self._protected = protections.paths(db)

    def run(self) -> list[Group]:
        with self._store.read() as db:
            links = links_of(shortlist(db, self._visitors, self._progress).tolist())
            for content_id in (*duplicates.repeated(db).tolist(), *self._visitors.files):
                links.setdefault(content_id, set())
        groups: list[Group] = []
        done = 0
        for content_ids in components(links):
            self._position = Progress(self._position.stage, done, len(links))
            self._progress(self._position)
            groups += self._groups(content_ids, links)
            done += len(content_ids)
        return groups

    def _groups(self, content_ids: list[int], links: dict[int, set[int]]) -> Iterator[Group]:
        files = self._files(content_ids)
        if any(map(self._is_wanted, files.values())):
            found = groups_among(files, links, self._distinct, self._matches)
            yield from map(as_group, filter(self._is_wanted, found))

    def _is_wanted(self, files: list[File]) -> bool:
        return not self._against or any(file.is_inside for file in files)

    def _matches(self, keeper: File, other: File) -> bool:
        self._progress(self._position)  # A long burst must not hold up a cancel.
        return self._verifier.matches(keeper, other)

    def _files(self, content_ids: list[int]) -> dict[int, list[File]]:
        visiting = self._visitors.files
        files = {id_: list(visiting[id_]) for id_ in content_ids if id_ in visiting}
        with self._store.read() as db:
            holders = duplicates.holders(db, content_ids)
            infos = images.info(db, holders)
        for info in infos:
            content_id, taken = holders[info.id]
            inside, protected = (_lies_in(info.path, f) for f in (self._against, self._protected))
            file = File(info, taken, inside, protected, self._appraiser)
            files.setdefault(content_id, []).append(file)
        return files


def _lies_in(path: Path, folders: list[bytes]) -> bool:
    return any(relative_folder(os.fsencode(path.parent), folder) is not None for folder in folders)
