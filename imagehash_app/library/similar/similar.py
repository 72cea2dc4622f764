"""Searches by similarity, each on the model that was last published."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
from PIL import Image

from imagehash_app.descriptors import descriptor_named
from imagehash_app.errors import InvalidRequest
from imagehash_app.hashing import method_named
from imagehash_app.imaging.decode import WORKING_SIZE
from imagehash_app.library.images.filters import allowed_ids, cut_off
from imagehash_app.library.similar.marks import MarkedSearch
from imagehash_app.library.similar.query import Search
from imagehash_app.library.similar.snapshot import Snapshots
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import (
    Example,
    Filters,
    Ranking,
)
from imagehash_app.store import files, models


class Similar:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store
        self._snapshots = Snapshots(workspace.describe)

    def rank(
        self,
        example: Example,
        top: int,
        filters: Filters,
        liked: Sequence[Example],
        unliked: Sequence[Example],
    ) -> Ranking:
        if not isinstance(top, Integral) or top < 1:
            raise InvalidRequest(f"The number of results must be at least 1 and whole, not {top}.")
        with self._store.read() as db:
            snapshot, allowed = self._snapshots.current(db), allowed_ids(db, filters)
            mask = None if allowed is None else np.isin(snapshot.image_ids, allowed)
            if liked or unliked:
                ranking = MarkedSearch(db, snapshot, [example, *liked], unliked).rank(top, mask)
            else:
                ranking = Search(db, snapshot, example).rank(top, mask)
        return cut_off(ranking, top, filters.max_distance)

    def code(self, image_id: int) -> np.ndarray | None:
        with self._store.read() as db:
            published, content_id = models.published(db), files.content_of(db, int(image_id))
            return models.code(db, published[0], content_id) if published and content_id else None

    def load_codes(self) -> None:
        """Do now the reading that the next search would wait for."""
        with self._store.read() as db:
            if models.published(db):
                self._snapshots.current(db)

    def load_model(self) -> None:
        """Do now the imports and tables that the first picture from outside would wait for."""
        with self._store.read() as db:
            recipes = [model.recipe for model in models.published(db)]
        for recipe in recipes:
            method_named(recipe.method).create()
            if not (descriptor := descriptor_named(recipe.descriptor)).pretrained:
                descriptor.describe(Image.new("RGB", (WORKING_SIZE, WORKING_SIZE)))
