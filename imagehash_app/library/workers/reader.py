"""Keeps the workers fed with files, so that a crash or a hang costs only the file at fault."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, wait
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, Self

from imagehash_app.descriptors import descriptor_named
from imagehash_app.library.workers.pool import WorkerCrashed, WorkerPool
from imagehash_app.library.workers.tasks import Failed, Task, TooLarge, read_files
from imagehash_app.progress import Progress, ProgressCallback

BATCH_FILES = 16
BATCH_BYTES = 8 << 20
FILES_IN_FLIGHT = 1024
# A pretrained model is a hundred times slower, and a kill should lose seconds of its work.
SLOW_BATCH_FILES = 4
SLOW_FILES_IN_FLIGHT = 128
LARGE_IMAGE_SECONDS = 600
COLLECT_SECONDS = 0.1


class Reader:
    """Runs ``work`` on batches of tasks. It owns its executor: leaving the ``with`` block stops
    whatever is still running."""

    def __init__(self, executor: Executor, work: Callable[..., list[Any]], is_slow: bool) -> None:
        self._executor, self._work = executor, work
        self._batch_files = SLOW_BATCH_FILES if is_slow else BATCH_FILES
        self._files_in_flight = SLOW_FILES_IN_FLIGHT if is_slow else FILES_IN_FLIGHT
        self._one_at_a_time = WorkerPool(1, timeout=LARGE_IMAGE_SECONDS)
        self._running: dict[Future[list[Any]], list[Task]] = {}
        self._load = 0

    @classmethod
    def of_files(cls, executor: Executor, descriptor: str) -> Self:
        """Its outcomes are those of ``read_files``."""
        is_slow = descriptor_named(descriptor).pretrained is not None
        return cls(executor, partial(read_files, descriptor=descriptor), is_slow)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._executor.shutdown(cancel_futures=True)
        self._one_at_a_time.shutdown(cancel_futures=True)

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    @property
    def room(self) -> int:
        """How many more files to submit now. Bounding them keeps memory flat."""
        wanted = max(self._files_in_flight, getattr(self._executor, "files_in_flight", 0))
        return max(0, wanted - self._load)

    def read_all(
        self, tasks: Sequence[Task], stage: str, progress: ProgressCallback
    ) -> Iterator[tuple[Task, Any]]:
        waiting, done = iter(tasks), 0
        while done < len(tasks):
            progress(Progress(stage, done, len(tasks)))
            self.submit(islice(waiting, self.room))
            yield from (finished := self.collect())
            done += len(finished)

    def submit(self, tasks: Iterable[Task]) -> None:
        for batch in _batches(tasks, self._batch_files):
            self._start(batch)

    def collect(self, patience: float = COLLECT_SECONDS) -> list[tuple[Any, Any]]:
        done = wait(self._running, timeout=patience).done
        finished = []
        for future in [future for future in self._running if future in done]:
            for task, outcome in self._outcomes(future):
                if isinstance(outcome, TooLarge):
                    self._start([replace(task, allow_large=True)])
                else:
                    finished.append((task, outcome))
        return finished

    def _start(self, batch: list[Task]) -> None:
        executor = self._one_at_a_time if batch[0].allow_large else self._executor
        self._running[executor.submit(self._work, batch)] = batch
        self._load += sum(task.load for task in batch)

    def _outcomes(self, future: Future[list[Any]]) -> list[tuple[Task, Any]]:
        batch = self._running.pop(future)
        self._load -= sum(task.load for task in batch)
        try:
            return list(zip(batch, future.result(), strict=True))
        except WorkerCrashed as crash:
            if len(batch) == 1 and batch[0].is_suspect:
                return [(batch[0], Failed(crash.reason, try_again=False))]
            # A file is blamed only if it also fails alone: the worker may have been killed.
            for task in batch:
                self._start([replace(task, is_suspect=True)])
            return []


def _batches(tasks: Iterable[Task], most_files: int) -> Iterator[list[Task]]:
    batch: list[Task] = []
    load = size = 0
    for task in tasks:
        batch.append(task)
        load, size = load + task.load, size + task.bytes_read
        if load >= most_files or size >= BATCH_BYTES:
            yield batch
            batch, load, size = [], 0, 0
    if batch:
        yield batch
