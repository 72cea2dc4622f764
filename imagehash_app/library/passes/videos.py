"""Reads the representative frames of videos, once their posters and the pictures are searchable."""

from collections import Counter

import numpy as np

from imagehash_app.library.models.encoder import Encoder
from imagehash_app.library.workers.pool import WorkerTimedOut
from imagehash_app.library.workers.reader import Reader
from imagehash_app.library.workers.tasks import Failed, Read, Task
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import contents, frames, models, settings, videos
from imagehash_app.store.videos import Stretch

MOST_HANGS = 2
"""Each costs minutes, so after this many the rest of a video is given up."""


class Stretches:
    """A stretch's frames, vectors and codes are stored in one transaction, so a kill at any moment
    leaves it either searchable or still queued."""

    def __init__(self, workspace: Workspace, reader: Reader, descriptor_key: str) -> None:
        self._workspace, self._reader, self._key = workspace, reader, descriptor_key
        self._running: dict[int, Stretch] = {}
        self._position = 0
        self._hangs: Counter[int] = Counter()
        self._put_off: set[int] = set()
        """The videos that have changed or gone since the scan."""
        self.done = self.total = 0
        self._last_counted = 0
        self.frames = 0

    def feed(self) -> bool:
        """Returns whether any stretch is being read."""
        while (room := self._reader.stretches_in_flight - len(self._running)) > 0:
            with self._workspace.store.read() as db:
                unread = videos.unread(db, self._position, room)
                if not unread:
                    break
                if unread[-1].id > self._last_counted:  # A rescan may have queued more.
                    count, self._last_counted = videos.backlog(db, self._position)
                    self.total = self.done + len(self._running) + count
            self._position = unread[-1].id
            due = [each for each in unread if each.video_id not in self._put_off]
            self._running |= {each.id: each for each in due}
            self._reader.submit(map(_task, due))
        return bool(self._running)

    def store(self, finished: list[tuple[Task, Read | Failed]], encoders: list[Encoder]) -> None:
        """Under the job lock."""
        for task, outcome in finished:
            stretch = self._running.pop(task.key)
            self.done += 1
            with self._workspace.store.read() as db:
                if not videos.is_unread(db, stretch):  # Its video has left since it was sent.
                    continue
            if isinstance(outcome, Read):
                self._store_frames(stretch, outcome, encoders)
            elif outcome.reason is None:
                self._put_off.add(stretch.video_id)
            else:
                self._store_failure(stretch, outcome)

    def _store_frames(self, stretch: Stretch, read: Read, encoders: list[Encoder]) -> None:
        with self._workspace.store.read() as db:
            poster_time = frames.times_of(db, [stretch.video_id])[stretch.video_id]
        found = {frames.digest_at(stretch.video_digest, each.time): each for each in read.frames}
        found.pop(frames.digest_at(stretch.video_digest, poster_time), None)
        self._workspace.thumbnails.put({digest: each.thumbnail for digest, each in found.items()})
        vectors = np.array([each.vector for each in found.values()])
        codes = [(each.model, each.encode(vectors)) for each in encoders if found]
        with self._workspace.store.write() as db:
            ids = [frames.add(db, stretch.video_id, key, each.time) for key, each in found.items()]
            for content_id, vector in zip(ids, vectors, strict=True):
                contents.add_vector(db, content_id, self._key, vector)
            for model, packed in codes:
                models.add_codes(db, model, ids, packed)
            videos.settle(db, stretch, read.problem)
            settings.note_change(db)
        self.frames += len(found)

    def _store_failure(self, stretch: Stretch, failure: Failed) -> None:
        self._hangs[stretch.video_id] += failure.reason == WorkerTimedOut.reason
        problem = f"{failure.reason} {videos.TRY_AGAIN}" if failure.try_again else failure.reason
        with self._workspace.store.write() as db:
            videos.settle(db, stretch, problem)
            if self._hangs[stretch.video_id] >= MOST_HANGS:
                videos.give_up(db, stretch.video_id, WorkerTimedOut.reason)
            settings.note_change(db, to_index=False)


def _task(stretch: Stretch) -> Task:
    span = stretch.start, stretch.end, stretch.duration
    return Task(stretch.id, stretch.path, stretch.stamp[0], stamp=stretch.stamp, stretch=span)
