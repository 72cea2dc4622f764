"""One run of indexing: scan, read, encode, and train when it is due."""

import time
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from imagehash_app.errors import NotEnoughLabels
from imagehash_app.library.indexing.following import EditTest, hand_on_to_edits
from imagehash_app.library.indexing.ingest import Ingest
from imagehash_app.library.indexing.recolour import add_missing_palettes
from imagehash_app.library.indexing.redraw import redraw_outdated
from imagehash_app.library.indexing.scan import Scan
from imagehash_app.library.indexing.upkeep import Upkeep
from imagehash_app.library.labels.keywords import refresh_keywords
from imagehash_app.library.models.trainer import (
    NothingToLearn,
    Trainer,
    is_mostly_new,
    renewed,
)
from imagehash_app.library.paths import as_path
from imagehash_app.library.workers.reader import COLLECT_SECONDS, Reader
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.records import IndexReport
from imagehash_app.store import contents, files, fingerprints, models, settings, videos
from imagehash_app.store.folders import Root

FIRST_MODEL_AFTER_SECONDS = 2.0
# A file that comes back within this time, from the trash or another drive, is not decoded again.
UNUSED_GRACE_SECONDS = 30 * 86_400


class Sync:
    """Runs under the job lock."""

    def __init__(self, workspace: Workspace, progress: ProgressCallback) -> None:
        self._workspace = workspace
        self._progress = progress
        self._videos_left = _drop_videos_if_off(workspace)
        self._scan = Scan(workspace)
        self._started = time.monotonic()
        self._model = Upkeep(workspace)
        self._recipe = self._model.recipe

    def run(self, places: Sequence[tuple[Root, bytes]], is_edit: EditTest) -> IndexReport:
        _retry_after_upgrade(self._workspace)
        with (
            # BLAS threads spin after every small product, on the cores that the workers need.
            threadpool_limits(1, "blas"),
            Reader(
                self._workspace.readers(self._recipe.descriptor), self._recipe.descriptor
            ) as reader,
        ):
            ingest = Ingest(self._workspace, reader, self._recipe.descriptor_key)
            if self._model.is_current():
                ingest.encoders = self._model.encoders
            self._scan_while_reading(places, reader, ingest)
            self._read_the_rest(reader, ingest)
        self._videos_left += _drop_videos_if_off(self._workspace)
        vanished = tuple(map(as_path, self._scan.mark_vanished(ingest.troubled)))
        if not vanished:
            self._scan.picked.settle([root for root, start in places if not start])
        hand_on_to_edits(self._workspace, is_edit, self._recipe.descriptor_key, self._progress)
        with self._workspace.store.write() as db:
            if fingerprints.retry_reachable(db):
                settings.note_change(db)
        refresh_keywords(self._workspace, self._progress)
        redraw_outdated(self._workspace, self._recipe.descriptor, self._progress)
        self._model.update(self._progress)
        add_missing_palettes(self._workspace, self._progress)
        if self._scan.removed or ingest.done:
            forget_unused(self._workspace)
        removed = self._scan.removed + self._videos_left
        return IndexReport(ingest.added, ingest.changed, removed, ingest.skipped, vanished)

    def _scan_while_reading(
        self, places: Sequence[tuple[Root, bytes]], reader: Reader, ingest: Ingest
    ) -> None:
        self._progress(Progress("Looking for images"))
        due = time.monotonic() + COLLECT_SECONDS
        for root, start in places:
            for _ in self._scan.steps(root, start):
                if time.monotonic() >= due:
                    self._progress(Progress("Looking for images", self._scan.seen))
                    ingest.store(reader.collect(patience=0))
                    ingest.feed()
                    self._become_searchable(ingest)
                    due = time.monotonic() + COLLECT_SECONDS

    def _read_the_rest(self, reader: Reader, ingest: Ingest) -> None:
        with self._workspace.store.read() as db:
            total = ingest.done + files.unread_count(db)
        while ingest.feed():
            self._progress(Progress("Indexing images", ingest.done, total))
            if ingest.done < total / 2:
                self._become_searchable(ingest)
            ingest.store(reader.collect())

    def _become_searchable(self, ingest: Ingest) -> None:
        """A long first index gets a model from its first images, while the workers go on."""
        is_due = time.monotonic() - self._started > FIRST_MODEL_AFTER_SECONDS
        if is_due and ingest.added and not self._model.encoders:
            position = Progress("Indexing images", ingest.done, max(self._scan.queued, ingest.done))
            trainer = Trainer(self._workspace, lambda _: self._progress(position), True)
            trainer.activate(self._recipe)
            self._model.follow()
            ingest.encoders = self._model.encoders


def _drop_videos_if_off(workspace: Workspace) -> int:
    with workspace.store.read() as db:
        if not videos.is_turning_off(db):
            return 0
    with workspace.store.write() as db:
        return videos.finish_turning_off(db)


def _retry_after_upgrade(workspace: Workspace) -> None:
    """This release may read what another one skipped."""
    release = version("imagehash-app")
    with workspace.store.read() as db:
        if settings.get(db, "indexed_by") == release:
            return
    with workspace.store.write() as db:
        files.retry_skipped(db)
        videos.retry_failed(db)
        settings.put(db, "indexed_by", release)


def retrain_if_mostly_new(workspace: Workspace, progress: ProgressCallback) -> None:
    """For when images have left, and those that stay may all have come after the model."""
    with workspace.store.read() as db:
        published, sketch = models.published(db), contents.sketch(db)
    if published and is_mostly_new(published[0], sketch):
        with suppress(NotEnoughLabels, NothingToLearn):
            Trainer(workspace, progress).activate(renewed(published[0].recipe))


def forget_unused(workspace: Workspace) -> None:
    with workspace.store.write() as db:
        digests = contents.forget_unused(db, int(time.time()), UNUSED_GRACE_SECONDS)
    workspace.thumbnails.remove(digests)
