"""One search for duplicates. Only the files of a few linked contents are looked at together."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from imagehash_app.errors import LibraryError
from imagehash_app.imaging.file_system import relative_folder
from imagehash_app.imaging.walk import reached_from
from imagehash_app.library.duplicates.appraiser import Appraiser
from imagehash_app.library.duplicates.groups import Group, as_group, as_similar_group
from imagehash_app.library.duplicates.keepers import File
from imagehash_app.library.duplicates.members import Links, duplicates_among, similar_among
from imagehash_app.library.duplicates.outside_files import OutsideFiles
from imagehash_app.library.duplicates.picture_sets import Neighbour, PictureSets
from imagehash_app.library.duplicates.shortlist import Shortlist
from imagehash_app.library.duplicates.verifier import BURST, TOPICS, Verifier
from imagehash_app.library.folders.places import place_of
from imagehash_app.library.workspace import Workspace
from imagehash_app.matching.duplicates.groups import components, links_of
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store import duplicates, folders, images
from imagehash_app.store.folders import protections

MOST_LANES = 4
"""Each holds a few pictures at full size."""
REPORT_SECONDS, SAVE_SECONDS = 0.1, 5


class DuplicateSearch:
    def __init__(
        self,
        workspace: Workspace,
        outside: OutsideFiles,
        against: Path | None,
        progress: ProgressCallback,
    ) -> None:
        self._store = workspace.store
        self._outside = outside
        self._against = [os.fsencode(against)] if against else []
        self._progress = progress
        self._lane_count = min(MOST_LANES, workspace.workers)
        self._lanes = ThreadPoolExecutor(self._lane_count, "duplicates")
        self._verifier = Verifier(workspace, outside)
        self._kept_as: dict[int, int] = {}
        """For each content in a group of duplicates, its keeper's."""
        with self._store.read() as db:
            self._distinct = duplicates.distinct_from(db)
            self._protected = protections.paths(db)
            self._roots = folders.roots(db)
            self._shortlist = Shortlist(db, outside, progress)
        self._appraiser = Appraiser(
            workspace, PictureSets(self._members, self._shortlist.look_alike)
        )
        self._is_covered = cache(self._is_reached)

    def run(self, similar: bool) -> list[Group]:
        # The verifier closes first, which ends whatever the lanes are still doing.
        # BLAS threads would spin after every small product, on the cores that the lanes need.
        with threadpool_limits(1, "blas"), self._lanes, closing(self._verifier):
            with self._store.read() as db:
                repeated = duplicates.repeated(db).tolist()
            links = links_of(self._shortlist.possible_duplicates().tolist())
            for content_id in (*repeated, *self._outside.files):
                links.setdefault(content_id, set())
            groups = self._in_lanes("Comparing images", links, self._duplicates)
            if similar:
                looser = self._links_between_keepers(self._shortlist.possibly_similar())
                groups += self._in_lanes("Comparing similar shots", looser, self._similar)
        with self._store.read() as db:  # A write may have to wait for another.
            is_untidy = not self._against and duplicates.has_stale_answers(db, TOPICS)
        if is_untidy:
            with suppress(LibraryError), self._store.write() as db:
                duplicates.forget_stale_answers(db, TOPICS)
        return groups

    def _in_lanes(
        self, stage: str, links: Links, find: Callable[[list[int], Links], list[Group]]
    ) -> list[Group]:
        """The caller's thread reports, and so can cancel, however long one set takes."""
        waiting, done, saved_at = components(links), 0, time.monotonic()
        groups: list[Group] = []
        running: dict[Future[list[Group]], int] = {}
        while True:
            self._progress(Progress(stage, done, len(links)))
            for ids in islice(waiting, 2 * self._lane_count - len(running)):
                running[self._lanes.submit(find, ids, links)] = len(ids)
            if not running:
                return groups
            for future in wait(running, REPORT_SECONDS, FIRST_COMPLETED).done:
                groups += future.result()
                done += running.pop(future)
            if time.monotonic() > saved_at + SAVE_SECONDS:
                self._verifier.save()
                saved_at = time.monotonic()

    def _duplicates(self, content_ids: list[int], links: Links) -> list[Group]:
        files = self._files(content_ids)
        if not any(map(self._is_wanted, files.values())):
            return []
        found = list(duplicates_among(files, links, self._distinct, self._verifier))
        content_of = {held[0].info.digest: content for content, held in files.items()}
        for group in found:
            contents = [content_of[file.info.digest] for file in group]
            self._kept_as.update(dict.fromkeys(contents, contents[0]))
        return [as_group(group) for group in found if self._is_wanted(group)]

    def _links_between_keepers(self, pairs: np.ndarray) -> Links:
        """Among similar shots, a keeper stands for its duplicates."""
        with self._store.read() as db:
            in_a_row = duplicates.consecutive_shots(db, BURST.total_seconds())
        ends = (
            {self._kept_as.get(id_, id_) for id_ in pair}
            for pair in np.r_[pairs, in_a_row].tolist()
        )
        return links_of(pair for pair in ends if len(pair) == 2)

    def _similar(self, content_ids: list[int], links: Links) -> list[Group]:
        held = self._files(content_ids)
        files = {content: min(each) for content, each in held.items()}
        # Identical files within the compared folder are in no group of duplicates.
        twins = {f.info.id: sorted(held[id_])[1:] for id_, f in files.items() if f.is_inside}
        if not self._is_wanted(files.values()):
            return []
        found = similar_among(files, links, self._distinct, self._verifier)
        return [
            as_similar_group([f for file in group for f in (file, *twins.get(file.info.id, ()))])
            for group in found
            if self._is_wanted(group) and _reaches_out(group)
        ]

    def _is_wanted(self, files: Iterable[File]) -> bool:
        return not self._against or any(file.is_inside for file in files)

    def _files(self, content_ids: list[int]) -> dict[int, list[File]]:
        outside_files = self._outside.files
        files = {
            id_: [
                File(info, taken, True, False, self._appraiser)
                for info, taken in outside_files[id_]
            ]
            for id_ in content_ids
            if id_ in outside_files
        }
        for content_id, file in self._indexed_files(content_ids):
            files.setdefault(content_id, []).append(file)
        return files

    def _indexed_files(self, content_ids: list[int]) -> Iterator[tuple[int, File]]:
        with self._store.read() as db:
            holders = duplicates.holders(db, content_ids)
            infos = images.info(db, holders)
        for info in (each for each in infos if self._is_covered(each.path.parent)):
            content_id, taken = holders[info.id]
            inside, protected = (_lies_in(info.path, f) for f in (self._against, self._protected))
            yield content_id, File(info, taken, inside, protected, self._appraiser)

    def _members(self, folder: Path) -> dict[str, Neighbour]:
        members = dict(self._outside.members.get(folder, {}))
        with self._store.read() as db:
            place = place_of(db, folder)
            rows = duplicates.members_of(db, place[0].id, place[1]) if place else []
        for name, content_id, digest, width, height, taken in rows:
            members[os.fsdecode(name)] = Neighbour(content_id, digest, (width, height), taken)
        return members

    def _is_reached(self, folder: Path) -> bool:
        """Until its next scan, the library holds the files of a folder that now counts as hidden.
        They must not go, and a cache's copy is no keeper."""
        return any(reached_from(bytes(folder), root.path) is not None for root in self._roots)


def _reaches_out(files: list[File]) -> bool:
    return not all(file.is_inside for file in files)


def _lies_in(path: Path, folders: list[bytes]) -> bool:
    return any(relative_folder(os.fsencode(path.parent), folder) is not None for folder in folders)
