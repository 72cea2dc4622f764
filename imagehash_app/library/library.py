"""The one door to a library, for the window, the command line and scripts alike."""

import logging
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from imagehash_app.descriptors.neural.pretrained import ModelUnavailable
from imagehash_app.errors import InvalidRequest
from imagehash_app.hashing import DEFAULT_METHOD
from imagehash_app.library import indexes, locations
from imagehash_app.library.backup import Backups, backup_file, set_aside
from imagehash_app.library.collections import Collections
from imagehash_app.library.copies import Copies
from imagehash_app.library.copies.edits import is_edit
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
from imagehash_app.library.search.saved import Searches
from imagehash_app.library.search.searcher import Question, Similar
from imagehash_app.library.subjects import Subjects
from imagehash_app.library.videos import Videos
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import ProgressCallback, ignore_progress
from imagehash_app.records import (
    LOOK,
    NO_FILTERS,
    Example,
    Filters,
    Hits,
    IndexReport,
    ModelInfo,
    Ranking,
    Status,
)
from imagehash_app.store import settings
from imagehash_app.store.job_lock import job_lock
from imagehash_app.store.migrations import is_sound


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
        self.collections = Collections(self._workspace)
        self.backups = Backups(self._store)
        self.roots = Roots(self._workspace, partial(is_edit, self._workspace), self.backups.forget)
        self.protections = Protections(self._workspace)
        self.trash = Trash(self._workspace)
        self.duplicates = Duplicates(self._workspace)
        self.copies = Copies(self._workspace)
        self.report_card = ReportCard(self._workspace)
        self.searches = Searches(self._workspace)
        self.subjects = Subjects(self._workspace)
        self.suggestions = Suggestions(self._workspace)
        self.videos = Videos(self._workspace)
        self._is_closed = False
        self.trash.recover()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self.backups.keep_up()
            self._workspace.close()

    def backup(self, file: PathLike) -> dict[str, int]:
        """Write the user's work to a file. Returns how many rows there are of each kind."""
        return self.backups.write(file)

    def restore(self, file: PathLike) -> dict[str, int]:
        """Add the work in a backup, and remove nothing. Returns how many rows were new."""
        return self.backups.restore(file)

    def index(
        self,
        *folders: PathLike,
        subjects: bool | None = None,
        videos: bool | None = None,
        progress: ProgressCallback | None = None,
    ) -> IndexReport:
        """Add or rescan these folders or, with none, rescan all. Trains LPH if there is no model
        yet, and retrains the active one once most images are new to it. Then fills the subject
        index, if it is on: ``subjects`` turns it on or off from now on, as ``videos`` does for
        videos."""
        paths = [locations.absolute(each) for each in folders]
        if subjects is not None:
            (self.subjects.turn_on if subjects else self.subjects.turn_off)()
        if videos is not None:
            (self.videos.turn_on if videos else self.videos.turn_off)()
        report = self.roots.index(paths, progress or ignore_progress)
        self.videos.fill(progress or ignore_progress)
        try:
            self.subjects.fill(progress or ignore_progress)
        except ModelUnavailable as error:
            if subjects:
                raise
            logging.getLogger(__name__).warning("The subject index was not filled. %s", error)
        return report

    def train(
        self,
        method: str = DEFAULT_METHOD,
        bits: int | None = None,
        descriptor: str | None = None,
        seed: int = 0,
        *,
        by: str = LOOK,
        retrain: bool = False,
        progress: ProgressCallback | None = None,
    ) -> ModelInfo:
        """Make this method active in one index. ``bits`` defaults to the method's own length, and
        ``descriptor`` to the current one. A stored model is reused, unless most images are
        new to it, the labels that it learned from have changed, or ``retrain`` is set."""
        progress = progress or ignore_progress
        indexes.check_name(by)
        with job_lock(self.path, progress, indexes.TRAINING_LOCKS[by]):
            with self._store.read() as db:
                descriptor = indexes.descriptor_for(db, by, descriptor or None)
            recipe = recipe_for(method, bits, descriptor, seed, by)
            model = Trainer(self._workspace, progress, index=by).activate(recipe, retrain)
        return ModelInfo(recipe.method, model.bits, descriptor)

    def search(
        self,
        query: Query | None = None,
        top: int = 20,
        *,
        text: str | None = None,
        by: str = LOOK,
        like: Query | Iterable[Query] = (),
        unlike: Query | Iterable[Query] = (),
        **filters: Any,
    ) -> Hits:
        """The best images for a picture, for words, or for both. A picture is a path, a file's
        bytes or a Pillow image. Further good and bad examples reorder the results, with no
        retraining. ``filters`` are the fields of ``Filters``."""
        if not isinstance(text, str | None):
            raise InvalidRequest(f"The words must be text, not {text!r:.80}.")
        example = None if query is None else self.examples.read(query)
        wanted = filters_from(filters)
        liked, unliked = self.examples.read_all(like), self.examples.read_all(unlike)
        ranking = self.rank(
            example, top, wanted, liked=liked, unliked=unliked, words=text or "", by=by
        )
        return self.hits(ranking, top)

    def hits(self, ranking: Ranking, top: int | None = None) -> Hits:
        if ranking.scores is not None and not (len(ranking.ids) or ranking.coverage.images):
            with self._store.read() as db:  # Only names were searched, so "none" would mislead.
                indexes.require_subjects(db)
        places = {id_: place for place, id_ in enumerate(ranking.ids[:top].tolist())}
        found = (ranking.hit(places[info.id], info.path) for info in self.images.info(places))
        return Hits(found, ranking.coverage)

    def status(self) -> Status:
        with self._store.read() as db:
            return read_status(db)

    def rank(
        self,
        example: Example | None,
        top: int = 500,
        filters: Filters = NO_FILTERS,
        *,
        liked: Sequence[Example] = (),
        unliked: Sequence[Example] = (),
        words: str = "",
        by: str = LOOK,
    ) -> Ranking:
        return self.similar.rank(Question(example, words.strip(), liked, unliked, by), top, filters)

    def code(self, image_id: int, by: str = LOOK, time: float | None = None) -> np.ndarray | None:
        """An image's packed code under an index's active model, or that of a stored frame."""
        return self.similar.code(image_id, by, time)

    def revision(self) -> int:
        """Changes whenever the images, folders, labels or model do, in any process."""
        with self._store.read() as db:
            return settings.revision(db)


def restore_into(path: Path, backup: Path) -> tuple[dict[str, int], Path | None]:
    """As ``Library.restore``, for a library that may be damaged or missing. Also returns where a
    damaged one was set aside."""
    backup_file.read(backup)  # Before anything is made or moved.
    aside = None if is_sound(path) else set_aside(path)
    with Library(path) as library:
        return library.restore(backup), aside
