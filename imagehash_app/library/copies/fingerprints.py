"""Gives indexed images the fingerprints that they lack."""

import os
from collections import deque
from concurrent.futures import Executor, Future, wait
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from imagehash_app.descriptors.fingerprint import fingerprint
from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.decode import WORKING_SIZE
from imagehash_app.library.workers.pictures import from_thumbnail, read_picture
from imagehash_app.library.workers.pool import WorkerCrashed
from imagehash_app.library.workers.reader import COLLECT_SECONDS
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store import contents, fingerprints
from imagehash_app.store.contents import ContentFile

STAGE = "Preparing to find copies"
BATCH_THUMBNAILS = 64

Task = tuple[list[int], Future[list[bytes]]]


def fingerprint_missing(workspace: Workspace, progress: ProgressCallback) -> None:
    """Runs under the job lock. Each batch is stored as it finishes."""
    with workspace.store.read() as db:
        waiting = fingerprints.missing(db)
    total, done = len(waiting), 0
    running: deque[Task] = deque()
    executor = workspace.executor()
    try:
        while len(waiting) or running:
            progress(Progress(STAGE, done, total))
            if len(waiting) and len(running) < 2 * workspace.workers:
                some, waiting = np.split(waiting, [BATCH_THUMBNAILS])
                running.extend(_submit(workspace, executor, some))
            elif wait([running[0][1]], timeout=COLLECT_SECONDS).done:
                done += _store(workspace, *running.popleft())
    finally:
        executor.shutdown(cancel_futures=True)


def _submit(workspace: Workspace, executor: Executor, ids: np.ndarray) -> list[Task]:
    with workspace.store.read() as db:
        sources = contents.sources(db, ids)
    tasks: list[Task] = []
    jpegs = {}
    for source in sources:
        if jpeg := workspace.thumbnails.get(source.digest):
            jpegs[source.content_id] = jpeg
        else:  # Alone, so that a decoder's crash costs no other image.
            tasks.append(([source.content_id], executor.submit(_from_file, source)))
    if jpegs:
        tasks.append((list(jpegs), executor.submit(_from_thumbnails, list(jpegs.values()))))
    return tasks


def _store(workspace: Workspace, ids: list[int], future: Future[list[bytes]]) -> int:
    try:
        codes = future.result()
    except WorkerCrashed:
        codes = [b""] * len(ids)  # The next run tries them again.
    with workspace.store.write() as db:
        fingerprints.put(db, dict(zip(ids, codes, strict=True)))
    return len(ids)


def _from_thumbnails(jpegs: list[bytes]) -> list[bytes]:
    return [_codes(from_thumbnail(jpeg)) for jpeg in jpegs]


def _from_file(source: ContentFile) -> list[bytes]:
    with suppress(UnreadableImage):
        pixels, digest = read_picture(Path(os.fsdecode(source.path)), WORKING_SIZE)
        if digest == source.digest:
            return [_codes(pixels)]
    return [b""]


def _codes(pixels: Image.Image) -> bytes:
    return fingerprint(pixels).tobytes()
