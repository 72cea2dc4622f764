"""One run of indexing: scan, read, encode, and train when it is due."""

import time
from collections.abc import Sequence
from importlib.metadata import version

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from imagehash_app.library.indexing.following import EditTest, hand_on_to_edits
from imagehash_app.library.indexing.ingest import Ingest
from imagehash_app.library.indexing.scan import Scan
from imagehash_app.library.indexing.zones import settle_zones
from imagehash_app.library.passes.runner import Runner
from imagehash_app.library.passes.vectors import Learning
from imagehash_app.library.paths import as_path
from imagehash_app.library.workers.reader import COLLECT_SECONDS, Reader
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.records import IndexReport
from imagehash_app.store import contents, files, ledger, models, settings, videos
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
        self._look = Learning(workspace)
        with workspace.store.read() as db:
            self._has_model = bool(models.published(db))

    def run(self, places: Sequence[tuple[Root, bytes]], is_edit: EditTest) -> IndexReport:
        _retry_after_upgrade(self._workspace)
        look = self._look
        with (
            # BLAS threads spin after every small product, on the cores that the workers need.
            threadpool_limits(1, "blas"),
            Reader.of_files(self._workspace.executor(look.step), look.descriptor) as reader,
        ):
            ingest = Ingest(self._workspace, reader, look.key)
            self._scan_while_reading(places, reader, ingest)
            self._read_the_rest(reader, ingest)
        settle_zones(self._workspace)
        self._videos_left += _drop_videos_if_off(self._workspace)
        vanished = tuple(map(as_path, self._scan.mark_vanished(ingest.troubled)))
        if not vanished:
            self._scan.picked.settle([root for root, start in places if not start])
        hand_on_to_edits(self._workspace, is_edit, look.key, self._progress)
        Runner(self._workspace, [look], self._progress).run()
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
        if is_due and ingest.added and not self._has_model:
            position = Progress("Indexing images", ingest.done, max(self._scan.queued, ingest.done))
            self._look.finish(lambda _: self._progress(position), is_complete=False)
            self._has_model = True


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
        ledger.retry_failed(db)
        settings.put(db, "indexed_by", release)


def forget_unused(workspace: Workspace) -> None:
    with workspace.store.write() as db:
        digests = contents.forget_unused(db, int(time.time()), UNUSED_GRACE_SECONDS)
    workspace.thumbnails.remove(digests)
