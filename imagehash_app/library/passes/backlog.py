"""The items that one pass lacks, in the order in which a run hands them out."""

from typing import Any

import numpy as np

from imagehash_app.library.passes.base import Pass
from imagehash_app.library.workers.tasks import Failed, TooLarge
from imagehash_app.store.connections import Connection


class Backlog:
    """Each item is handed out once between two refills. One that has failed is left for the next
    run, and one that is held back waits for ``release``."""

    def __init__(self, each: Pass) -> None:
        self.of = each
        self.running: set[int] = set()
        self.failed: set[int] = set()
        self.held: list[int] = []
        self.is_released = False
        self.settled = self.announced = self._waiting = 0

    def refill(self, db: Connection) -> None:
        items = self.of.missing(db)
        items = items[~np.isin(items, [*self.running, *self.failed])]
        is_held = np.isin(items, self.held)
        self.held, self.is_released = items[is_held].tolist(), False
        self._offer(items[~is_held])

    def release(self) -> None:
        """For when nothing else remains."""
        self._offer(np.array(self.held, np.int64))
        self.is_released = True

    def _offer(self, items: np.ndarray) -> None:
        self._order, self._waiting = items, len(items)
        self._sorted, self._is_taken = np.sort(items), np.zeros(len(items), bool)

    @property
    def remaining(self) -> int:
        """Without those that are held back."""
        return self._waiting + len(self.running)

    @property
    def total(self) -> int:
        return self.settled + self.remaining + (0 if self.is_released else len(self.held))

    def next(self, count: int) -> list[int]:
        """Some may have been taken already, together with another pass's."""
        some, self._order = np.split(self._order, [count])
        return some.tolist()

    def take(self, item: int) -> bool:
        place = np.searchsorted(self._sorted, item)
        if place == len(self._sorted) or self._sorted[place] != item or self._is_taken[place]:
            return False
        self._is_taken[place] = True
        self._waiting -= 1
        return True

    def settle(self, item: int, result: Any) -> bool:
        """Returns whether there is an outcome to keep. If not, the next refill offers it again."""
        self.running.remove(item)
        if isinstance(result, TooLarge):
            self._waiting += 1
            return False
        self.settled += 1
        if isinstance(result, Failed):
            self.failed.add(item)
        return True
