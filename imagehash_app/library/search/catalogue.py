"""A library's images as arrays in memory, so that conditions and orders cost no pass over SQL."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from imagehash_app.library.search.names import Names
from imagehash_app.store import files, places, selection, settings, timeline
from imagehash_app.store.connections import Connection

T = TypeVar("T")
_MOST_KEPT = 48


class Memory:
    """What views have worked out. The least recently used gives way."""

    def __init__(self) -> None:
        self.names = Names()
        self._lock = threading.Lock()
        self._kept: OrderedDict[Hashable, tuple[Hashable, Any]] = OrderedDict()

    def holds(self, key: Hashable, revision: Hashable) -> bool:
        with self._lock:
            return key in self._kept and self._kept[key][0] == revision

    def recall(self, key: Hashable, revision: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            kept = self._kept.get(key)
        if kept is None or kept[0] != revision:
            kept = revision, compute()
        with self._lock:
            self._kept[key] = kept
            self._kept.move_to_end(key)
            if len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)
        return kept[1]


class Catalogue:
    """The library within one read transaction. A set of images is a mask by image id."""

    def __init__(self, db: Connection, memory: Memory | None = None) -> None:
        self.db, self._memory = db, memory or Memory()
        self.size = files.last_id(db) + 1
        self._of_files = (
            self.size,
            settings.index_revision(db),
            settings.get(db, "details_revision"),
        )
        self._of_all = self._of_files, settings.edit_revision(db)

    def kept(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Remembered until anything but the results of a pass changes."""
        return self._memory.recall(key, self._of_all, compute)

    def kept_with_results(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For what a pass changes too."""
        return self._memory.recall(key, (self._of_all, settings.revision(self.db)), compute)

    def kept_with_files(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For what depends only on the files and their metadata."""
        return self._memory.recall(key, self._of_files, compute)

    def has_with_files(self, key: Hashable) -> bool:
        """Whether ``kept_with_files`` would compute nothing."""
        return self._memory.holds(key, self._of_files)

    def mask(self, ids: np.ndarray) -> np.ndarray:
        mask = np.zeros(self.size, bool)
        mask[ids[ids < self.size]] = True
        return mask

    def where(self, sql: str, *values: object) -> np.ndarray:
        return self.mask(selection.meeting(self.db, sql, *values))

    def named(self, words: str, partial: bool = False) -> np.ndarray:
        """Those whose name, folder, labels or caption have all the words."""
        return self.mask(self._memory.names.matching(self.db, words, partial))

    @property
    def every(self) -> np.ndarray:
        return self.kept_with_files("every", lambda: self.mask(self.dates.ids))

    @property
    def dates(self) -> timeline.Dates:
        return self.kept_with_files("dates", lambda: timeline.dates(self.db))

    @property
    def place_ids(self) -> np.ndarray:
        """By image id, and 0 where there is none."""
        return self.kept_with_files("place ids", lambda: places.by_image(self.db, self.size))
