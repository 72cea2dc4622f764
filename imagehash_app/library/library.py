"""The one door to a library, for the window, the command line and scripts alike."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from imagehash_app.descriptors import DEFAULT_DESCRIPTOR
from imagehash_app.hashing import DEFAULT_METHOD
from imagehash_app.library import locations
from imagehash_app.library.copies import Copies
from imagehash_app.library.duplicates import Duplicates
from imagehash_app.library.duplicates.trash import Trash
from imagehash_app.library.export.exports import Exports
from imagehash_app.library.folders.roots import Protections, Roots
from imagehash_app.library.folders.status import Folders, read_status
from imagehash_app.library.images.examples import Examples, Query
from imagehash_app.library.images.filters import filters_from
from imagehash_app.library.images.images import Images
from imagehash_app.library.labels import Labels
from imagehash_app.library.labels.suggestions import Suggestions
from imagehash_app.library.locations import PathLike
from imagehash_app.library.models.report_card import ReportCard
from imagehash_app.library.models.trainer import Trainer, recipe_for
from imagehash_app.library.similar.similar import Similar
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import ProgressCallback, ignore_progress
from imagehash_app.records import (
    NO_FILTERS,
    Example,
    Filters,
    Hit,
    IndexReport,
    ModelInfo,
    Ranking,
    Status,
)
from imagehash_app.store import models, settings
from imagehash_app.store.job_lock import job_lock


class Library:
    """A searchable set of folders, kept in one SQLite file, which is created if need be.

    Calls block, and may come from any thread. ``index`` and ``train`` run one at a time; searches
    go on meanwhile. Whatever a ``progress`` callback raises stops the call and keeps the work
    done so far. docs/api.md says which members are public.
    """

    def __init__(self, path: PathLike | None = None) -> None:
        self.path = locations.absolute(locations.default_library() if path is None else path)
        self._workspace = Workspace(self.path)
        self._store = self._workspace.store
        self.similar = Similar(self._workspace)
        self.examples = Examples(self._workspace)
        self.exports = Exports(self._workspace)
        self.folders = Folders(self._workspace)
        self.images = Images(self._workspace)
        self.labels = Labels(self._workspace)
        self.roots = Roots(self._workspace)
        self.protections = Protections(self._workspace)
        self.trash = Trash(self._workspace)
        self.duplicates = Duplicates(self._workspace)
        self.copies = Copies(self._workspace)
        self.report_card = ReportCard(self._workspace)
        self.suggestions = Suggestions(self._workspace)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.close()

    def index(self, *folders: PathLike, progress: ProgressCallback | None = None) -> IndexReport:
        """Add or rescan these folders or, with none, rescan all. Trains LPH if there is no model
        yet, and retrains the active one once the library has doubled."""
        paths = [locations.absolute(each) for each in folders]
        return self.roots.index(paths, progress or ignore_progress)

    def train(
        self,
        method: str = DEFAULT_METHOD,
        bits: int | None = None,
        descriptor: str | None = None,
        seed: int = 0,
        *,
        retrain: bool = False,
        progress: ProgressCallback | None = None,
    ) -> ModelInfo:
        """Make this method active. ``bits`` defaults to the method's own length, and
        ``descriptor`` to the current one. A stored model is reused, unless the library has
        doubled, the labels that it learned from have changed, or ``retrain`` is set."""
        progress = progress or ignore_progress
        with job_lock(self.path, progress):
            descriptor = descriptor or self._current_descriptor()
            recipe = recipe_for(method, bits, descriptor, seed)
            model = Trainer(self._workspace, progress).activate(recipe, retrain)
        return ModelInfo(recipe.method, model.bits, descriptor)

    def search(
        self,
        query: Query,
        top: int = 20,
        *,
        like: Query | Iterable[Query] = (),
        unlike: Query | Iterable[Query] = (),
        **filters: Any,
    ) -> list[Hit]:
        """The nearest images to a path, a file's bytes or a Pillow image; best first. Further
        good and bad examples reorder the results, with no retraining. ``filters`` are the
        fields of ``Filters``."""
        example, wanted = self.examples.read(query), filters_from(filters)
        liked, unliked = self.examples.read_all(like), self.examples.read_all(unlike)
        return self.hits(self.rank(example, top, wanted, liked=liked, unliked=unliked))

    def hits(self, ranking: Ranking) -> list[Hit]:
        distances = ranking.distances_by_id()
        return [Hit(info.path, distances[info.id]) for info in self.images.info(ranking.ids)]

    def status(self) -> Status:
        with self._store.read() as db:
            return read_status(db)

    def rank(
        self,
        example: Example,
        top: int = 500,
        filters: Filters = NO_FILTERS,
        *,
        liked: Sequence[Example] = (),
        unliked: Sequence[Example] = (),
    ) -> Ranking:
        return self.similar.rank(example, top, filters, liked, unliked)

    def code(self, image_id: int) -> np.ndarray | None:
        """An image's packed code under the active model."""
        return self.similar.code(image_id)

    def revision(self) -> int:
        """Changes whenever the images, folders, labels or model do, in any process."""
        with self._store.read() as db:
            return settings.revision(db)

    def _current_descriptor(self) -> str:
        with self._store.read() as db:
            published = models.published(db)
        return published[0].recipe.descriptor if published else DEFAULT_DESCRIPTOR
