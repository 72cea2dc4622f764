"""Answers questions about pairs of files from their pixels, and remembers the answers."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from imagehash_app.errors import LibraryError, UnreadableImage
from imagehash_app.imaging.decode import WORKING_SIZE, LargeImage
from imagehash_app.library.duplicates.comparing import Original, compare, measure_sharpness
from imagehash_app.library.duplicates.keepers import File
from imagehash_app.library.duplicates.outside_files import OutsideFiles
from imagehash_app.library.workers.pictures import as_thumbnail, from_thumbnail, read_picture
from imagehash_app.library.workers.pool import WorkerCrashed
from imagehash_app.library.workspace import Workspace
from imagehash_app.matching.copies.grey import grey_thumbnail
from imagehash_app.matching.duplicates import likeness, verdict
from imagehash_app.matching.duplicates.verdict import TWO_PICTURES, Verdict
from imagehash_app.store import duplicates
from imagehash_app.store.duplicates import Question
from imagehash_app.store.thumbnails import ThumbnailCache

T = TypeVar("T")

BURST = timedelta(seconds=10)
SAME, SIMILAR, SHARPNESS = TOPICS = (
    f"same/{verdict.VERSION}",
    f"similar/{likeness.VERSION}",
    f"sharpness/{likeness.VERSION}",
)


class Unverified(Exception):
    """A file could not be read. The message says why, in words for the user."""


class Verifier:
    """Any thread may ask. Each gets a worker of its own, which so has its last files at hand."""

    def __init__(self, workspace: Workspace, outside: OutsideFiles) -> None:
        self._workspace = workspace
        self._outside = outside
        self._grey = lru_cache(maxsize=256)(self._read_grey)
        self._lock = threading.Lock()
        self._one_large_pair = threading.Lock()
        self._aligning = threading.Lock()
        self._workers: dict[threading.Thread, Executor] = {}
        self._unsaved: dict[Question, float] = {}
        self._is_closed = False

    def verdict(self, first: File, second: File) -> Verdict:
        """Raises ``Unverified`` if a file is not to be had and the thumbnails look the same."""
        if first.info.digest > second.info.digest:
            return self.verdict(second, first).swapped()
        if not likeness.same_shape(np.array(first.dimensions), np.array(second.dimensions)):
            return TWO_PICTURES
        try:
            return Verdict.from_number(int(self._answer(SAME, first, second, self._judge)))
        except Unverified:
            one, other = self._thumbnail(first), self._thumbnail(second)
            if one and other and likeness.look_the_same(one, other):
                raise
            return TWO_PICTURES

    def are_similar(self, first: File, second: File) -> bool:
        first, second = sorted((first, second), key=lambda file: file.info.digest)
        with suppress(Unverified):
            return bool(self._answer(SIMILAR, first, second, self._liken))
        return False

    def sharpness(self, file: File) -> float:
        """Below any other for a file that is not to be had."""
        with suppress(Unverified):
            return self._answer(
                SHARPNESS, file, file, lambda *_: self._work(measure_sharpness, file)
            )
        return -1

    def save(self) -> None:
        """A library that cannot be written only makes the next search slower."""
        with self._lock:
            answers = dict(self._unsaved)
        if answers:
            with suppress(LibraryError), self._workspace.store.write() as db:
                duplicates.add_answers(db, answers)
        with self._lock:
            self._unsaved = {key: self._unsaved[key] for key in self._unsaved.keys() - answers}

    def close(self) -> None:
        """Questions that other threads are asking end in ``CancelledError``."""
        with self._lock:
            self._is_closed = True
        for worker in self._workers.values():
            worker.shutdown(cancel_futures=True)
        self.save()

    def _answer(
        self, topic: str, first: File, second: File, find: Callable[[File, File], float]
    ) -> float:
        if self._is_closed:
            raise CancelledError
        question = first.info.digest, second.info.digest, topic
        if (answer := self._unsaved.get(question)) is None:
            with self._workspace.store.read() as db:
                answer = duplicates.answer_to(db, question)
        if answer is None:
            answer = float(find(first, second))
            with self._lock:
                self._unsaved[question] = answer
        return answer

    def _judge(self, first: File, second: File) -> int:
        one, other = self._grey(first), self._grey(second)
        if one and other and not likeness.may_be_one_picture(one, other):
            return TWO_PICTURES.as_number()
        return self._work(compare, first, second).as_number()

    def _liken(self, first: File, second: File) -> bool:
        one, other = self._grey(first), self._grey(second)
        if not (one and other):
            raise Unverified("it has no thumbnail")
        with self._aligning:  # Its many small steps would only fight over the interpreter's lock.
            return likeness.are_similar(one, other, _are_moments_apart(first, second))

    def _work(self, task: Callable[..., T], *files: File) -> T:
        if gone := next((file for file in files if file.status is None), None):
            raise Unverified(f"{gone.info.path.name} is offline")
        originals = [Original(file.info.path, file.info.digest) for file in files]
        try:
            with suppress(LargeImage):
                return self._run(task, *originals, False)
            with self._one_large_pair:
                return self._run(task, *originals, True)
        except (UnreadableImage, WorkerCrashed, MemoryError) as error:
            raise Unverified("the files could not be read in full") from error

    def _run(self, task: Callable[..., T], *arguments: Any) -> T:
        with self._lock:
            if self._is_closed:
                raise CancelledError
            thread = threading.current_thread()
            if thread not in self._workers:
                self._workers[thread] = self._workspace.executor()
            future = self._workers[thread].submit(task, *arguments)
        return future.result()

    def _read_grey(self, file: File) -> Image.Image | None:
        """Or the thumbnail in colour, if it had to be made again."""
        return grey_thumbnail(self._cache_of(file).get(file.info.digest)) or self._thumbnail(file)

    def _cache_of(self, file: File) -> ThumbnailCache:
        return self._outside.thumbnails if file.info.id < 0 else self._workspace.thumbnails

    def _thumbnail(self, file: File) -> Image.Image | None:
        cache = self._cache_of(file)
        with suppress(UnreadableImage):
            if jpeg := cache.get(file.info.digest):
                return from_thumbnail(jpeg)
        with suppress(UnreadableImage):
            pixels, digest = self._workspace.decode(read_picture, file.info.path, WORKING_SIZE)
            if digest == file.info.digest:
                with suppress(LibraryError):  # A full disk only makes the next search slower.
                    cache.put({digest: as_thumbnail(pixels)})
                return pixels
        return None


def _are_moments_apart(one: File, other: File) -> bool:
    is_one_camera = bool(one.info.camera) and one.info.camera == other.info.camera
    return bool(
        is_one_camera and one.taken and other.taken and abs(one.taken - other.taken) <= BURST
    )
