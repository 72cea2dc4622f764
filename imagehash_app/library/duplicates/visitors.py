"""Reads a folder that is compared with the library, and leaves no trace of it there."""

import os
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from imagehash_app.descriptors import DEFAULT_DESCRIPTOR
from imagehash_app.imaging.walk import Walk
from imagehash_app.library import locations
from imagehash_app.library.duplicates.keepers import File
from imagehash_app.library.paths import as_path
from imagehash_app.library.workers.reader import Reader
from imagehash_app.library.workers.tasks import Described, Read, Task
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.records import ImageInfo
from imagehash_app.store import contents
from imagehash_app.store.images import local_time
from imagehash_app.store.thumbnails import ThumbnailCache


class Visitors:
    """Images have negative ids, and so have the contents that the library does not hold."""

    def __init__(self, workspace: Workspace, scratch: Path) -> None:
        self._workspace = workspace
        self._content_ids: dict[bytes, int] = {}
        self.thumbnails = ThumbnailCache(scratch / "thumbnails.db")
        self.files: dict[int, list[File]] = {}
        """By content id, as are the vectors."""
        self.vectors: dict[int, np.ndarray] = {}
        self.unread: dict[Path, str] = {}

    def close(self) -> None:
        self.thumbnails.close()

    def read(self, folder: Path, indexed: Collection[Path], progress: ProgressCallback) -> None:
        """Files that cannot be read are passed over, and so are those in ``indexed``."""
        tasks: list[Task] = []
        for path, size in _files(folder):
            progress(Progress("Looking for images", len(tasks)))
            if as_path(path) not in indexed:
                tasks.append(Task(-1 - len(tasks), path, size))
        waiting, done = iter(tasks), 0
        with Reader(self._workspace.executor(), DEFAULT_DESCRIPTOR) as reader:
            while done < len(tasks):
                progress(Progress("Reading the folder", done, len(tasks)))
                reader.submit(islice(waiting, reader.room))
                for task, outcome in reader.collect():
                    done += 1
                    if isinstance(outcome, Read) and outcome.described:
                        self._add(task, outcome, outcome.described)

    def _add(self, task: Task, read: Read, described: Described) -> None:
        with self._workspace.store.read() as db:
            known_id = contents.id_of(db, read.digest)
        content_id = self._content_ids.setdefault(read.digest, known_id or task.key)
        self.thumbnails.put({read.digest: described.thumbnail})
        self.vectors[content_id] = described.vector
        info = ImageInfo(
            id=task.key,
            path=as_path(task.path),
            digest=read.digest,
            size=read.stamp[0],
            width=described.dimensions[0],
            height=described.dimensions[1],
            format=described.format,
            date=described.taken or local_time(read.stamp[1]),
            camera=described.camera,
            labels=(),
            online=True,
        )
        file = File(info, described.taken, is_inside=True, is_protected=False)
        self.files.setdefault(content_id, []).append(file)


def _files(folder: Path) -> Iterator[tuple[bytes, int]]:
    root = os.fsencode(folder)
    for listing in Walk([root], locations.own_folders()).listings(root):
        for name, (size, _) in sorted(listing.files.items()):
            yield os.path.join(root, listing.relative, name), size
