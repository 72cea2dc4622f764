"""A library's images, codes and vectors, for other programs."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from imagehash_app.descriptors import descriptor_named
from imagehash_app.errors import InvalidRequest
from imagehash_app.library import indexes
from imagehash_app.library.export.tables import (
    SUFFIXES,
    Record,
    columns_with,
    record_of,
    write_table,
)
from imagehash_app.library.locations import PathLike, absolute
from imagehash_app.library.output import join_labels, whole_file
from imagehash_app.library.paths import ids_under
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback, ignore_progress
from imagehash_app.records import LOOK, ImageInfo
from imagehash_app.store import contents, images, models, selection, writings
from imagehash_app.store.connections import Connection

Ids = Sequence[int] | np.ndarray
GROUP = "duplicate_group"
_ROWS_PER_READ = 2000


class Exports:
    """Each export shows the library at one moment, by folder and name. ``where`` is a sentence,
    and ``filters`` are those of ``Library.list``. Without either, hidden images are in it too."""

    def __init__(
        self,
        workspace: Workspace,
        matching: Callable[[str | None, Mapping[str, Any]], np.ndarray],
        find_duplicates: Callable[..., Sequence[Any]],
    ) -> None:
        self._store, self._matching = workspace.store, matching
        self._find_duplicates = find_duplicates

    def write(
        self,
        file: PathLike,
        *,
        with_text: bool = False,
        vectors: bool = False,
        duplicates: bool | None = None,
        similar: bool = False,
        **options: Any,
    ) -> int:
        """``arrays`` as ``.npz``, or ``rows`` as a list. Returns how many images it holds.
        Finding ``duplicates`` takes time, so only a manifest, in ``.jsonl``, does it unasked."""
        path = absolute(file)
        if (suffix := path.suffix.lower()) == ".npz":
            if with_text or similar or duplicates:
                raise InvalidRequest("Text and groups go only into .csv, .json or .jsonl.")
            with whole_file(path, (".npz",)) as target:
                arrays = self.arrays(vectors=vectors, **options)
                # Vectors hardly shrink, and would take ten times as long.
                (np.savez if vectors else np.savez_compressed)(target, **arrays)
            return len(arrays["paths"])
        if suffix not in SUFFIXES:
            raise InvalidRequest(
                f"The name must end in .npz, .csv, .json or .jsonl, unlike {path.name}."
            )
        if vectors and suffix == ".csv":
            raise InvalidRequest("Vectors go only into .npz, .json or .jsonl.")
        duplicates = (similar or suffix == ".jsonl") if duplicates is None else duplicates
        rows = self.rows(
            with_text=with_text, vectors=vectors, duplicates=duplicates, similar=similar, **options
        )
        return write_table(path, rows, columns_with(["text"] * with_text) + [GROUP] * duplicates)

    def rows(
        self,
        where: str | None = None,
        *,
        with_text: bool = False,
        vectors: bool = False,
        duplicates: bool | None = None,
        similar: bool = False,
        by: str = LOOK,
        progress: ProgressCallback | None = None,
        **filters: Any,
    ) -> Iterator[Record]:
        """A manifest: each image's details, and the number of its group of duplicates. With
        ``similar``, similar shots share a group too."""
        indexes.check_name(by)
        duplicates = duplicates is not False
        if similar and not duplicates:
            raise InvalidRequest("Similar shots join the groups of duplicates, so leave those on.")
        progress, wanted = progress or ignore_progress, self._wanted(where, filters)
        found = self._find_duplicates(progress=progress, similar=similar) if duplicates else []
        groups = _group_numbers([group.images for group in found])
        with self._store.read() as db:
            key = indexes.active(db, by).recipe.descriptor_key if vectors else None
        return self._rows(wanted, with_text, groups if duplicates else None, key, progress)

    def _rows(
        self,
        wanted: np.ndarray | None,
        with_text: bool,
        groups: Mapping[int, int] | None,
        key: str | None,
        progress: ProgressCallback,
    ) -> Iterator[Record]:
        with self._store.read() as db:
            texts = defaultdict(str, writings.by_image(db) if with_text else {})
            for image in _read(db, selection.by_path(db, wanted), progress):
                row = record_of(image, {"text": texts[image.id]} if with_text else None)
                row |= {} if groups is None else {GROUP: groups.get(image.id)}
                yield row | {"vector": _vector_of(db, image, key)} if key else row

    def arrays(
        self,
        where: str | None = None,
        *,
        vectors: bool = True,
        by: str = LOOK,
        progress: ProgressCallback | None = None,
        **filters: Any,
    ) -> dict[str, Any]:
        """A row in each array for every image that the index covers, and the model's facts."""
        indexes.check_name(by)
        wanted = self._wanted(where, filters)
        with self._store.read() as db:
            if by == LOOK and not models.published(db):
                raise InvalidRequest("The library has no codes yet. Let indexing finish first.")
            model = indexes.active(db, by)
            ids, content_ids, codes = _coded(db, model, selection.by_path(db, wanted))
            texts = [
                (os.fspath(each.path), each.digest.hex(), join_labels(each.labels))
                for each in _read(db, ids, progress or ignore_progress)
            ]
            arrays: dict[str, Any] = {
                name: np.array([row[column] for row in texts], str)
                for column, name in enumerate(("paths", "digests", "labels"))
            }
            recipe = model.recipe
            if vectors:
                stored = contents.vectors(db, content_ids, recipe.descriptor_key)
                width = descriptor_named(recipe.descriptor).dimensions
                arrays["vectors"] = (stored if len(ids) else np.empty((0, width))).astype("f4")
        facts = {"bits": model.bits, "method": recipe.method, "descriptor": recipe.descriptor}
        return {**arrays, "codes": codes, **facts}

    def table(
        self,
        path: Path,
        ids: Ids,
        added: Mapping[str, Mapping[int, Any]] | None = None,
        progress: ProgressCallback = ignore_progress,
    ) -> int:
        """These images in this order. ``added`` holds further columns, each by image id."""
        added = added or {}
        with self._store.read() as db:
            rows = (
                record_of(image, {name: values[image.id] for name, values in added.items()})
                for image in _read(db, ids, progress)
            )
            return write_table(path, rows, columns_with(added))

    def _wanted(self, where: str | None, filters: Mapping[str, Any]) -> np.ndarray | None:
        wanted = self._matching(where, filters) if where or filters else None
        if wanted is not None and not len(wanted) and (given := filters.get("folder")):
            with self._store.read() as db:  # A slip must not replace a manifest with nothing.
                for folder in map(absolute, given if isinstance(given, list | tuple) else [given]):
                    if not ids_under(db, folder):
                        raise InvalidRequest(f"{folder} is no folder of this library.")
        return wanted


