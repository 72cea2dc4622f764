"""A library's images and codes, for other programs."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.export.tables import write_table
from imagehash_app.library.locations import PathLike, absolute
from imagehash_app.library.output import whole_file
from imagehash_app.library.search.conditions import ANYTHING
from imagehash_app.library.search.evaluation import matching
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback, ignore_progress
from imagehash_app.records import ImageInfo
from imagehash_app.store import images, models, writings
from imagehash_app.store.connections import Connection

Ids = Sequence[int] | np.ndarray
_ROWS_PER_READ = 2000


class Exports:
    """Each file shows the library at one moment. The methods return how many images it holds."""

    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def write(
        self, file: PathLike, *, with_text: bool = False, progress: ProgressCallback | None = None
    ) -> int:
        """The whole library: its codes as ``.npz``, or its images as ``.csv`` or ``.json``."""
        path, progress = absolute(file), progress or ignore_progress
        if path.suffix.lower() == ".npz":
            if with_text:
                raise InvalidRequest("The text in pictures goes only into .csv or .json.")
            return self.codes(path, progress)
        if path.suffix.lower() not in (".csv", ".json"):
            raise InvalidRequest(f"The name must end in .npz, .csv or .json, unlike {path.name}.")
        with self._store.read() as db:
            ids = matching(db, ANYTHING)
            added = {"text": defaultdict(str, writings.by_image(db))} if with_text else None
        return self.table(path, ids, added, progress)

    def table(
        self,
        path: Path,
        ids: Ids,
        added: Mapping[str, Mapping[int, Any]] | None = None,
        progress: ProgressCallback = ignore_progress,
    ) -> int:
        """``added`` holds further columns, each with a value for every image id."""
        added = added or {}
        with self._store.read() as db:
            rows = (
                (image, {name: values[image.id] for name, values in added.items()})
                for image in _read(db, ids, progress)
            )
            return write_table(path, rows, list(added))

    def codes(self, path: Path, progress: ProgressCallback = ignore_progress) -> int:
        """Every image's code under the active model, by folder and name, as ``.npz``."""
        with self._store.read() as db, whole_file(path, (".npz",)) as file:
            if not (published := models.published(db)):
                raise InvalidRequest("The library has no codes yet. Let indexing finish first.")
            model = published[0]
            ids, codes = _coded(db, model)
            np.savez_compressed(
                file,
                paths=np.array([os.fspath(each.path) for each in _read(db, ids, progress)], str),
                codes=codes,
                bits=model.bits,
                method=model.recipe.method,
                descriptor=model.recipe.descriptor,
            )
        return len(ids)


def _read(db: Connection, ids: Ids, progress: ProgressCallback) -> Iterator[ImageInfo]:
    for first in range(0, len(ids), _ROWS_PER_READ):
        progress(Progress("Exporting", first, len(ids)))
        yield from images.info(db, ids[first : first + _ROWS_PER_READ])


def _coded(db: Connection, model: models.Model) -> tuple[np.ndarray, np.ndarray]:
    content_ids, image_ids = images.table(db).T
    codes, found = models.codes(db, model, content_ids)
    by_id = np.argsort(image_ids)
    rows = by_id[np.searchsorted(image_ids, matching(db, ANYTHING), sorter=by_id)]
    rows = rows[found[rows]]
    return image_ids[rows], codes[rows]
