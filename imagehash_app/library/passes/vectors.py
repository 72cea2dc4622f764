"""Gives indexed images the vectors and codes that a model needs and they lack."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from imagehash_app.descriptors import descriptor_named
from imagehash_app.library.models.encoder import Encoder
from imagehash_app.library.workers.reader import Reader
from imagehash_app.library.workers.tasks import Read, Task
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store import contents, frames, models, settings
from imagehash_app.store.contents import ContentFile

ROWS_PER_TRANSACTION = 2048


class Backfill:
    """Describes contents through a reader. A thumbnail stands in for a file that is offline or
    has changed, and a content with neither is left for another day. For a video's frames the
    thumbnail comes first, since it costs far less than a seek."""

    def __init__(
        self, workspace: Workspace, reader: Reader, key: str, with_frames: bool = True
    ) -> None:
        self._with_frames = with_frames
        self._workspace, self._reader, self._key = workspace, reader, key
        self._digests: dict[int, bytes] = {}
        self._given_up: list[int] = []
        self._waiting = np.empty(0, np.int64)
        self.described = 0

    @property
    def remaining(self) -> int:
        return len(self._waiting) + len(self._digests)

    def look_for_work(self) -> None:
        with self._workspace.store.read() as db:
            lacking = contents.undescribed(db, self._key)
            if self._with_frames:
                lacking = np.r_[lacking, frames.undescribed(db, self._key)]
        self._waiting = lacking[~np.isin(lacking, [*self._digests, *self._given_up])]

    def step(self, encoders: Sequence[Encoder] = ()) -> None:
        """Feed the workers, and store what they have finished together with its codes."""
        self._feed()
        if vectors := self._collect():
            rows = np.array(list(vectors.values()))
            codes = [(each.model, each.encode(rows)) for each in encoders]
            with self._workspace.store.write() as db:
                for content_id, vector in vectors.items():
                    contents.add_vector(db, content_id, self._key, vector)
                for model, packed in codes:
                    models.add_codes(db, model, vectors, packed)
            self.described += len(vectors)

    def _feed(self) -> None:
        some, self._waiting = np.split(self._waiting, [self._reader.room])
        if len(some):
            with self._workspace.store.read() as db:
                sources = {each.content_id: each for each in contents.sources(db, some)}
            self._digests |= {id_: source.digest for id_, source in sources.items()}
            in_order = filter(None, map(sources.get, some.tolist()))
            self._reader.submit(map(self._task, in_order))

    def _task(self, source: ContentFile) -> Task:
        task = Task(source.content_id, source.path, source.size)
        if source.time is None:
            return task
        thumbnail = self._workspace.thumbnails.get(source.digest) or b""
        return replace(task, time=source.time, stamp=source.stamp, stand_in=thumbnail)

    def _collect(self) -> dict[int, np.ndarray]:
        vectors, retries = {}, []
        for task, outcome in self._reader.collect():
            digest = self._digests.pop(task.key)
            is_vouched = task.stand_in or task.time is not None
            is_right = isinstance(outcome, Read) and (is_vouched or outcome.digest == digest)
            if is_right and isinstance(outcome, Read) and outcome.described:
                vectors[task.key] = outcome.described.vector
            elif retry := self._other_way(task, digest):
                self._digests[task.key] = digest
                retries.append(retry)
            else:
                self._given_up.append(task.key)
        self._reader.submit(retries)
        return vectors

    def _other_way(self, task: Task, digest: bytes) -> Task | None:
        if task.time is not None:
            return replace(task, stand_in=b"", is_suspect=False) if task.stand_in else None
        thumbnail = None if task.stand_in else self._workspace.thumbnails.get(digest)
        return replace(task, stand_in=thumbnail, is_suspect=False) if thumbnail else None


def describe_missing(
    workspace: Workspace, name: str, progress: ProgressCallback, with_frames: bool = True
) -> None:
    descriptor = descriptor_named(name)
    with Reader(workspace.readers(name), name) as reader:
        backfill = Backfill(workspace, reader, descriptor.key, with_frames)
        backfill.look_for_work()
        total = backfill.remaining
        if total and descriptor.pretrained:
            descriptor.pretrained.require()
        while backfill.remaining:
            progress(Progress("Describing images", total - backfill.remaining, total))
            backfill.step()


def encode_missing(workspace: Workspace, encoder: Encoder, progress: ProgressCallback) -> None:
    model, recipe = encoder.model, encoder.model.recipe
    with workspace.store.read() as db:
        waiting = models.unencoded(db, model)
        is_published = model in models.published(db, recipe.index)
    for first in range(0, len(waiting), ROWS_PER_TRANSACTION):
        progress(Progress("Making images searchable", first, len(waiting)))
        with workspace.store.read() as db:  # A rescan may have forgotten some meanwhile.
            block = waiting[first : first + ROWS_PER_TRANSACTION]
            ids = contents.described_among(db, block, recipe.descriptor_key)
            vectors = contents.vectors(db, ids, recipe.descriptor_key)
        if len(ids):
            codes = encoder.encode(vectors)
            with workspace.store.write() as db:
                models.add_codes(db, model, ids, codes)
                if is_published:
                    settings.note_new_codes(db, recipe.index)