def _read(db: Connection, ids: Ids, progress: ProgressCallback) -> Iterator[ImageInfo]:
    for first in range(0, len(ids), _ROWS_PER_READ):
        progress(Progress("Exporting", first, len(ids)))
        yield from images.info(db, ids[first : first + _ROWS_PER_READ])


def _group_numbers(groups: list[Sequence[ImageInfo]]) -> dict[int, int]:
    """By image id. Among similar shots a keeper stands for its duplicates, which join it there."""
    first_of: dict[int, int] = {}
    members: dict[int, list[int]] = {}
    for place, group in enumerate(groups):
        members[place] = [
            id_
            for image in group
            for id_ in members.pop(first_of.setdefault(image.id, place), [image.id])
        ]
    return {id_: number for number, ids in enumerate(members.values(), 1) for id_ in ids}


def _vector_of(db: Connection, image: ImageInfo, key: str) -> list[float] | None:
    stored = contents.vectors(db, [contents.id_of(db, image.digest) or 0], key)
    return stored[0].tolist() if len(stored) else None


def _coded(db: Connection, model: models.Model, ids: np.ndarray) -> tuple[np.ndarray, ...]:
    """Those of the images that have a code, with their content ids and codes."""
    content_ids, image_ids = images.table(db).T
    codes, found = models.codes(db, model, content_ids)
    by_id = np.argsort(image_ids)
    rows = by_id[np.searchsorted(image_ids, ids, sorter=by_id)]
    rows = rows[found[rows]]
    return image_ids[rows], content_ids[rows], codes[rows]
