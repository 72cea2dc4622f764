"""Prepares the pictures of many queries ahead of their searches, and decodes as few as it can."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from imagehash_app.descriptors import descriptor_named
from imagehash_app.errors import AppError, UnreadableImage
from imagehash_app.imaging.decode import WORKING_SIZE
from imagehash_app.imaging.file_system import native
from imagehash_app.imaging.walk import file_stamp
from imagehash_app.library import indexes, locations
from imagehash_app.library.images.examples import Examples, PictureSource
from imagehash_app.library.paths import image_at
from imagehash_app.library.workers.child import keep_alive
from imagehash_app.library.workers.pictures import read_picture
from imagehash_app.library.workers.pool import WorkerCrashed
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import LOOK, Example
from imagehash_app.store import images

_PER_TASK, _TASKS_AHEAD = 8, 6
_Described = dict[Path, tuple[bytes, dict[str, np.ndarray]]]
"""Each file's digest, and its vector by the descriptor's key."""


class _Deferred(Example):
    """A file that is known by its digest. Few searches ask for its pixels too."""

    def __init__(self, read: Callable[[Path], Example], **known: Any) -> None:
        vars(self).update(known, read=read)

    @cached_property
    def pixels(self) -> Image.Image:
        return vars(self)["read"](self.path).pixels


class Batches:
    def __init__(self, workspace: Workspace, examples: Examples) -> None:
        self._workspace, self._read = workspace, examples.read

    def prepared(self, queries: Iterable[PictureSource], by: str) -> Iterator[PictureSource]:
        """The queries in order. One that cannot be prepared comes as it is, and its search then
        reads it or says why not."""
        with self._workspace.store.read() as db:
            name = indexes.descriptor_for(db, LOOK)
        # A neural model has one worker, which the search asks.
        descriptor = name if by == LOOK and not descriptor_named(name).pretrained else None
        for are_paths, run in groupby(queries, lambda each: isinstance(each, str | os.PathLike)):
            # A generator may close a picture, or turn its page, once it is asked for the next.
            if are_paths:
                yield from self._ahead(run, descriptor)
            else:
                yield from run

    def _ahead(self, paths: Iterator[PictureSource], name: str | None) -> Iterator[PictureSource]:
        started = deque[Iterator[PictureSource]]()
        while some := list(islice(paths, _PER_TASK)):
            started.append(self._start(some, name))
            if len(started) > _TASKS_AHEAD:
                yield from started.popleft()
        while started:
            yield from started.popleft()

    def _start(self, queries: list[PictureSource], name: str | None) -> Iterator[PictureSource]:
        located = [self._located(query) for query in queries]
        unknown = [path for path, _, digest in filter(None, located) if not digest]
        task = (
            self._workspace.decoders.submit(_described, unknown, name) if unknown and name else None
        )
        return self._finish(queries, located, task)

    def _located(self, query: PictureSource) -> tuple[Path, int | None, bytes | None] | None:
        """A file's path, and what the library knows of it: its id, and its present digest."""
        with suppress(AppError, OSError), self._workspace.store.read() as db:
            path = locations.absolute(query)  # type: ignore[arg-type]
            stamp, image_id = file_stamp(os.stat(native(path))), image_at(db, path)
            return (
                path,
                image_id,
                images.digest_if_unchanged(db, image_id, stamp) if image_id else None,
            )
        return None

    def _finish(
        self,
        queries: list[PictureSource],
        located: list[tuple[Path, int | None, bytes | None] | None],
        task: Future[_Described] | None,
    ) -> Iterator[PictureSource]:
        described: _Described = {}
        with suppress(WorkerCrashed):
            described = task.result() if task else {}
        for query, place in zip(queries, located, strict=True):
            path, image_id, digest = place or (Path(), None, None)
            digest, vectors = described.get(path, (digest, {}))
            known = {"path": path, "image_id": image_id, "digest": digest, "vectors": vectors}
            yield _Deferred(self._read, **known) if digest else query


def _described(paths: list[Path], name: str) -> _Described:
    descriptor, found = descriptor_named(name), {}
    for path in paths:
        keep_alive()
        with suppress(UnreadableImage):
            pixels, digest = read_picture(path, WORKING_SIZE)
            found[path] = digest, {descriptor.key: descriptor.describe(pixels)}
    return found
