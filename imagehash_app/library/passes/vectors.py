"""The passes that describe contents for an index, and keep its model in step with them."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from imagehash_app.descriptors import descriptor_named
from imagehash_app.errors import NotEnoughLabels
from imagehash_app.hashing import DEFAULT_METHOD
from imagehash_app.library import indexes
from imagehash_app.library.models.encoder import Encoders
from imagehash_app.library.models.trainer import (
    NothingToLearn,
    Trainer,
    is_outgrown,
    recipe_for,
    renewed,
)
from imagehash_app.library.passes.base import Pass
from imagehash_app.library.workers.steps import describing
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import ProgressCallback
from imagehash_app.records import LOOK, PassStatus
from imagehash_app.store import contents, frames, images, models, settings
from imagehash_app.store.connections import Connection
from imagehash_app.store.contents import ContentFile
from imagehash_app.store.job_lock import giving_way
from imagehash_app.store.ledger import PART_BITS


class Vectors(Pass):
    """Gives contents one descriptor's vectors, by default the look index's, and their codes."""

    name = "look"
    stage = "Describing images"
    records_done = False
    indexes: tuple[str, ...] = (LOOK,)

    def __init__(
        self, workspace: Workspace, descriptor: str | None = None, with_frames: bool = True
    ) -> None:
        with workspace.store.read() as db:
            self.descriptor = descriptor or indexes.descriptor_for(db, self.indexes[0])
        self.version = self.key = descriptor_named(self.descriptor).key
        self.step = describing(self.descriptor)
        self._with_frames, self._encoders = with_frames, Encoders(self.key, self.indexes)
        super().__init__(workspace)

    def missing(self, db: Connection) -> np.ndarray:
        ids = contents.undescribed(db, self.key)
        ids = np.r_[ids, frames.undescribed(db, self.key)] if self._with_frames else ids
        return np.setdiff1d(ids << PART_BITS, self.ledger.items(db, "failed"), assume_unique=True)

    def status(self, db: Connection) -> PassStatus:
        done, failed = indexes.covered(db, self.key), self.ledger.count(db, "failed")
        return PassStatus(self.is_on(db), done, images.count(db), failed)

    def keep(self, db: Connection, outcomes: Mapping[ContentFile, Any]) -> None:
        self._described: dict[int, np.ndarray] = {}
        super().keep(db, outcomes)
        self._encoders.store(db, self._described)

    def store(self, db: Connection, source: ContentFile, result: np.ndarray) -> None:
        self._described[source.content_id] = result

    def announce(self, db: Connection) -> None:
        for index in self.indexes:
            settings.note_new_codes(db, index)


class Learning(Vectors):
    """Also trains each of its indexes' models, whenever the library has outgrown it."""

    def finish(self, progress: ProgressCallback, is_complete: bool) -> None:
        for index in self.indexes:
            if self._is_due(index, is_complete):
                train = partial(self._train_if_due, index, is_complete)
                giving_way(self.workspace.path, progress, train)

    def _is_due(self, index: str, is_complete: bool) -> bool:
        with self.workspace.store.read() as db:
            published = models.published(db, index)
            size = contents.training_size(db, None if index == LOOK else self.key)
            if size and index != LOOK and not published and not contents.coverage(db, self.key):
                return False  # Only frames are described, and not yet any video's poster.
            if not size or not published or published[0].recipe.descriptor_key != self.key:
                return size > 0 and self.descriptor == indexes.descriptor_for(db, self.indexes[0])
            if is_complete:
                return is_outgrown(published[0], size, contents.sketch(db))
        return size >= 2 * published[0].library_size

    def _train_if_due(self, index: str, is_complete: bool, progress: ProgressCallback) -> None:
        if not self._is_due(index, is_complete):  # Another job has trained it meanwhile.
            return
        trainer = Trainer(self.workspace, progress, not is_complete, self.indexes[0])
        # If the labels have gone, the model that they taught is still better than none.
        with suppress(NotEnoughLabels, NothingToLearn):
            if index == indexes.WORDS:
                trainer.activate_words()
            else:
                trainer.activate(self.recipe(index))

    def recipe(self, index: str = LOOK) -> models.Recipe:
        """That of the active model, or of the first."""
        with self.workspace.store.read() as db:
            for model in models.published(db, index):
                return renewed(model.recipe)
        return recipe_for(DEFAULT_METHOD, None, self.descriptor, index=index)
