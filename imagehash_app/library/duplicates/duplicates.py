"""Finds the files that hold the same picture, and remembers which the user says do not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import combinations
from pathlib import Path

from imagehash_app.descriptors import DEFAULT_DESCRIPTOR
from imagehash_app.errors import InvalidRequest
from imagehash_app.library import locations
from imagehash_app.library.drafts import draft_in
from imagehash_app.library.duplicates.groups import Groups
from imagehash_app.library.duplicates.outside_files import OutsideFiles
from imagehash_app.library.duplicates.search import DuplicateSearch
from imagehash_app.library.locations import PathLike
from imagehash_app.library.passes.runner import Runner
from imagehash_app.library.passes.vectors import Vectors
from imagehash_app.library.paths import ids_under
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import ProgressCallback, ignore_progress
from imagehash_app.records import ImageInfo
from imagehash_app.store import duplicates, folders, settings


class Duplicates:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.store

    def find(
        self,
        against: PathLike | None = None,
        progress: ProgressCallback | None = None,
        similar: bool = False,
    ) -> Groups:
        """The groups, most space to gain first. A file is in one group of duplicates at most.

        With ``similar``, groups of similar shots follow. There a keeper stands for its duplicates.

        With ``against``, only those that have a file inside that folder and their keeper outside
        it. A folder that is not indexed is read but not added, and its images have negative ids.
        """
        progress = progress or ignore_progress
        folder = None if against is None else locations.absolute(against)
        with (
            draft_in(locations.cache_folder()) as scratch,
            closing(OutsideFiles(self._workspace, scratch)) as outside,
        ):
            if folder:
                self._require_a_rest(folder)
                outside.read(folder, progress)
            vectors = Vectors(self._workspace, DEFAULT_DESCRIPTOR, with_frames=False)
            Runner(self._workspace, [vectors], progress).run()
            groups = DuplicateSearch(self._workspace, outside, folder, progress).run(similar)
        groups.sort(key=lambda group: (group.kind == "similar", -group.savings, group.keep))
        return Groups(groups, outside.unread)

    def mark_distinct(self, images: Sequence[ImageInfo]) -> None:
        """No two of these will share a group again, whatever their names become."""
        with self._store.write() as db:
            duplicates.mark_distinct(db, _digest_pairs(images))
            settings.note_change(db, to_index=False)

    def unmark_distinct(self, images: Sequence[ImageInfo]) -> None:
        with self._store.write() as db:
            duplicates.unmark_distinct(db, _digest_pairs(images))
            settings.note_change(db, to_index=False)

    def _require_a_rest(self, folder: Path) -> None:
        """With nothing outside the folder, "no duplicates" would pass for a clean result."""
        with self._store.read() as db:
            counts = folders.image_counts(db)
            inside = sum(counts.get(folder_id, 0) for folder_id in ids_under(db, folder))
        if inside and inside == sum(counts.values()):
            raise InvalidRequest(
                f"{folder} holds the whole library, so there is nothing to compare it with. "
                "Choose one of its sub-folders, or a folder elsewhere."
            )


def _digest_pairs(images: Sequence[ImageInfo]) -> Iterator[tuple[bytes, bytes]]:
    counts = Counter(image.digest for image in images)
    yield from combinations(counts, 2)
    yield from ((digest, digest) for digest, count in counts.items() if count > 1)
