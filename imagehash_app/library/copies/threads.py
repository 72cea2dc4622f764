"""Spreads a search's reading and comparing over a few threads."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def ahead(work: Callable[[T], R], items: Sequence[T], threads: int) -> Generator[R, None, None]:
    """Like ``map``, with the next few items under way while one result is used."""
    with ThreadPoolExecutor(threads, thread_name_prefix="copies") as pool:
        begun: deque[Callable[[], R]] = deque()
        for number in range(len(items)):
            for item in items[number + len(begun) : number + threads + 1]:
                begun.append(_begun(pool, partial(work, item)))
            yield begun.popleft()()


def _begun(pool: Executor, work: Callable[[], R]) -> Callable[[], R]:
    try:
        return pool.submit(work).result
    except RuntimeError:  # Thread pools refuse work once the main thread has ended.
        return work
