"""Sends queued files to the workers, and stores what comes back."""

import os
from dataclasses import replace

from imagehash_app.imaging.formats import is_video_name
from imagehash_app.library.indexing.details import store_metadata
from imagehash_app.library.models.encoder import Encoders
from imagehash_app.library.passes.videos import queue_segments
from imagehash_app.library.workers.reader import Reader
from imagehash_app.library.workers.tasks import Failed, Metadata, Read, Task
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import contents, files, palettes, settings, vacated, videos
from imagehash_app.store.connections import Connection

# Smaller files often share a size by chance, so one run's own files are no hint of a copy.
DISTINCTIVE_SIZE = 100_000


class Ingest:
    """A file's content, vector and codes are stored in one transaction, so a kill at any moment
    leaves it either searchable or still queued."""

    def __init__(self, workspace: Workspace, reader: Reader, descriptor_key: str) -> None:
        self._workspace = workspace
        self._reader = reader
        self._key = descriptor_key
        self._position = 0
        with workspace.store.read() as db:
            self._last_old_content = contents.last_id(db)
        self._encoders = Encoders(descriptor_key)
        self.done = 0
        self.added = 0
        self.changed = 0
        self.skipped = 0
        self.troubled: set[bytes] = set()
        """The folders in which a file was gone, or failed for a cause that may pass."""

    def feed(self) -> bool:
        """Returns whether any file is being read."""
        with self._workspace.store.read() as db:
            unread = files.unread(db, self._position, self._reader.room)
        if unread:
            self._position = unread[-1].position
            self._reader.submit(map(self._task, unread))
        return self._reader.is_busy

    def _task(self, file: files.Unread) -> Task:
        """A file that may be stored already is digested first, to spare its decoding."""
        if file.keywords_only:
            return Task(
                file.file_id, file.path, file.size, sidecars=file.sidecars, metadata_only=True
            )
        digest_only = file.same_size_id is not None and (
            file.same_size_id <= self._last_old_content or file.size >= DISTINCTIVE_SIZE
        )
        return Task(file.file_id, file.path, file.size, digest_only, sidecars=file.sidecars)

    def store(self, outcomes: list[tuple[Task, Read | Failed]]) -> None:
        self._store_metadata([each for each in outcomes if each[0].metadata_only])
        outcomes = self._resubmit_strangers(
            [each for each in outcomes if not each[0].metadata_only]
        )
        if not outcomes:
            return
        described = {
            outcome.digest: outcome.described
            for _, outcome in outcomes
            if isinstance(outcome, Read) and outcome.described
        }
        self._workspace.thumbnails.put({key: each.thumbnail for key, each in described.items()})
        with self._workspace.store.write() as db:
            for task, outcome in outcomes:
                self._store_file(db, task.key, outcome)
                if isinstance(outcome, Failed) and outcome.try_again:
                    self.troubled.add(os.path.dirname(task.path))
            store_metadata(db, {t.key: o.metadata for t, o in outcomes if isinstance(o, Read)})
            vectors = {contents.id_of(db, key) or 0: each.vector for key, each in described.items()}
            self._encoders.store(db, vectors)
            settings.note_change(db)
        self.done += len(outcomes)

    def _store_metadata(self, outcomes: list[tuple[Task, Read | Failed]]) -> None:
        """Of the files that were read again for that alone, as when a sidecar has changed."""
        if not outcomes:
            return
        unread = Metadata(is_complete=False)
        by_file = {t.key: o.metadata if isinstance(o, Read) else unread for t, o in outcomes}
        with self._workspace.store.write() as db:
            store_metadata(db, by_file)
            files.leave_metadata_queue(db, by_file)
        self.done += len(outcomes)

    def _resubmit_strangers(
        self, outcomes: list[tuple[Task, Read | Failed]]
    ) -> list[tuple[Task, Read | Failed]]:
        """A file that was only digested, and turns out to be new, goes back to be decoded."""
        ready, strangers = [], []
        with self._workspace.store.read() as db:
            for task, outcome in outcomes:
                if (
                    isinstance(outcome, Failed)
                    or outcome.described
                    or self._knows(db, task, outcome)
                ):
                    ready.append((task, outcome))
                else:
                    strangers.append(replace(task, digest_only=False))
        self._reader.submit(strangers)
        return ready

    def _knows(self, db: Connection, task: Task, read: Read) -> bool:
        content_id = contents.id_of(db, read.digest)
        if content_id is None or not contents.is_described(db, content_id, self._key):
            return False
        is_video = videos.duration_of(db, content_id) is not None
        if is_video and not is_video_name(task.path.decode("latin-1")):
            return False  # Under a picture's name it is refused, whatever else the library holds.
        # The thumbnails of a removed folder go at once, and are needed if it goes offline later.
        is_back = contents.is_unused(db, content_id)
        return not is_back or self._workspace.thumbnails.get(read.digest) is not None

    def _store_file(self, db: Connection, file_id: int, outcome: Read | Failed) -> None:
        if isinstance(outcome, Failed):
            files.mark_failed(db, file_id, outcome.reason, outcome.try_again)
            self.skipped += outcome.reason is not None
            return
        content_id = self._store_content(db, outcome)
        former_id = files.content_of(db, file_id)
        files.mark_read(db, file_id, content_id, outcome.stamp)
        if former_id is None:
            self.added += 1
        elif former_id != content_id:
            self.changed += 1
            # Content that was in the library just now is another image, renamed to this name.
            if content_id > self._last_old_content or contents.is_unused(db, content_id):
                vacated.note_overwritten(db, file_id, former_id)

    def _store_content(self, db: Connection, read: Read) -> int:
        if (new := read.described) is None:
            known_id = contents.id_of(db, read.digest)
            assert known_id is not None
            return known_id
        size = read.stamp[0]
        facts = new.dimensions, new.format, new.taken, new.camera, new.damaged
        content_id = contents.add(db, read.digest, size, *facts)
        palettes.put(db, {content_id: new.palette})
        if new.duration is not None:
            _store_video(db, content_id, new.duration, new.time)
        return content_id


def _store_video(db: Connection, content_id: int, duration: float, poster_time: float) -> None:
    """One that comes back without its thumbnails is read again, for those of its frames."""
    is_new = videos.duration_of(db, content_id) is None
    if is_new:
        videos.add(db, content_id, duration, poster_time)
    if is_new or contents.is_unused(db, content_id):
        queue_segments(db, content_id, duration)
