"""The published model's codes, held in memory for searching."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.encoder import Encoder
from imagehash_app.search.hamming import HammingIndex
from imagehash_app.store import contents, images, models, settings
from imagehash_app.store.connections import Connection

Describe = Callable[[str, Image.Image], np.ndarray]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The arrays and the index have a row for each image, sorted by content."""

    revision: int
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
        table = images.table(db)
        coded = [models.codes(db, model) for model in published]
        for ids, _ in coded:
            table = table[np.isin(table[:, 0], ids)]
        content_ids, image_ids = table.T
        codes, *ties = (codes[np.searchsorted(ids, content_ids)] for ids, codes in coded)
        tie_codes = ties[0] if ties else None
        index = HammingIndex(codes)
        return Snapshot(
            revision, encoders, image_ids, content_ids, index, tie_codes, self._describe
        )
