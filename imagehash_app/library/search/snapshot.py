"""The codes of one index's published model, held in memory for searching."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from imagehash_app.library import indexes
from imagehash_app.library.models.encoder import Encoder, load_encoder
from imagehash_app.library.search.candidates import firsts
from imagehash_app.matching.hamming import HammingIndex
from imagehash_app.matching.scan.tiles import BLOCK_ROWS
from imagehash_app.records import LOOK, Coverage
from imagehash_app.store import contents, frames, images, models, settings
from imagehash_app.store.connections import Connection

Describe = Callable[[str, Image.Image], np.ndarray]
WIDENING = 4


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The arrays and the index have a row for each image that is covered, and a video has one more
    for each of its ``moments``."""

    revision: tuple[int, int]
    departures: int
    last_vector: int
    encoders: list[Encoder]
    image_ids: np.ndarray
    content_ids: np.ndarray
    index: HammingIndex
    tie_codes: np.ndarray | None
    describe: Describe
    moments: int

    @property
    def model(self) -> models.Model:
        return self.encoders[0].model

    def coverage(self, db: Connection) -> Coverage:
        """A video counts once all its frames do."""
        partly = frames.partly_described(db, self.model.recipe.descriptor_key)
        return Coverage(max(0, len(self.index) - self.moments - partly), images.count(db))

    def within(
        self, code: np.ndarray, count: int, mask: np.ndarray | None, least_rows: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """As the index's, with enough rows for ``count`` images, however many a video takes."""
        wanted = max(count, least_rows)
        while True:
            rows, distances = self.index.within(code, wanted, mask)
            is_all = not self.moments or len(rows) < wanted
            if is_all or len(np.unique(self.image_ids[rows])) >= count:
                return rows, distances
            wanted = WIDENING * len(rows)

    def leading(self, rows: np.ndarray, count: int) -> np.ndarray:
        """Of rows in order of merit, the places of the first ``count``, and of the best of each of
        the first ``count`` images."""
        places = np.arange(min(count, len(rows)))
        return np.union1d(places, firsts(self.image_ids[rows])[:count]) if self.moments else places

    def mask(self, image_ids: np.ndarray | None) -> np.ndarray | None:
        return None if image_ids is None else np.isin(self.image_ids, image_ids)

    def vectors(self, db: Connection, rows: np.ndarray) -> np.ndarray:
        recipe = self.model.recipe
        vectors = contents.vectors(db, self.content_ids[rows], recipe.descriptor_key)
        return vectors.astype(np.float32)


class Snapshots:
    def __init__(self, index: str, describe: Describe) -> None:
        self._index, self._describe = index, describe
        self._lock = threading.Lock()
        self._latest: Snapshot | None = None

    def current(self, db: Connection) -> Snapshot:
        if self._index != LOOK:
            indexes.require_subjects(db)
        revision = settings.index_revision(db), settings.codes_revision(db, self._index)
        with self._lock:
            if self._latest is None or self._latest.revision != revision:
                indexes.active(db, self._index)
                self._latest = self._load(db, revision)
            return self._latest

    def _load(self, db: Connection, revision: tuple[int, int]) -> Snapshot:
        published = models.published(db, self._index)
        old, self._latest = self._latest, None  # Its memory is needed for the next.
        loaded = {each.model: each for each in old.encoders} if old else {}
        encoders = [loaded.get(model) or load_encoder(db, model) for model in published]
        added = _added_since(db, old, published) if old else None
        if old and added and not len(added.columns[0]):
            return replace(old, revision=revision)
        rows = _joined(old, added) if old and added else None
        del old
        columns, moments = rows or _rows(db, published, partial(images.table, db))
        content_ids, image_ids, codes, *ties = columns
        return Snapshot(
            revision=revision,
            departures=images.departures(db),
            last_vector=contents.last_vector(db),
            encoders=encoders,
            image_ids=image_ids,
            content_ids=content_ids,
            index=HammingIndex(codes),
            tie_codes=ties[0] if ties else None,
            describe=self._describe,
            moments=moments,
        )


class _Rows(NamedTuple):
    columns: list[np.ndarray]
    moments: int


def _rows(
    db: Connection, published: list[models.Model], table: Callable[[images.Searchable], np.ndarray]
) -> _Rows:
    columns = _columns(db, published, table("images"))
    if not images.has_videos(db):
        return _Rows(columns, 0)
    moments = _columns(db, published, table("moments"))
    return _Rows([*map(np.concatenate, zip(columns, moments, strict=True))], len(moments[0]))


def _columns(db: Connection, published: list[models.Model], table: np.ndarray) -> list[np.ndarray]:
    """Content ids, image ids and each model's codes, for the rows where all have a code."""
    content_ids, image_ids = table.T
    codes, found = zip(*(models.codes(db, model, content_ids) for model in published), strict=True)
    is_coded = np.all(found, axis=0)
    columns = [content_ids, image_ids, *codes]
    return columns if is_coded.all() else [each[is_coded] for each in columns]


def _added_since(db: Connection, old: Snapshot, published: list[models.Model]) -> _Rows | None:
    """What was described since, if nothing else has changed."""
    former_models = [each.model for each in old.encoders]
    if (images.departures(db), published) != (old.departures, former_models):
        return None
    key = old.model.recipe.descriptor_key
    added = _rows(db, published, partial(images.described_since, db, key, old.last_vector))
    moments = old.moments + added.moments
    held = len(old.index) + len(added.columns[0]) - moments, moments
    return (
        added if held == (contents.coverage(db, key), images.described_moments(db, key)) else None
    )


def _joined(old: Snapshot, added: _Rows) -> _Rows:
    content_ids, image_ids, codes, *ties = added.columns
    columns = [
        np.concatenate([old.content_ids, content_ids]),
        np.concatenate([old.image_ids, image_ids]),
        _after_those_of(old.index, codes),
        *(np.vstack([old.tie_codes, each]) for each in ties if old.tie_codes is not None),
    ]
    return _Rows(columns, old.moments + added.moments)


def _after_those_of(index: HammingIndex, codes: np.ndarray) -> np.ndarray:
    """The index's codes and then these, copied in blocks so that no third copy is held."""
    joined = np.empty((len(index) + len(codes), codes.shape[1]), np.uint8)
    for first in range(0, len(index), BLOCK_ROWS):
        end = min(first + BLOCK_ROWS, len(index))
        joined[first:end] = index.codes(np.arange(first, end))
    joined[len(index) :] = codes
    return joined
