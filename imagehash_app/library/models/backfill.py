"""Gives indexed images the vectors and codes that a model needs and they lack."""

import numpy as np

from imagehash_app.descriptors import descriptor_named
from imagehash_app.library.models.encoder import Encoder
from imagehash_app.library.workers.pictures import from_thumbnail
from imagehash_app.library.workers.reader import Reader
from imagehash_app.library.workers.tasks import Failed, Read, Task
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store import contents, models, settings

ROWS_PER_TRANSACTION = 2048


def describe_missing(workspace: Workspace, name: str, progress: ProgressCallback) -> None:
    descriptor = descriptor_named(name)
    key = descriptor.key
    with workspace.store.read() as db:
        waiting = contents.undescribed(db, key)
    total = len(waiting)
    if total and descriptor.pretrained:
        descriptor.pretrained.require()
    digests: dict[int, bytes] = {}
    with Reader(workspace.executor(), name) as reader:
        while len(waiting) or reader.is_busy:
            progress(Progress("Describing images", total - len(waiting) - len(digests), total))
            some, waiting = np.split(waiting, [reader.room])
            with workspace.store.read() as db:
                sources = contents.sources(db, some)
            digests |= {source.content_id: source.digest for source in sources}
            reader.submit(Task(each.content_id, each.path, each.size) for each in sources)
            vectors = {
                task.key: _vector(workspace, name, digests.pop(task.key), outcome)
                for task, outcome in reader.collect()
            }
            with workspace.store.write() as db:
                for content_id, vector in vectors.items():
                    if vector is not None:
                        contents.add_vector(db, content_id, key, vector)


def _vector(
    workspace: Workspace, name: str, digest: bytes, outcome: Read | Failed
) -> np.ndarray | None:
    """The thumbnail stands in for a file that is offline or has changed."""
    if isinstance(outcome, Read) and outcome.described and outcome.digest == digest:
        return outcome.described.vector
    thumbnail = workspace.thumbnails.get(digest)
    return workspace.describe(name, from_thumbnail(thumbnail)) if thumbnail else None


def encode_missing(workspace: Workspace, encoder: Encoder, progress: ProgressCallback) -> None:
    model = encoder.model
    with workspace.store.read() as db:
        waiting = models.unencoded(db, model)
        is_published = model in models.published(db)
    for first in range(0, len(waiting), ROWS_PER_TRANSACTION):
        progress(Progress("Encoding images", first, len(waiting)))
        ids = waiting[first : first + ROWS_PER_TRANSACTION]
        with workspace.store.read() as db:
            vectors = contents.vectors(db, ids, model.recipe.descriptor_key)
        codes = encoder.encode(vectors)
        with workspace.store.write() as db:
            models.add_codes(db, model, ids, codes)
            if is_published:
                settings.note_change(db)
