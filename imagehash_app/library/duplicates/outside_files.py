"""Reads a folder that is compared with the library, and leaves no trace of it there."""

import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import numpy as np

from imagehash_app.descriptors import DEFAULT_DESCRIPTOR
from imagehash_app.imaging.metadata import live_photos
from imagehash_app.imaging.metadata.dates import local_time
from imagehash_app.imaging.walk import Stamp, Walk
from imagehash_app.library import locations
from imagehash_app.library.duplicates.leftovers import leftovers
from imagehash_app.library.duplicates.picture_sets import Neighbour
from imagehash_app.library.folders import places
from imagehash_app.library.paths import as_path, ids_under
from imagehash_app.library.search.conditions import where
from imagehash_app.library.search.evaluation import matching
from imagehash_app.library.workers.pictures import reason_for
from imagehash_app.library.workers.reader import Reader
from imagehash_app.library.workers.tasks import Described, Failed, Read, Task
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.records import ImageInfo
from imagehash_app.store import contents, files, images, videos
from imagehash_app.store.folders import exclusions
from imagehash_app.store.thumbnails import ThumbnailCache

_VANISHED = "It vanished, or changed, while the folder was being read."
_ABSENT = "The library has it, but it is not there now. Its drive may be unplugged."
_NOT_INDEXED = "It has not been indexed yet."
_EXCLUDED = "The folder is excluded from the library."


class OutsideFiles:
    """Images have negative ids, and so have the contents that the library does not hold."""

    def __init__(self, workspace: Workspace, scratch: Path) -> None:
        self._workspace = workspace
        self._content_ids: dict[bytes, int] = {}
        self.thumbnails = ThumbnailCache(scratch / "thumbnails.db")
        self.files: dict[int, list[tuple[ImageInfo, datetime | None]]] = {}
        """Each with its time of capture. By content id, as are the vectors, of which videos have
        none: only their bytes count."""
        self.vectors: dict[int, np.ndarray] = {}
        self.members: dict[Path, dict[str, Neighbour]] = {}
        """By folder and name."""
        self.unread: dict[Path, str] = {}
        """The cause, for each file or sub-folder that takes no part in the comparison."""

    def close(self) -> None:
        self.thumbnails.close()

    def read(self, folder: Path, progress: ProgressCallback) -> None:
        """A folder of the library is only checked for what the library does not have of it."""
        with self._workspace.store.read() as db:
            place = places.place_of(db, folder)
            is_known = place and ids_under(db, folder) and not places.exclusion_over(db, place)
            indexed = {info.path for info in images.info(db, matching(db, where(folder=folder)))}
            skipped = dict(files.skipped(db))
            excluded = set(exclusions.paths(db)) if is_known else set()
        if not is_known:
            places.require_readable_folder(folder)
        found = dict(self._pictures(folder, excluded, progress))
        for path in indexed - set(map(as_path, found)):
            if self.unread.keys().isdisjoint(path.parents):
                self.unread[path] = _ABSENT
        strangers = [path for path in found if as_path(path) not in indexed]
        if is_known:
            self.unread |= {as_path(path): skipped.get(path, _NOT_INDEXED) for path in strangers}
        else:
            tasks = [Task(-1 - at, path, found[path]) for at, path in enumerate(strangers)]
            self._describe(tasks, progress)

    def _pictures(
        self, folder: Path, excluded: set[bytes], progress: ProgressCallback
    ) -> Iterator[tuple[bytes, int]]:
        """Each one's path and size. All else that matters is noted as unread."""
        root, count = os.fsencode(folder), 0
        with self._workspace.store.read() as db:
            is_live = _is_live if videos.is_on(db) else None
        for listing in Walk([root], {*locations.own_folders(), *excluded}, is_live).listings(root):
            progress(Progress("Looking for images", count))
            inside = os.path.normpath(os.path.join(root, listing.relative))
            try:
                if listing.error:
                    raise listing.error
                self.unread |= leftovers(as_path(inside), set(map(os.fsdecode, listing.files)))
            except OSError as error:
                self.unread[as_path(inside)] = f"The folder cannot be read. {reason_for(error)}"
            for name, (size, _) in sorted(listing.files.items()):
                yield os.path.join(inside, name), size
            count += len(listing.files)
        for path in map(as_path, excluded):
            if path.is_relative_to(folder) and os.path.exists(path):
                self.unread[path] = _EXCLUDED

    def _describe(self, tasks: list[Task], progress: ProgressCallback) -> None:
        with Reader.of_files(self._workspace.executor(), DEFAULT_DESCRIPTOR) as reader:
            for task, outcome in reader.read_all(tasks, "Reading the folder", progress):
                if isinstance(outcome, Failed):
                    self.unread[as_path(task.path)] = outcome.reason or _VANISHED
                else:
                    self._add(task, outcome, outcome.described)

    def _add(self, task: Task, read: Read, described: Described) -> None:
        with self._workspace.store.read() as db:
            known_id = contents.id_of(db, read.digest)
        content_id = self._content_ids.setdefault(read.digest, known_id or task.key)
        self.thumbnails.put({read.digest: described.thumbnail})
        dated = read.metadata.date
        if described.duration is None:
            self.vectors[content_id] = described.vector
        info = ImageInfo(
            id=task.key,
            path=as_path(task.path),
            digest=read.digest,
            size=read.stamp[0],
            width=described.dimensions[0],
            height=described.dimensions[1],
            format=described.format,
            date=dated.local if dated else local_time(read.stamp[1] // 10**9),
            date_source=dated.source if dated else "mtime",
            camera=described.camera,
            labels=(),
            online=True,
            damaged=described.damaged,
            duration=described.duration,
            time=None if described.duration is None else described.time,
        )
        self.files.setdefault(content_id, []).append((info, described.taken))
        member = Neighbour(content_id, read.digest, described.dimensions, described.taken)
        self.members.setdefault(info.path.parent, {})[info.path.name] = member


def _is_live(video: tuple[bytes, Stamp], pictures: list[tuple[bytes, Stamp]]) -> bool:
    return live_photos.is_live(video[0], [path for path, _ in pictures]) is not False
