"""The published model's codes, held in memory for searching."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.models.encoder import Encoder
from imagehash_app.search.hamming import BLOCK_ROWS, HammingIndex
from imagehash_app.store import contents, images, models, settings
from imagehash_app.store.connections import Connection

Describe = Callable[[str, Image.Image], np.ndarray]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The arrays and the index have a row for each image, sorted by content."""

    revision: int
    departures: int
    encoders: list[Encoder]
    image_ids: np.ndarray
    content_ids: np.ndarray
    index: HammingIndex
    tie_codes: np.ndarray | None
    describe: Describe

    @property
    def model(self) -> models.Model:
        return self.encoders[0].model

    def vectors(self, db: Connection, rows: np.ndarray) -> np.ndarray:
        recipe = self.model.recipe
        vectors = contents.vectors(db, self.content_ids[rows], recipe.descriptor_key)
        return vectors.astype(np.float32)


class Snapshots:
    def __init__(self, describe: Describe) -> None:
        self._describe = describe
        self._lock = threading.Lock()
        self._latest: Snapshot | None = None

    def current(self, db: Connection) -> Snapshot:
        revision = settings.index_revision(db)
        with self._lock:
            if self._latest is None or self._latest.revision != revision:
                self._latest = self._load(db, revision)
            return self._latest

    def _load(self, db: Connection, revision: int) -> Snapshot:
        published = models.published(db)
        if not published:
            raise InvalidRequest(
                "The library cannot be searched yet. Let indexing finish, or run it again."
                if images.count(db)
                else "The library has no images yet. Index a folder first."
            )
        loaded = {each.model: each for each in self._latest.encoders} if self._latest else {}
        encoders = [loaded.get(model) or Encoder(db, model) for model in published]
        departures = images.departures(db)
        columns = _grown(db, self._latest, departures, published) if self._latest else None
        self._latest = None  # Its memory is needed for the next.
        content_ids, image_ids, codes, *ties = columns or _columns(db, published)
        index, tie_codes = HammingIndex(codes), ties[0] if ties else None
        return Snapshot(
            revision, departures, encoders, image_ids, content_ids, index, tie_codes, self._describe
        )


def _columns(db: Connection, published: list[models.Model], after: int = 0) -> list[np.ndarray]:
    """Content ids above ``after``, image ids and each model's codes, where all have a code."""
    content_ids, image_ids = images.table(db, after).T
    codes, found = zip(*(models.codes(db, model, content_ids) for model in published), strict=True)
    is_coded = np.all(found, axis=0)
    columns = [content_ids, image_ids, *codes]
    return columns if is_coded.all() else [each[is_coded] for each in columns]


def _grown(
    db: Connection, old: Snapshot, departures: int, published: list[models.Model]
) -> list[np.ndarray] | None:
    """The old rows and those of newer contents, if nothing else has changed."""
    if (departures, published) != (old.departures, [each.model for each in old.encoders]):
        return None
    after = int(old.content_ids.max(initial=0))
    content_ids, image_ids, codes, *ties = _columns(db, published, after)
    if len(old.index) + len(codes) != images.count(db):
        return None
    return [
        np.concatenate([old.content_ids, content_ids]),
        np.concatenate([old.image_ids, image_ids]),
        _after_those_of(old.index, codes),
        *(np.vstack([old.tie_codes, each]) for each in ties if old.tie_codes is not None),
    ]


def _after_those_of(index: HammingIndex, codes: np.ndarray) -> np.ndarray:
    """The index's codes and then these, copied in blocks so that no third copy is held."""
    joined = np.empty((len(index) + len(codes), codes.shape[1]), np.uint8)
    for first in range(0, len(index), BLOCK_ROWS):
        end = min(first + BLOCK_ROWS, len(index))
        joined[first:end] = index.codes(np.arange(first, end))
    joined[len(index) :] = codes
    return joined
